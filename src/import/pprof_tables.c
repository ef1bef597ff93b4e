#include "import/pprof_tables.h"

#include "import/image_kind.h"
#include "object/demangle.h"
#include "perfdata/files.h"

#define LOCATIONS_PER_TASK 8192

static void index_fields(struct pm_pprof_file *file)
{
	struct pm_cursor c = pm_cursor(file->content.at, file->content.count, false);
	const uint8_t *start = c.at;
	PM_EACH_FIELD(field, &c) {
		if (field.number <= PPROF_STRING && field.type == PM_WIRE_BYTES) {
			struct pm_cursor tag = pm_cursor(start, PM_MAX_VARINT, false);
			pm_take_varint(&tag, false);
			pm_push(&file->messages[field.number],
				(uint32_t)(tag.at - file->content.at));
		} else if (field.number == PPROF_COMMENT) {
			for (uint64_t number; pm_take_repeated(&field, &number);)
				pm_push(&file->comments, number);
			c.overrun |= field.bytes.overrun;
		} else {
			pm_flat_add(&file->scalars, &field);
		}
		start = c.at;
	}
	file->damaged = c.overrun;
}

static void flatten(struct pm_pprof_file *file, unsigned field, size_t index,
		    struct pm_flat_message *message)
{
	if (!pm_flatten(pm_pprof_message(file, field, index), message))
		file->damaged = true;
}

static const char *string_field(struct pm_pprof_file *file, const struct pm_flat_message *message,
				unsigned number)
{
	return pm_pprof_string(file, pm_number_field(message, number));
}

static void list_ids(struct pm_pprof_file *file, struct pm_ids *ids, const uint64_t *numbers,
		     size_t count)
{
	size_t in_order = 0;
	while (in_order < count && numbers[in_order] == in_order + 1)
		in_order++;
	ids->count = count;
	for (uint32_t i = 0; in_order < count && i < count; i++) {
		struct pm_id_entry *entry = pm_table_get(&ids->others, numbers[i]);
		if (entry)
			entry->position = i;
	}
	if (in_order < count && ids->others.count < count)
		file->damaged = true; // an id is used twice
}

// A mapping of vmlinux has offsets in that file, like any other binary's.
static enum pm_image_kind kind_of(const char *path)
{
	if (pm_is_kernel_path(path))
		return PM_IMAGE_KERNEL;
	enum pm_image_kind kind = pm_kind_by_path(path);
	return kind == PM_IMAGE_KERNEL || kind == PM_IMAGE_UNKNOWN ? PM_IMAGE_FILE : kind;
}

static struct pm_image *image_of(struct pm_pprof_file *file, struct pm_mapping *mapping)
{
	struct pm_profile *profile = file->reading->profile;
	struct pm_source *source = file->reading->source;
	struct pm_image_key key = { .path = *mapping->name
						    ? mapping->name
						    : pm_intern(&profile->strings, "unknown") };
	key.kind = kind_of(key.path);
	bool is_kernel = key.kind == PM_IMAGE_KERNEL;
	if (is_kernel)
		key.path = pm_intern(&profile->strings, PM_KERNEL_PATH);
	mapping->build_id = pm_given_id_text(&file->reading->given_ids, &profile->strings, key.path)
				    ?: mapping->build_id;
	pm_build_id_parse(
		(struct pm_text){ mapping->build_id, pm_string_length(mapping->build_id) },
		&key.build_id);
	key.pid = key.build_id.size ? 0 : PM_OF_PPROF;
	if (key.kind == PM_IMAGE_MODULE)
		key.anchor = mapping->start;
	if (is_kernel) {
		key.anchor = mapping->offset;
		if (key.build_id.size)
			key.anchor = pm_profile_kernel_anchor(
				profile, &key, pm_anchor_symbol(&profile->strings, mapping->name));
		mapping->bias = mapping->offset - key.anchor;
		source->kernel_build_id = key.build_id;
		if (!mapping->symbol_flags && profile->symbols != PM_SYMBOLS_NONE)
			pm_kernels_read_ahead(&file->reading->common->kernels, source);
	}
	struct pm_image *image = pm_profile_image(profile, &key, source, -1);
	if (image && is_kernel && !image->text_end) {
		image->anchor_symbol = pm_anchor_symbol(&profile->strings, mapping->name);
		image->text_end = mapping->limit - mapping->bias;
	}
	// The key has no room for an id that is long or not hexadecimal.
	if (image && pm_string_length(image->object.build_id) < pm_string_length(mapping->build_id))
		image->object.build_id = mapping->build_id;
	return image;
}

static void load_mapping(struct pm_pprof_file *file, const struct pm_flat_message *message,
			 struct pm_mapping *mapping)
{
	*mapping = (struct pm_mapping){
		.name = string_field(file, message, MAPPING_FILE),
		.build_id = string_field(file, message, MAPPING_BUILD_ID),
		.start = pm_number_field(message, MAPPING_START),
		.limit = pm_number_field(message, MAPPING_LIMIT),
		.offset = pm_number_field(message, MAPPING_OFFSET),
		.imported = true,
	};
	for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINES; field++)
		mapping->symbol_flags |= !!pm_number_field(message, field)
					 << (field - MAPPING_HAS_FUNCTIONS);
	struct pm_image *image = image_of(file, mapping);
	if (!image)
		return;
	mapping->image = image;
	bool by_address = pm_image_in_kernel(image) || image->key.kind == PM_IMAGE_JIT;
	mapping->bias = by_address ? mapping->bias : mapping->start - mapping->offset;
	image->is_program |= mapping == file->mappings;
	pm_image_note_mapping(image, mapping->start, PM_MAX(mapping->start, mapping->limit),
			      mapping->start - mapping->bias);
	if (file->as_it_is)
		pm_push(&file->reading->profile->mappings, *mapping);
}

static void load_function(struct pm_pprof_file *file, const struct pm_flat_message *message,
			  struct pm_demangler *demangler, struct pm_line *line)
{
	*line = (struct pm_line){
		.function = string_field(file, message, FUNCTION_NAME),
		.symbol = string_field(file, message, FUNCTION_SYMBOL),
		.file = string_field(file, message, FUNCTION_FILE),
		.function_line = (uint32_t)pm_number_field(message, FUNCTION_LINE),
	};
	if (file->as_it_is)
		return;
	line->function = pm_demangle(demangler, *line->function ? line->function : line->symbol);
	if (!*line->symbol && line->function[0] != '[')
		line->symbol = line->function;
}

static void load_mappings(struct pm_pprof_file *file)
{
	struct pm_flat_message message;
	pthread_mutex_lock(&file->reading->profile->images_lock);
	for (size_t i = 0; i < file->messages[PPROF_MAPPING].count; i++) {
		flatten(file, PPROF_MAPPING, i, &message);
		file->ids[i] = pm_number_field(&message, MAPPING_ID);
		load_mapping(file, &message, &file->mappings[i]);
	}
	pthread_mutex_unlock(&file->reading->profile->images_lock);
	list_ids(file, &file->mapping_ids, file->ids, file->messages[PPROF_MAPPING].count);
}

static void load_functions(struct pm_pprof_file *file)
{
	struct pm_flat_message message;
	PM_CLEANUP(pm_demangler_deinit)
	struct pm_demangler demangler = { .strings = &file->reading->profile->strings };
	for (size_t i = 0; i < file->messages[PPROF_FUNCTION].count; i++) {
		flatten(file, PPROF_FUNCTION, i, &message);
		file->ids[i] = pm_number_field(&message, FUNCTION_ID);
		load_function(file, &message, &demangler, &file->functions[i]);
	}
	list_ids(file, &file->function_ids, file->ids, file->messages[PPROF_FUNCTION].count);
}

struct lines {
	struct pm_line *at;
	size_t count, capacity;
};

static void add_line(struct pm_pprof_file *file, struct pm_cursor c, struct lines *lines)
{
	struct pm_flat_message message;
	if (!pm_flatten(c, &message))
		file->damaged = true;
	uint32_t function = pm_pprof_position(file, &file->function_ids,
					      pm_number_field(&message, LINE_FUNCTION));
	if (function == PM_NO_ID)
		return;
	struct pm_line line = file->functions[function];
	line.line = (uint32_t)pm_number_field(&message, LINE_NUMBER);
	line.column = (uint32_t)pm_number_field(&message, LINE_COLUMN);
	pm_push(lines, line);
}

// Whether the lines only show the object, as ours do for a binary that was missing.
static bool lack_names(const struct pm_pprof_file *file, const struct lines *lines,
		       const struct pm_mapping *mapping)
{
	const struct pm_line *line = lines->count == 1 && !file->as_it_is ? lines->at : NULL;
	// Ours claim to be named in any case, to keep pprof from using a binary of the same name.
	bool may_be_found =
		mapping && (!mapping->symbol_flags ||
			    (mapping->image->key.kind == PM_IMAGE_FILE &&
			     mapping->image->key.build_id.size && line && *line->function == '['));
	return !lines->count || (line && !*line->function) ||
	       (line && may_be_found && !*line->symbol && !*line->file);
}

static struct pm_site_key site_for(struct pm_pprof_file *file, uint64_t mapping_id,
				   uint64_t address, const struct lines *lines)
{
	struct pm_site_key site = { .offset = address };
	uint32_t position =
		mapping_id ? pm_pprof_position(file, &file->mapping_ids, mapping_id) : PM_NO_ID;
	const struct pm_mapping *mapping = position == PM_NO_ID ? NULL : &file->mappings[position];
	bool stated = address >= PM_STOP_DUMP_TOO_SHORT && address <= PM_STOP_UNSTATED;
	if (mapping) {
		site.offset -= mapping->bias;
		site.image = file->as_it_is ? pm_mapped_image(position) : mapping->image->id;
	} else if (lines->count == 1 && strcmp(lines->at->function, "[truncated]") == 0 &&
		   (stated || !file->as_it_is)) {
		return (struct pm_site_key){ stated ? address : PM_STOP_UNSTATED,
					     PM_TRUNCATED_IMAGE, 0 };
	} else if (lines->count == 1 && !address && !file->as_it_is &&
		   strcmp(lines->at->function, "[unknown]") == 0) {
		return site;
	}
	if (!lack_names(file, lines, mapping))
		site.names = pm_profile_names(file->reading->profile, lines->at, lines->count);
	return site;
}

static void load_locations(void *context, size_t task)
{
	struct pm_pprof_file *file = context;
	size_t end = PM_MIN((task + 1) * LOCATIONS_PER_TASK, file->messages[PPROF_LOCATION].count);
	PM_AUTO_FREE struct lines lines = { 0 };
	for (size_t i = task * LOCATIONS_PER_TASK; i < end; i++) {
		struct pm_cursor c = pm_pprof_message(file, PPROF_LOCATION, i);
		uint64_t numbers[LOCATION_FOLDED + 1] = { 0 };
		lines.count = 0;
		PM_EACH_FIELD(field, &c) {
			if (field.number == LOCATION_LINE)
				add_line(file, field.bytes, &lines);
			else if (field.number < PM_COUNT(numbers))
				numbers[field.number] = field.value;
		}
		if (c.overrun)
			file->damaged = true;
		if (lines.count)
			lines.at->folded = numbers[LOCATION_FOLDED] != 0;
		file->ids[i] = numbers[LOCATION_ID];
		file->locations[i] = site_for(file, numbers[LOCATION_MAPPING],
					      numbers[LOCATION_ADDRESS], &lines);
	}
}

void pm_pprof_load_tables(struct pm_pprof_file *file)
{
	index_fields(file);
	const struct pm_messages *messages = file->messages;
	size_t location_count = messages[PPROF_LOCATION].count;
	size_t most = PM_MAX(location_count,
			     PM_MAX(messages[PPROF_MAPPING].count, messages[PPROF_FUNCTION].count));
	file->ids = pm_alloc_raw(most, sizeof *file->ids);
	file->strings = pm_alloc_raw(messages[PPROF_STRING].count, sizeof(const char *));
	file->mappings = pm_alloc_raw(messages[PPROF_MAPPING].count, sizeof *file->mappings);
	file->functions = pm_alloc_raw(messages[PPROF_FUNCTION].count, sizeof *file->functions);
	file->locations = pm_alloc_raw(location_count, sizeof *file->locations);
	if (pm_starved || file->damaged)
		return;
	for (size_t i = 0; i < messages[PPROF_STRING].count; i++) {
		struct pm_cursor text = pm_pprof_message(file, PPROF_STRING, i);
		file->strings[i] =
			pm_intern_text(&file->reading->profile->strings, (const char *)text.at,
				       strnlen((const char *)text.at, pm_left(&text)));
	}
	load_functions(file);
	if (pm_starved || file->damaged)
		return;
	pm_reading_take_turn(file->reading);
	load_mappings(file);
}

void pm_pprof_load_locations(struct pm_pprof_file *file)
{
	size_t location_count = file->messages[PPROF_LOCATION].count;
	pm_parallel(file->reading->pool,
		    (location_count + LOCATIONS_PER_TASK - 1) / LOCATIONS_PER_TASK, load_locations,
		    file);
	list_ids(file, &file->location_ids, file->ids, location_count);
}

void pm_pprof_file_deinit(struct pm_pprof_file *file)
{
	pm_free(file->content.at);
	for (size_t i = 0; i < PM_COUNT(file->messages); i++)
		pm_free(file->messages[i].at);
	pm_free(file->comments.at);
	pm_free(file->strings);
	pm_free(file->ids);
	pm_table_deinit(&file->mapping_ids.others);
	pm_table_deinit(&file->function_ids.others);
	pm_table_deinit(&file->location_ids.others);
	pm_free(file->mappings);
	pm_free(file->functions);
	pm_free(file->locations);
}
