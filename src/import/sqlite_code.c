// A database's objects, locations and stacks.
#include "import/sqlite.h"

struct object {
	struct pm_image *image;
	uint64_t shift;	   // from its offsets to the image's
	bool is_looked_up; // its binary is to name the locations that have no name
};

struct namesakes {
	struct pm_image_key key;
	uint64_t count;
};

struct code {
	struct pm_sqlite_reader *reader;
	PM_VECTOR(struct object) objects;
	PM_TABLE(struct namesakes) namesakes;
	PM_VECTOR(const char *) sources;
	PM_VECTOR(struct pm_line) functions;
};

static enum pm_object_status status_in(const struct pm_sqlite_row *row, int column)
{
	const char *words[PM_OBJECT_MISMATCH + 2] = { 0 };
	for (enum pm_object_status status = 0; status <= PM_OBJECT_MISMATCH; status++)
		words[status] = pm_object_status_name(status);
	return pm_column_word(row, column, words);
}

// Locations bring their names along, so all databases can share an image. Objects stay apart if one
// database has them so, or if their status differs. A ledger also needs an offset to mean one
// symbol.
static struct pm_image *image_for(struct code *code, struct pm_image_key key,
				  enum pm_object_status status)
{
	const struct pm_reading *reading = code->reader->reading;
	key.pid = PM_OF_DATABASE;
	if (reading->profile->ledger && !(key.build_id.size && key.kind <= PM_IMAGE_VDSO))
		key.source = reading->source;
	struct namesakes *namesakes = pm_table_get(&code->namesakes, key);
	if (!namesakes)
		return NULL;
	key.born = namesakes->count++ << 32 | status;
	pthread_mutex_lock(&reading->profile->images_lock);
	struct pm_image *image = pm_profile_image(reading->profile, &key, reading->source, -1);
	pthread_mutex_unlock(&reading->profile->images_lock);
	return image;
}

// Each boot puts the kernel elsewhere. Returns the shift to where the first had it.
static uint64_t note_offsets(struct pm_image *image, uint64_t first, uint64_t end, uint64_t bias)
{
	bool has_moved = image->key.kind == PM_IMAGE_KERNEL && image->key.build_id.size &&
			 image->first_offset && first;
	uint64_t shift = has_moved ? image->first_offset - first : 0;
	if (end)
		pm_image_note_mapping(image, first + bias, end + bias, first + shift);
	return shift;
}

static struct object object_in(struct code *code, const struct pm_sqlite_row *row)
{
	struct pm_reading *reading = row->reader->reading;
	struct pm_profile *profile = reading->profile;
	struct pm_image_key key = { .path = pm_column_text(row, 1),
				    .kind = (uint16_t)pm_column_word(row, 2, pm_kind_words) };
	for (size_t id = 0; id < PM_FIRST_REAL_IMAGE; id++)
		if (profile->images.at[id].key.kind == key.kind)
			return (struct object){ .image = profile->images.at[id].image };
	const char *build_id = pm_column_text(row, 3);
	pm_build_id_parse((struct pm_text){ build_id, pm_string_length(build_id) }, &key.build_id);
	if (key.kind == PM_IMAGE_MODULE || key.kind == PM_IMAGE_KSYMBOL)
		key.anchor = pm_column(row, 8);
	enum pm_object_status status = status_in(row, 5);
	struct pm_image *image = image_for(code, key, status);
	if (!image)
		return (struct object){ 0 };
	if (image->source == reading->source) {
		image->object.build_id = build_id;
		image->object.file = pm_column_text(row, 4);
		image->object.status = status;
	}
	image->is_program |= pm_column(row, 6) != 0;
	image->symbolized |= pm_column(row, 7) != 0;
	return (struct object){
		.image = image,
		.shift = note_offsets(image, pm_column(row, 8), pm_column(row, 9),
				      pm_column(row, 10)),
		// A database says the same on any machine, unless the user points to binaries.
		.is_looked_up = pm_options_name_places(&reading->options) &&
				key.kind == PM_IMAGE_FILE && key.build_id.size &&
				status >= PM_OBJECT_NO_SYMBOLS,
	};
}

static void read_functions(struct code *code)
{
	pm_push(&code->sources, pm_empty);
	PM_EACH_ROW(row, code->reader, "SELECT id, path FROM pm_source ORDER BY id")
		PM_KEEP(&row, &code->sources, pm_column_text(&row, 1));
	PM_EACH_ROW(row, code->reader,
		    "SELECT id, name, symbol, source_id, start_line FROM "
		    "pm_function ORDER BY id") {
		const char **file = PM_REFERRED(&row, 3, &code->sources);
		if (file)
			PM_KEEP(&row, &code->functions,
				(struct pm_line){ .function = pm_column_text(&row, 1),
						  .symbol = pm_column_text(&row, 2),
						  .file = *file,
						  .function_line = (uint32_t)pm_column(&row, 4) });
	}
}

struct lines {
	struct pm_line *at;
	size_t count, capacity;
};

// Takes those of the location from the walk over all lines.
static bool take_lines(struct code *code, const struct pm_sqlite_row *location,
		       struct pm_sqlite_row *row, struct lines *lines)
{
	lines->count = 0;
	for (uint64_t left = pm_column(location, 6); left; left--) {
		if (!pm_sqlite_expect(row, pm_sqlite_step(row) &&
						   pm_column(row, 0) == pm_column(location, 0)))
			return false;
		const struct pm_line *function = PM_REFERRED(row, 1, &code->functions);
		if (!function || !pm_push(lines, *function))
			return false;
		struct pm_line *line = &lines->at[lines->count - 1];
		line->line = (uint32_t)pm_column(row, 2);
		line->column = (uint32_t)pm_column(row, 3);
		line->folded = pm_column(row, 4) != 0;
	}
	pm_reverse(lines);
	return pm_sqlite_expect(location, lines->count) && lines->at;
}

static uint64_t stop_offset_in(struct code *code, const struct pm_sqlite_row *row, uint64_t stored)
{
	uint32_t reason = (uint32_t)stored;
	uint64_t blamed = stored >> 32;
	if (!pm_sqlite_expect(row, blamed < code->objects.count))
		return 0;
	return pm_stop_offset(reason && reason < PM_STOP_UNSTATED ? reason : PM_STOP_UNSTATED,
			      code->objects.at[blamed].image->id);
}

// Without a symbol, vaddr_offset is the location's own address in a listed file.
static void keep_symbol(struct pm_ledger *ledger, const struct pm_sqlite_row *row,
			struct pm_image *image, uint64_t offset)
{
	uint64_t start = pm_column(row, 4), into = pm_column(row, 5);
	if (!start && into)
		image->embedded.shift = into - offset;
	struct pm_given_symbol *symbol =
		start ? pm_table_get(&ledger->given_symbols,
				     (struct pm_ledger_place){ image->id, offset })
		      : NULL;
	if (symbol)
		*symbol = (struct pm_given_symbol){ symbol->key, start, (int32_t)into };
}

static void read_locations(struct code *code)
{
	struct pm_sqlite_reader *reader = code->reader;
	struct pm_profile *profile = reader->reading->profile;
	PM_AUTO_FREE struct lines lines = { 0 };
	PM_CLEANUP(pm_sqlite_end)
	struct pm_sqlite_row line = pm_sqlite_start(
		reader, "SELECT location_id, function_id, line, line_column, "
			"is_folded FROM pm_line ORDER BY location_id, inline_depth");
	PM_EACH_ROW(row, reader,
		    "SELECT id, object_id, file_offset, is_given, vaddr, "
		    "vaddr_offset, lines FROM pm_location ORDER BY id") {
		const struct object *object = PM_REFERRED(&row, 1, &code->objects);
		if (!object || !take_lines(code, &row, &line, &lines))
			return;
		struct pm_site_key site = { pm_column(&row, 2) + object->shift, object->image->id,
					    0 };
		if (site.image == PM_TRUNCATED_IMAGE)
			site.offset = stop_offset_in(code, &row, site.offset);
		else if (pm_image_is_code(object->image)
				 ? !object->is_looked_up || *lines.at->symbol
				 : pm_column(&row, 3) != 0)
			site.names = pm_profile_names(profile, lines.at, lines.count);
		PM_KEEP(&row, &reader->locations, site);
		if (profile->ledger)
			keep_symbol(profile->ledger, &row, object->image, site.offset);
	}
}

static void read_stacks(struct pm_sqlite_reader *reader)
{
	struct pm_tally *tally = &reader->reading->tallies[pm_worker()];
	if (!pm_push(&reader->stacks, 0))
		return;
	PM_EACH_ROW(row, reader, "SELECT id, parent_id, location_id FROM pm_stack ORDER BY id") {
		const uint32_t *parent = PM_REFERRED(&row, 1, &reader->stacks);
		const struct pm_site_key *site = PM_REFERRED(&row, 2, &reader->locations);
		if (!parent || !site)
			return;
		uint32_t node = pm_tally_stack(tally, (struct pm_leaf){ *site, *parent });
		PM_KEEP(&row, &reader->stacks, node);
	}
}

void pm_sqlite_read_code(struct pm_sqlite_reader *reader)
{
	struct code code = { .reader = reader };
	PM_EACH_ROW(row, reader,
		    "SELECT id, path, kind, build_id, file, status, is_program, "
		    "is_symbolized, first_offset, end_offset, bias FROM "
		    "pm_object ORDER BY id")
		PM_KEEP(&row, &code.objects, object_in(&code, &row));
	read_functions(&code);
	read_locations(&code);
	read_stacks(reader);
	free(code.objects.at);
	pm_table_deinit(&code.namesakes);
	free(code.sources.at);
	free(code.functions.at);
}
