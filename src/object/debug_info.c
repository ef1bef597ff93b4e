// Only the compilation units that hold an address are read, each once, spread over the workers.
#include "object/debug_info.h"

#include "object/debug_reader.h"
#include "object/units.h"

#include <dwarf.h>

// Positions in the queries, by unit and then address.
struct unit_run {
	const struct pm_keyed *queries;
	size_t count;
};

struct debug_info {
	struct pm_queries *queries;
	struct pm_debug_reader reader;
	PM_VECTOR(struct pm_keyed) by_unit;
	PM_VECTOR(struct unit_run) runs;
};

// A scope's function, with the place that it was inlined at.
static bool describe_scope(struct pm_debug_unit *unit, Dwarf_Die *die, struct pm_line *call)
{
	struct pm_line *function = pm_scope_function(unit, die);
	if (!function)
		return false;
	if (!function->function)
		function->function = pm_demangle(&unit->symbolizer->demangler, function->symbol);
	*call = *function;
	call->file =
		pm_line_table_path(&unit->table, pm_die_number(die, DW_AT_call_file, UINT64_MAX),
				   &unit->symbolizer->profile->strings);
	call->line = (uint32_t)pm_die_number(die, DW_AT_call_line, 0);
	return true;
}

// Stores the location's frames at lines and returns their end. The outermost keeps the name from
// the symbol table, which tells clones and cold parts apart.
static struct pm_line *describe_location(struct pm_debug_unit *unit, const struct pm_line *calls,
					 struct pm_location *location, size_t address,
					 struct pm_line *lines)
{
	uint32_t scope = unit->scopes.innermost[address];
	struct pm_source_line source = unit->sources[address];
	struct pm_line outermost = *location->lines;
	const char *file = source.found ? pm_line_table_path(&unit->table, source.file,
							     &unit->symbolizer->profile->strings)
					: pm_empty;
	uint32_t line = source.line;
	location->lines = lines;
	do {
		const struct pm_line *call = scope ? &calls[scope] : &outermost;
		scope = unit->scopes.all.at[scope].parent;
		bool named = *call->symbol && (scope || !*outermost.symbol);
		*lines = named ? *call : outermost;
		lines->function_line = call->function_line;
		lines->file = file;
		lines->line = line;
		lines++;
		file = call->file;
		line = call->line;
	} while (scope);
	location->line_count = (uint32_t)(lines - location->lines);
	return lines;
}

static void describe_locations(struct pm_debug_unit *unit, const struct pm_queries *queries,
			       const struct unit_run *run)
{
	struct pm_scopes *scopes = &unit->scopes;
	size_t line_count = 0;
	for (size_t i = 0; i < run->count; i++)
		line_count += PM_MAX(scopes->all.at[scopes->innermost[i]].depth, 1);
	struct pm_line *lines =
		pm_profile_alloc(unit->symbolizer->profile, line_count * sizeof *lines);
	PM_AUTO_FREE struct pm_line *calls = PM_NEW(struct pm_line, scopes->all.count);
	if (!lines || !calls)
		return;
	for (size_t scope = 1; scope < scopes->all.count; scope++)
		if (!describe_scope(unit, &scopes->all.at[scope].die, &calls[scope]))
			return;
	for (size_t i = 0; i < run->count; i++)
		lines = describe_location(unit, calls, queries->locations[run->queries[i].value], i,
					  lines);
}

static void answer_unit(void *context, size_t index)
{
	struct debug_info *info = context;
	const struct unit_run *run = &info->runs.at[index];
	PM_AUTO_FREE uint64_t *addresses = PM_NEW(uint64_t, run->count);
	if (!addresses)
		return;
	for (size_t i = 0; i < run->count; i++)
		addresses[i] = info->queries->addresses[run->queries[i].value];
	PM_CLEANUP(pm_debug_unit_deinit) struct pm_debug_unit unit;
	if (pm_debug_unit_init(&unit, &info->reader, run->queries->key, addresses, run->count))
		describe_locations(&unit, info->queries, run);
	PM_EACH(file, &unit.table.files)
		if (file->path && file->checksum)
			pm_profile_add_checksum(unit.symbolizer->profile, info->queries->image,
						file->path, file->checksum);
}

static void group_by_unit(struct debug_info *info, Dwarf *dwarf)
{
	const struct pm_queries *queries = info->queries;
	PM_AUTO_FREE Dwarf_Off *units = PM_NEW(Dwarf_Off, queries->count);
	PM_AUTO_FREE bool *wanted = PM_NEW(bool, queries->count);
	if (!units || !wanted)
		return;
	for (size_t i = 0; i < queries->count; i++)
		wanted[i] = !pm_ends_with(queries->locations[i]->lines->symbol, "@plt");
	pm_units_find(dwarf, queries->addresses, wanted, queries->count, units);
	for (size_t i = 0; i < queries->count; i++)
		if (units[i])
			pm_push(&info->by_unit, (struct pm_keyed){ units[i], i });
	pm_sort_keyed(info->by_unit.at, info->by_unit.count);
	PM_EACH(query, &info->by_unit) {
		if ((query == info->by_unit.at || query->key != query[-1].key) &&
		    !pm_push(&info->runs, (struct unit_run){ query, 0 }))
			return;
		info->runs.at[info->runs.count - 1].count++;
	}
}

bool pm_debug_info_answer(struct pm_queries *queries, const struct pm_elf *elf)
{
	struct debug_info info = { .queries = queries };
	Dwarf *dwarf = pm_debug_reader_init(&info.reader, queries, elf);
	if (dwarf)
		group_by_unit(&info, dwarf);
	pm_parallel(queries->symbolizer->pool, info.runs.count, answer_unit, &info);
	pm_debug_reader_deinit(&info.reader);
	free(info.by_unit.at);
	free(info.runs.at);
	return dwarf;
}
