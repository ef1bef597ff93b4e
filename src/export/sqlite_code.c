// The tables that say what code a location is.
#include "base/sort.h"
#include "export/sqlite.h"

// One of perf_files.
struct file {
	const char *key; // its path
	uint32_t symbol_count;
};

struct symbol {
	struct symbol_key {
		const char *name; // NULL stands for a file without symbols
		uint64_t start, file;
	} key;
	uint32_t serial, id;
};

struct function {
	struct function_key {
		const char *name, *symbol;
		uint32_t source, line; // source is an id, or 0
	} key;
};

struct source {
	const char *key;
};

struct code {
	struct pm_sqlite_writer *writer;
	PM_TABLE(struct file) files;
	PM_TABLE(struct symbol) symbols;
	PM_TABLE(struct function) functions;
	PM_TABLE(struct source) sources;
	uint32_t *symbol_of; // by location: a position among the symbols, or PM_NO_ID
	uint32_t *object_of; // by image: its id plus 1, or 0 if it has no row
};

static void code_deinit(struct code *code)
{
	pm_table_deinit(&code->files);
	pm_table_deinit(&code->symbols);
	pm_table_deinit(&code->functions);
	pm_table_deinit(&code->sources);
	free(code->symbol_of);
	free(code->object_of);
}

static uint32_t blamed_image(const struct pm_location *location)
{
	return location->image->id == PM_TRUNCATED_IMAGE ? (uint32_t)(location->offset >> 32) : 0;
}

static void put_objects(struct code *code)
{
	const struct pm_profile *profile = code->writer->profile;
	PM_EACH(location, &profile->locations)
		code->object_of[location->image->id] = code->object_of[blamed_image(location)] = 1;
	for (uint32_t i = 0, id = 0; i < profile->images.count; i++) {
		const struct pm_image *image = profile->images.at[i].image;
		if (!code->object_of[i] && i != PM_UNKNOWN_IMAGE)
			continue;
		const struct pm_object *object = &image->object;
		PM_PUT_ROW(code->writer, PM_OBJECT_TABLE, pm_integer(id), pm_string(object->path),
			   pm_string(pm_base_name(object->path)), pm_unless_empty(object->build_id),
			   pm_unless_empty(object->file), pm_string(pm_kind_words[image->key.kind]),
			   pm_string(pm_object_status_name(object->status)),
			   pm_integer(image->is_program), pm_integer(image->symbolized),
			   pm_integer(image->first_offset), pm_integer(image->end_offset),
			   pm_integer(image->bias));
		code->object_of[i] = ++id;
	}
}

static uint32_t add_symbol(struct code *code, const char *path, const char *name, uint64_t start)
{
	struct file *file = pm_table_get(&code->files, path);
	if (!file || !name)
		return PM_NO_ID;
	size_t known = code->symbols.count;
	uint32_t position =
		pm_table_id(&code->symbols,
			    (struct symbol_key){ name, start, (uint64_t)(file - code->files.at) });
	if (code->symbols.count > known)
		code->symbols.at[position].serial = file->symbol_count++;
	return position;
}

// The symbol is the function that the others are inlined into, as the recording lists it if it
// does.
static uint32_t find_symbol(struct code *code, const struct pm_location *location)
{
	const struct pm_line *line = &location->lines[location->line_count - 1];
	const char *path = location->image->object.path;
	if (!*line->symbol && *line->function == '[' && pm_ends_with(line->function, "]")) {
		if (pm_image_is_code(location->image) && !code->writer->ledger->lists_all)
			add_symbol(code, path, NULL, 0);
		return PM_NO_ID;
	}
	const struct file *file = pm_table_find(&code->files, path);
	const struct symbol *listed =
		file ? pm_table_find(&code->symbols,
				     (struct symbol_key){ line->symbol, location->symbol_start,
							  (uint64_t)(file - code->files.at) })
		     : NULL;
	return listed ? (uint32_t)(listed - code->symbols.at)
		      : add_symbol(code, path, line->function, location->symbol_start);
}

static bool has_same_symbol(const struct pm_location *a, const struct pm_location *b)
{
	return a->image == b->image && a->symbol_start == b->symbol_start &&
	       a->lines[a->line_count - 1].function == b->lines[b->line_count - 1].function;
}

static void find_symbols(struct code *code)
{
	const struct pm_profile *profile = code->writer->profile;
	PM_EACH(listed, &code->writer->ledger->symbols)
		add_symbol(code, listed->path, listed->name, listed->start);
	for (size_t i = 0; i < profile->locations.count; i++) {
		const struct pm_location *location = &profile->locations.at[i];
		code->symbol_of[i] = i && has_same_symbol(location - 1, location)
					     ? code->symbol_of[i - 1]
					     : find_symbol(code, location);
	}
}

static void put_symbols(struct code *code)
{
	PM_AUTO_FREE PM_VECTOR(struct pm_keyed) order = { 0 };
	PM_EACH(file, &code->files)
		if (!file->symbol_count)
			pm_table_id(
				&code->symbols,
				(struct symbol_key){ .file = (uint64_t)(file - code->files.at) });
	PM_EACH(symbol, &code->symbols)
		pm_push(&order, (struct pm_keyed){ symbol->key.file,
						   (uint64_t)(symbol - code->symbols.at) });
	pm_sort_keyed(order.at, order.count);
	for (uint32_t id = 0; id < order.count; id++) {
		struct symbol *symbol = &code->symbols.at[order.at[id].value];
		symbol->id = id;
		PM_PUT_ROW(code->writer, PM_SYMBOL_TABLE, pm_integer(id),
			   pm_integer(symbol->key.file),
			   pm_integer(symbol->key.name ? symbol->serial : UINT64_MAX),
			   pm_string(symbol->key.name),
			   pm_string(code->files.at[symbol->key.file].key),
			   pm_integer(symbol->key.start));
	}
}

static struct function_key function_of(struct code *code, const struct pm_line *line)
{
	return (struct function_key){ line->function, line->symbol,
				      *line->file ? pm_table_id(&code->sources, line->file) + 1 : 0,
				      line->function_line };
}

static void put_location(struct code *code, size_t id)
{
	struct pm_sqlite_writer *writer = code->writer;
	const struct pm_location *location = &writer->profile->locations.at[id];
	const struct pm_image *image = location->image;
	struct function_key innermost = { 0 };
	uint32_t function = 0;
	for (uint32_t depth = 0; depth < location->line_count; depth++) {
		const struct pm_line *line = &location->lines[location->line_count - 1 - depth];
		innermost = function_of(code, line);
		function = pm_table_id(&code->functions, innermost);
		PM_PUT_ROW(writer, PM_LINE_TABLE, pm_integer(id), pm_integer(depth),
			   pm_integer(function), pm_integer_if(line->line, line->line),
			   pm_integer_if(line->column, line->column), pm_integer(line->folded));
	}
	const struct symbol *symbol =
		code->symbol_of[id] == PM_NO_ID ? NULL : &code->symbols.at[code->symbol_of[id]];
	const struct file *file = symbol || pm_image_is_code(image)
					  ? pm_table_find(&code->files, image->object.path)
					  : NULL;
	uint64_t offset = location->offset, into = location->symbol_start
							   ? (uint64_t)location->symbol_offset
						   : file ? offset + image->embedded.shift
							  : 0;
	if (blamed_image(location))
		offset = pm_stop_offset((uint32_t)offset,
					code->object_of[blamed_image(location)] - 1);
	PM_PUT_ROW(writer, PM_LOCATION_TABLE, pm_integer(id),
		   pm_integer(code->object_of[image->id] - 1), pm_integer(offset),
		   pm_integer(location->names != 0),
		   pm_integer(file ? (uint64_t)(file - code->files.at) : UINT64_MAX),
		   pm_integer(symbol ? symbol->serial : UINT64_MAX),
		   pm_integer_if(symbol, symbol ? symbol->id : 0),
		   pm_integer(location->symbol_start), pm_integer(into), pm_integer(function),
		   pm_integer_if(innermost.source, innermost.source),
		   pm_integer_if(location->lines->line, location->lines->line),
		   pm_integer(location->line_count));
}

void pm_sqlite_put_code(struct pm_sqlite_writer *writer)
{
	const struct pm_profile *profile = writer->profile;
	bool wanted = false;
	for (enum pm_table_id table = PM_OBJECT_TABLE; table <= PM_LINE_TABLE; table++)
		wanted |= writer->tables[table] != NULL;
	if (!wanted)
		return;
	PM_CLEANUP(code_deinit)
	struct code code = { .writer = writer,
			     .symbol_of = PM_NEW(uint32_t, profile->locations.count),
			     .object_of = PM_NEW(uint32_t, profile->images.count) };
	if (!code.symbol_of || !code.object_of)
		return;
	put_objects(&code);
	find_symbols(&code);
	if (!pm_starved)
		put_symbols(&code);
	for (size_t id = 0; id < profile->locations.count && !pm_starved; id++)
		put_location(&code, id);
	PM_EACH(function, &code.functions)
		PM_PUT_ROW(writer, PM_FUNCTION_TABLE, pm_integer(function - code.functions.at),
			   pm_string(function->key.name), pm_unless_empty(function->key.symbol),
			   pm_integer_if(function->key.source, function->key.source),
			   pm_integer_if(function->key.line, function->key.line));
	PM_EACH(source, &code.sources)
		PM_PUT_ROW(writer, PM_SOURCE_TABLE, pm_integer(source - code.sources.at + 1),
			   pm_string(source->key));
}
