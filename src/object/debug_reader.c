#include "object/debug_reader.h"

#include "object/split_dwarf.h"

#include <dwarf.h>

// Inlined copies of a function all refer to one entry.
#define LONGEST_INHERITANCE 16

struct function {
	const void *key;
	struct pm_line line;
};

struct pm_debug_handle {
	bool opened;
	struct pm_dwarf main, supplement;
	PM_TABLE(struct function) functions;
};

static const char *const sections[] = {
	"info",	   "line",     "abbrev",      "str",  "rnglists", "ranges",
	"aranges", "line_str", "str_offsets", "addr", NULL,
};

static struct pm_debug_handle *own_handle(struct pm_debug_reader *reader)
{
	struct pm_debug_handle *handle = &reader->handles[pm_worker()];
	if (!handle->opened) {
		handle->opened = true;
		(reader->in_place ? pm_dwarf_open_in_place : pm_dwarf_open)(&handle->main,
									    &reader->main);
		pm_dwarf_open(&handle->supplement, &reader->supplement);
		if (handle->main.dwarf && handle->supplement.dwarf)
			dwarf_setalt(handle->main.dwarf, handle->supplement.dwarf);
	}
	return handle;
}

// Returns false if the file refers to a supplement that cannot be found.
static bool load_supplement(struct pm_debug_reader *reader, const struct pm_elf *elf)
{
	struct pm_symbolizer *symbolizer = reader->queries->symbolizer;
	struct pm_supplement_link link = pm_elf_supplement_link(elf);
	if (!link.path)
		return true;
	reader->supplement_elf = pm_find_supplement(symbolizer->finder, elf, link.path, &link.id);
	if (reader->supplement_elf)
		pm_dwarf_file_init(&reader->supplement, reader->supplement_elf, sections,
				   symbolizer->pool);
	if (!reader->supplement.plain)
		pm_profile_warn(symbolizer->profile,
				"%s: no lines or inlined frames, as its debug info needs %s; "
				"put that file in a --symbol-dir",
				reader->queries->image->object.path, link.path);
	return reader->supplement.plain;
}

Dwarf *pm_debug_reader_init(struct pm_debug_reader *reader, const struct pm_queries *queries,
			    const struct pm_elf *elf)
{
	struct pm_symbolizer *symbolizer = queries->symbolizer;
	*reader = (struct pm_debug_reader){
		.queries = queries,
		.handles = PM_NEW(struct pm_debug_handle, pm_pool_size(symbolizer->pool)),
	};
	if (!reader->handles || !load_supplement(reader, elf))
		return NULL;
	pm_dwarf_file_init(&reader->main, elf, sections, symbolizer->pool);
	reader->in_place = pm_split_dwarf_needs_path(&reader->main);
	Dwarf *dwarf = reader->main.plain ? own_handle(reader)->main.dwarf : NULL;
	if (!dwarf)
		pm_profile_warn(
			symbolizer->profile,
			"%s: no lines or inlined frames, as the debug info in %s is damaged; "
			"install or build it again",
			queries->image->object.path, elf->path ?: "it");
	return dwarf;
}

void pm_debug_reader_deinit(struct pm_debug_reader *reader)
{
	for (size_t i = 0; reader->handles && i < pm_pool_size(reader->queries->symbolizer->pool);
	     i++) {
		pm_dwarf_close(&reader->handles[i].main);
		pm_dwarf_close(&reader->handles[i].supplement);
		pm_table_deinit(&reader->handles[i].functions);
	}
	free(reader->handles);
	pm_dwarf_file_deinit(&reader->main);
	pm_dwarf_file_deinit(&reader->supplement);
	pm_elf_destroy(reader->supplement_elf);
}

static uint64_t number_of(Dwarf_Attribute *attribute, uint64_t otherwise)
{
	Dwarf_Word number;
	return attribute && dwarf_formudata(attribute, &number) == 0 ? number : otherwise;
}

uint64_t pm_die_number(Dwarf_Die *die, unsigned name, uint64_t otherwise)
{
	Dwarf_Attribute attribute;
	return number_of(dwarf_attr(die, name, &attribute), otherwise);
}

bool pm_debug_unit_init(struct pm_debug_unit *unit, struct pm_debug_reader *reader,
			Dwarf_Off offset, const uint64_t *addresses, size_t count)
{
	*unit = (struct pm_debug_unit){ .symbolizer = reader->queries->symbolizer,
					.handle = own_handle(reader),
					.sources = PM_NEW(struct pm_source_line, count) };
	Dwarf_Die die, split;
	if (!unit->sources || !dwarf_offdie(unit->handle->main.dwarf, offset, &die))
		return false;
	Dwarf_Attribute attribute;
	const char *folder = dwarf_formstring(dwarf_attr(&die, DW_AT_comp_dir, &attribute));
	pm_line_table_init(&unit->table, reader->main.plain,
			   pm_die_number(&die, DW_AT_stmt_list, UINT64_MAX), folder);
	pm_line_table_find(&unit->table, addresses, count, unit->sources);
	Dwarf_Die *entries = pm_unit_entries(reader->queries, reader->main.original, &die, &split);
	unit->producer = dwarf_formstring(dwarf_attr(entries, DW_AT_producer, &attribute));
	return pm_scopes_find(&unit->scopes, entries, addresses, count);
}

void pm_debug_unit_deinit(struct pm_debug_unit *unit)
{
	pm_line_table_deinit(&unit->table);
	pm_scopes_deinit(&unit->scopes);
	free(unit->sources);
}

// libdw looks for the target of DWARF 5's references to a supplement in the main file.
static bool follow(const struct pm_debug_handle *handle, Dwarf_Die *die, unsigned name,
		   Dwarf_Die *target)
{
	Dwarf_Attribute attribute;
	if (!dwarf_attr(die, name, &attribute))
		return false;
	if (attribute.form != DW_FORM_ref_sup4 && attribute.form != DW_FORM_ref_sup8)
		return dwarf_formref_die(&attribute, target);
	Dwarf_Word offset;
	attribute.form = attribute.form == DW_FORM_ref_sup4 ? DW_FORM_data4 : DW_FORM_data8;
	return dwarf_formudata(&attribute, &offset) == 0 &&
	       dwarf_offdie(handle->supplement.dwarf, offset, target);
}

// As dwarf_attr_integrate(), but by way of follow().
static Dwarf_Attribute *inherited(const struct pm_debug_handle *handle, Dwarf_Die die,
				  unsigned name, Dwarf_Attribute *attribute)
{
	for (int left = LONGEST_INHERITANCE; left; left--) {
		if (dwarf_attr(&die, name, attribute))
			return attribute;
		if (!follow(handle, &die, DW_AT_abstract_origin, &die) &&
		    !follow(handle, &die, DW_AT_specification, &die))
			break;
	}
	return NULL;
}

static struct pm_line read_function(const struct pm_debug_unit *unit, Dwarf_Die die)
{
	static const unsigned names[] = { DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name };
	Dwarf_Attribute attribute;
	const char *name = NULL;
	for (size_t i = 0; i < PM_COUNT(names) && !name; i++)
		name = dwarf_formstring(inherited(unit->handle, die, names[i], &attribute));
	uint64_t line = number_of(inherited(unit->handle, die, DW_AT_decl_line, &attribute), 0);
	return (struct pm_line){ .symbol = pm_intern(&unit->symbolizer->profile->strings, name),
				 .function_line = (uint32_t)line };
}

struct pm_line *pm_scope_function(struct pm_debug_unit *unit, Dwarf_Die *scope)
{
	Dwarf_Die origin;
	if (!follow(unit->handle, scope, DW_AT_abstract_origin, &origin))
		origin = *scope;
	struct function *function = pm_table_get(&unit->handle->functions, origin.addr);
	if (function && !function->line.symbol)
		function->line = read_function(unit, origin);
	return function ? &function->line : NULL;
}
