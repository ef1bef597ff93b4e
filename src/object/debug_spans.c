// Each byte is looked up as an address of its own, which is exact and needs no second walker.
#include "object/debug_spans.h"

#include "object/debug_reader.h"
#include "object/units.h"

#include <dwarf.h>

// DW_AT_GNU_discriminator, which older versions of dwarf.h lack.
#define CALL_DISCRIMINATOR 0x2136
// Bounds a worker's memory, at the price of walking a huge unit more than once.
#define BYTES_AT_ONCE (512 * PM_KIB)

// Functions of one unit.
struct batch {
	const struct pm_keyed *functions; // the unit, and a position in the code
	size_t count, bytes;
};

struct search {
	struct pm_debug_reader reader;
	struct pm_spanned_code *code;
	PM_VECTOR(struct pm_keyed) by_unit;
	PM_VECTOR(struct batch) batches;
	pthread_mutex_t lock; // for arena
	struct pm_arena *arena;
};

static void *keep(struct search *search, const void *bytes, size_t size)
{
	pthread_mutex_lock(&search->lock);
	void *copy = pm_arena_copy(search->arena, bytes, size);
	pthread_mutex_unlock(&search->lock);
	return copy;
}

static const struct pm_span_scope *describe_scopes(struct search *search,
						   struct pm_debug_unit *unit)
{
	size_t count = unit->scopes.all.count;
	PM_AUTO_FREE struct pm_span_scope *scopes = PM_NEW(struct pm_span_scope, count);
	for (size_t i = 1; scopes && i < count; i++) {
		struct pm_scope *scope = &unit->scopes.all.at[i];
		const struct pm_line *function = pm_scope_function(unit, &scope->die);
		if (!function)
			return NULL;
		scopes[i] = (struct pm_span_scope){
			.symbol = function->symbol,
			.parent = scope->parent,
			.function_line = function->function_line,
			.call = { (uint32_t)pm_die_number(&scope->die, DW_AT_call_line, 0),
				  (uint32_t)pm_die_number(&scope->die, CALL_DISCRIMINATOR, 0) },
		};
	}
	return scopes ? keep(search, scopes, count * sizeof *scopes) : NULL;
}

// The code's bytes are the unit's addresses from first on.
static void find_spans(struct search *search, const struct pm_debug_unit *unit, size_t first,
		       struct pm_spanned_code *code)
{
	PM_AUTO_FREE PM_VECTOR(struct pm_span) spans = { 0 };
	struct pm_span *last = NULL;
	for (size_t i = first; i < first + code->size; i++) {
		const struct pm_source_line *source = &unit->sources[i];
		uint32_t scope = unit->scopes.innermost[i];
		if (last && last->scope == scope && last->place.line == source->line &&
		    last->place.discriminator == source->discriminator) {
			last->size++;
			continue;
		}
		if (!pm_push(&spans,
			     (struct pm_span){ 1, scope, { source->line, source->discriminator } }))
			return;
		last = &spans.at[spans.count - 1];
	}
	code->spans = keep(search, spans.at, spans.count * sizeof *spans.at);
	code->span_count = code->spans ? spans.count : 0;
}

static void run_batch(void *context, size_t index)
{
	struct search *search = context;
	const struct batch *batch = &search->batches.at[index];
	PM_AUTO_FREE uint64_t *addresses = pm_alloc_raw(batch->bytes, sizeof *addresses);
	if (!addresses)
		return;
	for (size_t i = 0, filled = 0; i < batch->count; i++) {
		const struct pm_spanned_code *code = &search->code[batch->functions[i].value];
		for (uint32_t byte = 0; byte < code->size; byte++)
			addresses[filled++] = code->start + byte;
	}
	PM_CLEANUP(pm_debug_unit_deinit) struct pm_debug_unit unit;
	if (!pm_debug_unit_init(&unit, &search->reader, batch->functions->key, addresses,
				batch->bytes))
		return;
	const struct pm_span_scope *scopes = describe_scopes(search, &unit);
	const char *producer = pm_intern(&unit.symbolizer->profile->strings, unit.producer);
	for (size_t i = 0, first = 0; scopes && i < batch->count; i++) {
		struct pm_spanned_code *code = &search->code[batch->functions[i].value];
		code->scopes = scopes;
		code->scope_count = unit.scopes.all.count;
		code->producer = producer;
		find_spans(search, &unit, first, code);
		first += code->size;
	}
}

static void make_batches(struct search *search, Dwarf *dwarf, size_t count)
{
	PM_AUTO_FREE uint64_t *starts = PM_NEW(uint64_t, count);
	PM_AUTO_FREE Dwarf_Off *units = PM_NEW(Dwarf_Off, count);
	if (!starts || !units)
		return;
	for (size_t i = 0; i < count; i++)
		starts[i] = search->code[i].start;
	pm_units_find(dwarf, starts, NULL, count, units);
	for (size_t i = 0; i < count; i++)
		if (units[i])
			pm_push(&search->by_unit, (struct pm_keyed){ units[i], i });
	pm_sort_keyed(search->by_unit.at, search->by_unit.count);
	struct batch *batch = NULL;
	PM_EACH(function, &search->by_unit) {
		if ((!batch || function->key != function[-1].key || batch->bytes > BYTES_AT_ONCE) &&
		    !pm_push(&search->batches, (struct batch){ .functions = function }))
			return;
		batch = &search->batches.at[search->batches.count - 1];
		batch->count++;
		batch->bytes += search->code[function->value].size;
	}
}

bool pm_debug_spans_find(const struct pm_queries *queries, const struct pm_elf *elf,
			 struct pm_spanned_code *code, size_t count, struct pm_arena *arena)
{
	struct search search = { .code = code, .arena = arena };
	Dwarf *dwarf = pm_debug_reader_init(&search.reader, queries, elf);
	if (dwarf)
		make_batches(&search, dwarf, count);
	if (!pm_starved)
		pm_parallel(queries->symbolizer->pool, search.batches.count, run_batch, &search);
	pm_debug_reader_deinit(&search.reader);
	free(search.by_unit.at);
	free(search.batches.at);
	return dwarf;
}
