// Writes pprof's profile.proto.
#include "base/protobuf.h"
#include "export/formats.h"

#include <libdeflate.h>

// Higher levels take longer than all the rest of a conversion, for a file a quarter smaller.
#define COMPRESSION_LEVEL 1

enum {
	SAMPLE_TYPE = 1,
	SAMPLE,
	MAPPING,
	LOCATION,
	FUNCTION,
	STRING_TABLE,
	TIME_NANOS = 9,
	DURATION_NANOS,
	PERIOD_TYPE,
	PERIOD,
	COMMENT,
	DEFAULT_SAMPLE_TYPE
};
enum {
	TYPE_NAME = 1,
	TYPE_UNIT
};
enum {
	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUES,
	SAMPLE_LABEL
};
enum {
	LABEL_KEY = 1,
	LABEL_TEXT,
	LABEL_NUMBER
};
enum {
	MAPPING_ID = 1,
	MAPPING_START,
	MAPPING_LIMIT,
	MAPPING_OFFSET,
	MAPPING_FILE,
	MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS,
	MAPPING_HAS_FILES,
	MAPPING_HAS_LINES,
	MAPPING_HAS_INLINES
};
enum {
	LOCATION_ID = 1,
	LOCATION_MAPPING,
	LOCATION_ADDRESS,
	LOCATION_LINE
};
enum {
	LINE_FUNCTION = 1,
	LINE_NUMBER
};
enum {
	FUNCTION_ID = 1,
	FUNCTION_NAME,
	FUNCTION_SYMBOL,
	FUNCTION_FILE,
	FUNCTION_LINE
};

struct function_key {
	uint32_t name, symbol, file, line;
};

struct function {
	struct function_key key;
};

struct writer {
	const struct pm_profile *profile;
	struct pm_buffer out, strings;
	uint32_t string_count;
	uint32_t *string_numbers;  // by the profile's string id
	uint32_t *mapping_numbers; // by image
	uint32_t *columns;	   // by event: its first value in a sample
	size_t column_count;
	PM_TABLE(struct function) functions;
	uint32_t comm_key, pid_key, tid_key, stitched_key;
};

static uint32_t add_string(struct writer *writer, const char *text)
{
	pm_put_bytes(&writer->strings, STRING_TABLE, text, strlen(text));
	return writer->string_count++;
}

// Frees text.
static uint32_t add_made_string(struct writer *writer, char *text)
{
	PM_AUTO_FREE char *owned = text;
	return owned ? add_string(writer, owned) : 0;
}

static uint32_t string_number(struct writer *writer, const char *interned)
{
	uint32_t *number = &writer->string_numbers[pm_string_id(interned)];
	if (!*number && *interned)
		*number = add_string(writer, interned);
	return *number;
}

static void put_type(struct writer *writer, unsigned field, uint32_t name, uint32_t unit)
{
	size_t start = pm_begin_field(&writer->out, field);
	pm_put_number(&writer->out, TYPE_NAME, name);
	pm_put_number(&writer->out, TYPE_UNIT, unit);
	pm_end_field(&writer->out, start);
}

// pprof finds a type by its name, so events of one name are told apart by a number.
static char *distinct_name(const struct pm_profile *profile, const struct pm_event *event)
{
	size_t earlier = 0;
	for (const struct pm_event *other = profile->events.at; other < event; other++)
		earlier += other->name == event->name && other->samples;
	return earlier ? pm_sprintf("%s#%zu", event->name, earlier + 1)
		       : pm_sprintf("%s", event->name);
}

static void put_types(struct writer *writer, enum pm_weight weight)
{
	const struct pm_profile *profile = writer->profile;
	const struct pm_event *main_event = &profile->events.at[pm_profile_main_event(profile)];
	size_t shown = 0;
	PM_EACH(event, &profile->events)
		shown += event->samples || event == main_event;
	uint32_t count_unit = add_string(writer, "count");
	PM_EACH(event, &profile->events) {
		PM_AUTO_FREE char *name = event->samples || event == main_event
						  ? distinct_name(profile, event)
						  : NULL;
		if (!name)
			continue;
		bool is_clock = strcmp(event->unit, "nanoseconds") == 0;
		uint32_t samples = shown > 1
					   ? add_made_string(writer, pm_sprintf("%s_samples", name))
					   : add_string(writer, "samples");
		uint32_t period = add_string(writer, shown == 1 && is_clock ? "cpu" : name);
		uint32_t unit = string_number(writer, event->unit);
		writer->columns[event - profile->events.at] = (uint32_t)writer->column_count;
		writer->column_count += 2;
		put_type(writer, SAMPLE_TYPE, samples, count_unit);
		put_type(writer, SAMPLE_TYPE, period, unit);
		if (event != main_event)
			continue;
		int64_t mean = event->samples ? event->period / event->samples : 0;
		put_type(writer, PERIOD_TYPE, period, unit);
		pm_put_number(&writer->out, PERIOD, (uint64_t)(event->interval ?: mean));
		pm_put_number(&writer->out, DEFAULT_SAMPLE_TYPE,
			      weight == PM_WEIGHT_SAMPLES ? samples : period);
	}
}

static void put_summary(struct writer *writer)
{
	const struct pm_summary *summary = &writer->profile->summary;
	pm_put_number(&writer->out, TIME_NANOS, (uint64_t)summary->start_unix_ns);
	pm_put_number(&writer->out, DURATION_NANOS, summary->duration_ns);
	if (*summary->perf_version)
		pm_put_number(&writer->out, COMMENT,
			      add_made_string(writer, pm_sprintf("perf-version:%s",
								 summary->perf_version)));
	if (*summary->command)
		pm_put_number(
			&writer->out, COMMENT,
			add_made_string(writer, pm_sprintf("perf-command:%s", summary->command)));
}

static void put_mapping(struct writer *writer, const struct pm_image *image, uint32_t number)
{
	struct pm_buffer *out = &writer->out;
	enum pm_symbols symbols = writer->profile->symbols;
	// Otherwise pprof looks for the binary, which is a help only if we had none to look at.
	bool settled = symbols != PM_SYMBOLS_NONE &&
		       (image->object.status != PM_OBJECT_MISSING || !image->key.build_id.size ||
			image->key.kind != PM_IMAGE_FILE);
	writer->mapping_numbers[image->id] = number;
	size_t start = pm_begin_field(out, MAPPING);
	pm_put_number(out, MAPPING_ID, number);
	pm_put_number(out, MAPPING_START, image->first_offset + image->bias);
	pm_put_number(out, MAPPING_LIMIT, image->end_offset + image->bias);
	pm_put_number(out, MAPPING_OFFSET, image->first_offset);
	pm_put_number(out, MAPPING_FILE, string_number(writer, image->object.path));
	pm_put_number(out, MAPPING_BUILD_ID, string_number(writer, image->object.build_id));
	pm_put_number(out, MAPPING_HAS_FUNCTIONS, settled);
	for (unsigned field = MAPPING_HAS_FILES; field <= MAPPING_HAS_INLINES; field++)
		pm_put_number(out, field, settled && symbols == PM_SYMBOLS_FULL);
	pm_end_field(out, start);
}

// pprof takes the first mapping for the program.
static void put_mappings(struct writer *writer)
{
	uint32_t count = 0;
	PM_EACH(image, &writer->profile->used_images)
		if (!count && (*image)->is_program)
			put_mapping(writer, *image, ++count);
	PM_EACH(image, &writer->profile->used_images)
		if (!writer->mapping_numbers[(*image)->id])
			put_mapping(writer, *image, ++count);
}

static void put_line(struct writer *writer, const struct pm_line *line)
{
	struct function_key key = { .name = string_number(writer, line->function),
				    .line = line->function_line };
	// pprof cuts down a name that equals its symbol and looks like C++, which would merge
	// different functions.
	if (line->symbol != line->function || !strpbrk(line->symbol, "<>[]:"))
		key.symbol = string_number(writer, line->symbol);
	key.file = string_number(writer, line->file);
	size_t start = pm_begin_field(&writer->out, LOCATION_LINE);
	pm_put_number(&writer->out, LINE_FUNCTION, pm_table_id(&writer->functions, key) + 1ULL);
	pm_put_number(&writer->out, LINE_NUMBER, line->line);
	pm_end_field(&writer->out, start);
}

static void put_locations(struct writer *writer)
{
	const struct pm_profile *profile = writer->profile;
	struct pm_buffer *out = &writer->out;
	PM_EACH(location, &profile->locations) {
		bool is_code = pm_image_is_code(location->image);
		size_t start = pm_begin_field(out, LOCATION);
		pm_put_number(out, LOCATION_ID, (uint64_t)(location - profile->locations.at) + 1);
		pm_put_number(out, LOCATION_MAPPING, writer->mapping_numbers[location->image->id]);
		pm_put_number(out, LOCATION_ADDRESS,
			      is_code ? location->offset + location->image->bias : 0);
		if (!is_code || profile->symbols != PM_SYMBOLS_NONE)
			for (uint32_t i = 0; i < location->line_count; i++)
				put_line(writer, &location->lines[i]);
		pm_end_field(out, start);
	}
}

static void put_functions(struct writer *writer)
{
	struct pm_buffer *out = &writer->out;
	PM_EACH(function, &writer->functions) {
		size_t start = pm_begin_field(out, FUNCTION);
		pm_put_number(out, FUNCTION_ID, (uint64_t)(function - writer->functions.at) + 1);
		pm_put_number(out, FUNCTION_NAME, function->key.name);
		pm_put_number(out, FUNCTION_SYMBOL, function->key.symbol);
		pm_put_number(out, FUNCTION_FILE, function->key.file);
		pm_put_number(out, FUNCTION_LINE, function->key.line);
		pm_end_field(out, start);
	}
}

static void put_label(struct writer *writer, uint32_t key, unsigned field, uint64_t value)
{
	if (!value)
		return;
	size_t start = pm_begin_field(&writer->out, SAMPLE_LABEL);
	pm_put_number(&writer->out, LABEL_KEY, key);
	pm_put_number(&writer->out, field, value);
	pm_end_field(&writer->out, start);
}

// Puts the rows from row on that differ only in their event into one sample, and returns their end.
static const struct pm_row *put_sample(struct writer *writer, const struct pm_row *row,
				       const uint8_t *locations, size_t size)
{
	const struct pm_profile *profile = writer->profile;
	const struct pm_row *end = profile->rows.at + profile->rows.count;
	const struct pm_row_key key = row->key;
	const struct pm_thread *thread = &profile->threads.at[key.thread];
	struct pm_buffer *out = &writer->out;
	size_t sample = pm_begin_field(out, SAMPLE);
	pm_put_bytes(out, SAMPLE_LOCATIONS, locations, size);
	size_t values = pm_begin_field(out, SAMPLE_VALUES);
	for (size_t column = 0; column < writer->column_count; column += 2) {
		bool present = row < end && writer->columns[row->key.event] == column &&
			       row->key.stack == key.stack && row->key.thread == key.thread &&
			       row->key.inferred == key.inferred;
		pm_put_varint(out, present ? row->count : 0);
		pm_put_varint(out, present ? row->period : 0);
		row += present;
	}
	pm_end_field(out, values);
	put_label(writer, writer->comm_key, LABEL_TEXT, string_number(writer, thread->comm));
	put_label(writer, writer->pid_key, LABEL_NUMBER, (uint64_t)PM_MAX(thread->pid, 0));
	put_label(writer, writer->tid_key, LABEL_NUMBER, (uint64_t)PM_MAX(thread->tid, 0));
	put_label(writer, writer->stitched_key, LABEL_NUMBER, key.inferred);
	pm_end_field(out, sample);
	return row;
}

// A sample lists its locations leaf first. Walking the tree, each is encoded once, in front of its
// callers'.
static void put_samples(struct writer *writer)
{
	const struct pm_profile *profile = writer->profile;
	size_t room = (size_t)profile->max_depth * PM_MAX_VARINT;
	PM_AUTO_FREE uint8_t *encoded = pm_alloc_raw(room, 1);
	PM_AUTO_FREE size_t *sizes = PM_NEW(size_t, (size_t)profile->max_depth + 1);
	writer->comm_key = add_string(writer, "thread_comm");
	writer->pid_key = add_string(writer, "pid");
	writer->tid_key = add_string(writer, "tid");
	writer->stitched_key = add_string(writer, "stitched");
	const struct pm_row *row = profile->rows.at;
	for (size_t i = 1; encoded && sizes && i < profile->stacks.count && !pm_out_of_memory;
	     i++) {
		const struct pm_stack *stack = &profile->stacks.at[i];
		size_t size = sizes[stack->depth] =
			sizes[stack->depth - 1] + pm_varint_size(stack->location + 1ULL);
		pm_store_varint(encoded + room - size, stack->location + 1ULL);
		while (row < profile->rows.at + profile->rows.count && row->key.stack == i)
			row = put_sample(writer, row, encoded + room - size, size);
	}
}

static void write_gzip(struct pm_output *output, const struct pm_buffer *plain)
{
	struct libdeflate_compressor *compressor =
		pm_allocated(libdeflate_alloc_compressor(COMPRESSION_LEVEL));
	size_t room = compressor ? libdeflate_gzip_compress_bound(compressor, plain->count) : 0;
	PM_AUTO_FREE void *packed = pm_alloc_raw(room, 1);
	if (compressor && packed)
		pm_output_write(output, packed,
				libdeflate_gzip_compress(compressor, plain->at, plain->count,
							 packed, room));
	libdeflate_free_compressor(compressor);
}

static void writer_deinit(struct writer *writer)
{
	free(writer->out.at);
	free(writer->strings.at);
	free(writer->string_numbers);
	free(writer->mapping_numbers);
	free(writer->columns);
	pm_table_deinit(&writer->functions);
}

void pm_export_pprof(const struct pm_profile *profile, const struct pm_write_options *options,
		     struct pm_output *output)
{
	PM_CLEANUP(writer_deinit)
	struct writer writer = {
		.profile = profile,
		.string_numbers = PM_NEW(uint32_t, pm_strings_count(&profile->strings)),
		.mapping_numbers = PM_NEW(uint32_t, profile->images.count),
		.columns = PM_NEW(uint32_t, profile->events.count),
	};
	if (!writer.string_numbers || !writer.mapping_numbers || !writer.columns)
		return;
	add_string(&writer, "");
	put_types(&writer, options->weight);
	put_summary(&writer);
	put_mappings(&writer);
	put_locations(&writer);
	put_functions(&writer);
	put_samples(&writer);
	pm_append(&writer.out, writer.strings.at, writer.strings.count);
	if (pm_out_of_memory)
		return;
	if (pm_ends_with(output->name, ".pb"))
		pm_output_write(output, writer.out.at, writer.out.count);
	else
		write_gzip(output, &writer.out);
}
