// Only the compilation units that hold an address are read, each once, spread over the workers.
#include "object/debug_info.h"

#include "base/sort.h"
#include "object/dwarf_file.h"
#include "object/line_table.h"
#include "object/scopes.h"
#include "object/split_dwarf.h"
#include "object/units.h"

#include <dwarf.h>

// Inlined copies of a function all refer to one entry.
struct function {
	const void *key;
	struct pm_line line;
};

struct reader {
	bool opened;
	struct pm_dwarf main, supplement;
	PM_TABLE(struct function) functions;
};

// Positions in the queries, by unit and then address.
struct unit_run {
	const struct pm_keyed *queries;
	size_t count;
};

struct debug_info {
	struct pm_queries *queries;
	struct pm_dwarf_file main, supplement;
	struct pm_elf *supplement_elf;
	bool in_place;
	struct reader *readers; // by worker
	PM_VECTOR(struct pm_keyed) by_unit;
	PM_VECTOR(struct unit_run) runs;
};

struct unit {
	struct pm_symbolizer *symbolizer;
	struct reader *reader;
	struct pm_line_table table;
	struct pm_scopes scopes;
	// By scope: its function, with the place that it was inlined at.
	struct pm_line *calls;
};

static const char *const sections[] = {
	"info",	   "line",     "abbrev",      "str",  "rnglists", "ranges",
	"aranges", "line_str", "str_offsets", "addr", NULL,
};

static struct reader *this_reader(struct debug_info *info)
{
	struct reader *reader = &info->readers[pm_worker()];
	if (!reader->opened) {
		reader->opened = true;
		(info->in_place ? pm_dwarf_open_in_place : pm_dwarf_open)(&reader->main,
									  &info->main);
		pm_dwarf_open(&reader->supplement, &info->supplement);
		if (reader->main.dwarf && reader->supplement.dwarf)
			dwarf_setalt(reader->main.dwarf, reader->supplement.dwarf);
	}
	return reader;
}

static uint64_t number_of(Dwarf_Attribute *attribute, uint64_t otherwise)
{
	Dwarf_Word number;
	return attribute && dwarf_formudata(attribute, &number) == 0 ? number : otherwise;
}

static struct pm_line read_function(struct pm_symbolizer *symbolizer, Dwarf_Die *die)
{
	static const unsigned names[] = { DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name };
	Dwarf_Attribute attribute;
	const char *name = NULL;
	for (size_t i = 0; i < PM_COUNT(names) && !name; i++)
		name = dwarf_formstring(dwarf_attr_integrate(die, names[i], &attribute));
	struct pm_line line = { .function = pm_empty, .symbol = pm_empty, .file = pm_empty };
	if (name)
		pm_name_line(symbolizer, &line, (struct pm_text){ name, strlen(name) });
	line.function_line =
		(uint32_t)number_of(dwarf_attr_integrate(die, DW_AT_decl_line, &attribute), 0);
	return line;
}

static struct pm_line describe_scope(struct unit *unit, Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Die origin;
	if (!dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), &origin))
		origin = *die;
	struct function *function = pm_table_get(&unit->reader->functions, origin.addr);
	if (function && !function->line.symbol)
		function->line = read_function(unit->symbolizer, &origin);
	struct pm_line call = function ? function->line : read_function(unit->symbolizer, &origin);
	uint64_t file = number_of(dwarf_attr(die, DW_AT_call_file, &attribute), UINT64_MAX);
	call.file = pm_line_table_path(&unit->table, file, &unit->symbolizer->profile->strings);
	call.line = (uint32_t)number_of(dwarf_attr(die, DW_AT_call_line, &attribute), 0);
	return call;
}

// Stores the location's frames at lines and returns their end. The outermost keeps the name from
// the symbol table, which tells clones and cold parts apart.
static struct pm_line *describe_location(struct unit *unit, struct pm_location *location,
					 uint32_t scope, struct pm_source_line source,
					 struct pm_line *lines)
{
	struct pm_line outermost = *location->lines;
	const char *file = source.found ? pm_line_table_path(&unit->table, source.file,
							     &unit->symbolizer->profile->strings)
					: pm_empty;
	uint32_t line = source.line;
	location->lines = lines;
	do {
		const struct pm_line *call = scope ? &unit->calls[scope] : &outermost;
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

static void describe_locations(struct unit *unit, const struct pm_queries *queries,
			       const struct unit_run *run, const struct pm_source_line *sources)
{
	struct pm_scopes *scopes = &unit->scopes;
	size_t line_count = 0;
	for (size_t i = 0; i < run->count; i++)
		line_count += PM_MAX(scopes->all.at[scopes->innermost[i]].depth, 1);
	struct pm_line *lines =
		pm_profile_alloc(unit->symbolizer->profile, line_count * sizeof *lines);
	if (!lines || !(unit->calls = PM_NEW(struct pm_line, scopes->all.count)))
		return;
	for (size_t scope = 1; scope < scopes->all.count; scope++)
		unit->calls[scope] = describe_scope(unit, &scopes->all.at[scope].die);
	for (size_t i = 0; i < run->count; i++)
		lines = describe_location(unit, queries->locations[run->queries[i].value],
					  scopes->innermost[i], sources[i], lines);
}

static void unit_deinit(struct unit *unit)
{
	pm_line_table_deinit(&unit->table);
	pm_scopes_deinit(&unit->scopes);
	free(unit->calls);
}

static void answer_unit(void *context, size_t index)
{
	struct debug_info *info = context;
	const struct unit_run *run = &info->runs.at[index];
	PM_CLEANUP(unit_deinit)
	struct unit unit = { .symbolizer = info->queries->symbolizer, .reader = this_reader(info) };
	PM_AUTO_FREE uint64_t *addresses = PM_NEW(uint64_t, run->count);
	PM_AUTO_FREE struct pm_source_line *sources = PM_NEW(struct pm_source_line, run->count);
	Dwarf_Die die, split;
	if (!addresses || !sources ||
	    !dwarf_offdie(unit.reader->main.dwarf, run->queries->key, &die))
		return;
	for (size_t i = 0; i < run->count; i++)
		addresses[i] = info->queries->addresses[run->queries[i].value];

	Dwarf_Attribute attribute;
	const char *folder = dwarf_formstring(dwarf_attr(&die, DW_AT_comp_dir, &attribute));
	uint64_t table = number_of(dwarf_attr(&die, DW_AT_stmt_list, &attribute), UINT64_MAX);
	pm_line_table_init(&unit.table, info->main.plain, table, folder);
	pm_line_table_find(&unit.table, addresses, run->count, sources);
	Dwarf_Die *entries = pm_unit_entries(info->queries, info->main.original, &die, &split);
	if (pm_scopes_find(&unit.scopes, entries, addresses, run->count))
		describe_locations(&unit, info->queries, run, sources);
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

// Returns false if the file refers to a supplement that cannot be found.
static bool load_supplement(struct debug_info *info, const struct pm_elf *elf)
{
	struct pm_symbolizer *symbolizer = info->queries->symbolizer;
	struct pm_cursor link = pm_elf_content(elf, pm_elf_section(elf, ".gnu_debugaltlink"));
	struct pm_text path = pm_take_terminated(&link);
	if (link.overrun)
		return true;
	struct pm_build_id id = pm_build_id(link.at, pm_left(&link));
	info->supplement_elf = pm_find_supplement(symbolizer->finder, elf, path.at, &id);
	if (info->supplement_elf)
		pm_dwarf_file_init(&info->supplement, info->supplement_elf, sections,
				   symbolizer->pool);
	if (!info->supplement.plain)
		pm_profile_warn(symbolizer->profile,
				"%s: no lines or inlined frames, as its debug info needs %s; "
				"put that file in a --symbol-dir",
				info->queries->image->object.path, path.at);
	return info->supplement.plain;
}

static void debug_info_deinit(struct debug_info *info)
{
	for (size_t i = 0; info->readers && i < pm_pool_size(info->queries->symbolizer->pool);
	     i++) {
		pm_dwarf_close(&info->readers[i].main);
		pm_dwarf_close(&info->readers[i].supplement);
		pm_table_deinit(&info->readers[i].functions);
	}
	free(info->readers);
	free(info->by_unit.at);
	free(info->runs.at);
	pm_dwarf_file_deinit(&info->main);
	pm_dwarf_file_deinit(&info->supplement);
	pm_elf_destroy(info->supplement_elf);
}

bool pm_debug_info_answer(struct pm_queries *queries, const struct pm_elf *elf)
{
	struct pm_symbolizer *symbolizer = queries->symbolizer;
	PM_CLEANUP(debug_info_deinit)
	struct debug_info info = {
		.queries = queries,
		.readers = PM_NEW(struct reader, pm_pool_size(symbolizer->pool)),
	};
	if (!info.readers || !load_supplement(&info, elf))
		return false;
	pm_dwarf_file_init(&info.main, elf, sections, symbolizer->pool);
	info.in_place = pm_split_dwarf_needs_path(&info.main);
	Dwarf *dwarf = info.main.plain ? this_reader(&info)->main.dwarf : NULL;
	if (!dwarf) {
		pm_profile_warn(
			symbolizer->profile,
			"%s: no lines or inlined frames, as the debug info in %s is damaged; "
			"install or build it again",
			queries->image->object.path, elf->path ?: "it");
		return false;
	}
	group_by_unit(&info, dwarf);
	pm_parallel(symbolizer->pool, info.runs.count, answer_unit, &info);
	return true;
}
