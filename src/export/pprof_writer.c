#include "export/pprof_writer.h"

#include "base/text.h"
static uint32_t add_string(struct pm_pprof_writer *writer, const char *text)
{
	pm_put_bytes(&writer->strings, PPROF_STRING, text, strlen(text));
	return writer->string_count++;
}

// Frees text.
static uint32_t add_made_string(struct pm_pprof_writer *writer, char *text)
{
	PM_AUTO_FREE char *owned = text;
	return owned ? add_string(writer, owned) : 0;
}

// interned may be NULL.
static uint32_t string_number(struct pm_pprof_writer *writer, const char *interned)
{
	if (!interned || !*interned)
		return 0;
	uint32_t *number = &writer->string_numbers[pm_string_id(interned)];
	return *number = *number ?: add_string(writer, interned);
}

static void put_type(struct pm_pprof_writer *writer, unsigned field, uint32_t name, uint32_t unit)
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

static bool has_count_type(const struct pm_event *event)
{
	return !*event->pprof_type || *event->pprof_count_type;
}

struct type_names {
	uint32_t count, period; // count is 0 if there is no such type
};

// A pprof input's names stay, unless they are those that perfmill gives an event among others, or
// "samples" would stand twice.
static bool keeps_its_types(const struct pm_pprof_writer *writer, const struct pm_event *event)
{
	struct pm_text count = { event->pprof_count_type, strlen(event->pprof_count_type) };
	if (pm_take_prefix(&count, event->pprof_type) && strcmp(count.at, "_samples") == 0)
		return false;
	if (writer->profile->is_verbatim || strcmp(event->pprof_count_type, "samples") != 0)
		return true;
	PM_EACH(id, &writer->written_events) {
		const struct pm_event *other = &writer->profile->events.at[*id];
		if (other != event && other->pprof_count_type == event->pprof_count_type)
			return false;
	}
	return true;
}

static struct type_names name_types(struct pm_pprof_writer *writer, const struct pm_event *event)
{
	struct type_names names = { 0 };
	if (keeps_its_types(writer, event)) {
		names.count = string_number(writer, event->pprof_count_type);
		names.period = string_number(writer, event->pprof_type);
	}
	PM_AUTO_FREE char *name = names.period ? NULL : distinct_name(writer->profile, event);
	if (!name)
		return names;
	bool alone = writer->written_events.count == 1 && !writer->event_names;
	names.count = alone ? add_string(writer, "samples")
			    : add_made_string(writer, pm_sprintf("%s_samples", name));
	bool is_cpu = strcmp(event->unit, "nanoseconds") == 0 && !pm_is_waiting_clock(event->name);
	names.period = add_string(writer, alone && is_cpu ? "cpu" : name);
	return names;
}

static void put_period(struct pm_pprof_writer *writer, const struct pm_event *event, uint32_t name)
{
	const struct pm_profile *profile = writer->profile;
	int64_t period = profile->period;
	if (profile->period_type) {
		name = string_number(writer, profile->period_type);
		put_type(writer, PPROF_PERIOD_TYPE, name,
			 string_number(writer, profile->period_unit));
	} else if (!*event->pprof_type) {
		period = event->interval ?: event->samples > 0 ? event->period / event->samples : 0;
		put_type(writer, PPROF_PERIOD_TYPE, name, string_number(writer, event->unit));
	}
	pm_put_number(&writer->out, PPROF_PERIOD, (uint64_t)period);
}

static void put_types(struct pm_pprof_writer *writer, enum pm_weight weight)
{
	const struct pm_profile *profile = writer->profile;
	size_t main_event = pm_profile_main_event(profile);
	for (uint32_t i = 0; i < profile->events.count; i++)
		if (profile->events.at[i].samples || *profile->events.at[i].pprof_type ||
		    i == main_event)
			pm_push(&writer->written_events, i);
	uint32_t count_unit = add_string(writer, "count");
	PM_EACH(id, &writer->written_events) {
		const struct pm_event *event = &profile->events.at[*id];
		struct type_names names = name_types(writer, event);
		if (has_count_type(event))
			put_type(writer, PPROF_SAMPLE_TYPE, names.count, count_unit);
		put_type(writer, PPROF_SAMPLE_TYPE, names.period,
			 string_number(writer, event->unit));
		if (*id != main_event)
			continue;
		put_period(writer, event, names.period);
		if (weight == PM_WEIGHT_SAMPLES && names.count)
			pm_put_number(&writer->out, PPROF_DEFAULT_SAMPLE_TYPE, names.count);
		else if (!profile->lacks_default_type ||
			 id + 1 < writer->written_events.at + writer->written_events.count)
			pm_put_number(&writer->out, PPROF_DEFAULT_SAMPLE_TYPE, names.period);
	}
}

static void put_comment(struct pm_pprof_writer *writer, const char *prefix, const char *text)
{
	if (*text)
		pm_put_number(&writer->out, PPROF_COMMENT,
			      add_made_string(writer, pm_sprintf("%s%s", prefix, text)));
}

static void put_summary(struct pm_pprof_writer *writer)
{
	const struct pm_profile *profile = writer->profile;
	struct pm_buffer *out = &writer->out;
	if (profile->layout != PM_AS_CONVERTER) {
		pm_put_number(out, PPROF_TIME_NANOS, (uint64_t)profile->summary.start_unix_ns);
		pm_put_number(out, PPROF_DURATION_NANOS, profile->summary.duration_ns);
	}
	if (!profile->is_verbatim) {
		put_comment(writer, PPROF_VERSION_COMMENT, profile->summary.perf_version);
		put_comment(writer, PPROF_COMMAND_COMMENT, profile->summary.command);
	}
	PM_EACH(comment, &profile->comments)
		pm_put_number(out, PPROF_COMMENT, add_string(writer, *comment));
	pm_put_number(out, PPROF_DROP_FRAMES, string_number(writer, profile->drop_frames));
	pm_put_number(out, PPROF_KEEP_FRAMES, string_number(writer, profile->keep_frames));
	pm_put_number(out, PPROF_DOC_URL, string_number(writer, profile->doc_url));
}

bool pm_pprof_begin(struct pm_pprof_writer *writer, const struct pm_profile *profile,
		    const struct pm_write_options *options)
{
	*writer = (struct pm_pprof_writer){
		.profile = profile,
		.string_numbers = PM_NEW(uint32_t, pm_strings_count(&profile->strings)),
	};
	if (!writer->string_numbers)
		return false;
	add_string(writer, "");
	writer->comm_key = add_string(writer, PPROF_COMM_LABEL);
	writer->stitched_key = add_string(writer, PPROF_STITCHED_LABEL);
	writer->time_key = profile->has_time_label ? add_string(writer, "timestamp_ns") : 0;
	writer->event_names = options->event_names;
	put_types(writer, options->weight);
	put_summary(writer);
	return !pm_starved;
}

// Some producers have negative lines, such as -1 for a native method.
static uint64_t signed_line(uint32_t line)
{
	return (uint64_t)(int64_t)(int32_t)line;
}

void pm_pprof_end(struct pm_pprof_writer *writer)
{
	struct pm_buffer *out = &writer->out;
	PM_EACH(function, &writer->functions) {
		size_t start = pm_begin_field(out, PPROF_FUNCTION);
		pm_put_number(out, FUNCTION_ID, (uint64_t)(function - writer->functions.at) + 1);
		pm_put_number(out, FUNCTION_NAME, function->key.name);
		pm_put_number(out, FUNCTION_SYMBOL, function->key.symbol);
		pm_put_number(out, FUNCTION_FILE, function->key.file);
		pm_put_number(out, FUNCTION_LINE, signed_line(function->key.line));
		pm_end_field(out, start);
	}
	pm_append(out, writer->strings.at, writer->strings.count);
}

void pm_pprof_deinit(struct pm_pprof_writer *writer)
{
	pm_free(writer->out.at);
	pm_free(writer->strings.at);
	pm_free(writer->string_numbers);
	pm_free(writer->written_events.at);
	pm_table_deinit(&writer->functions);
}

struct pm_mapping pm_mapping_of_image(const struct pm_image *image)
{
	return (struct pm_mapping){
		.image = image,
		.name = image->object.path,
		.start = image->first_offset + image->bias,
		.limit = image->end_offset + image->bias,
		.offset = image->first_offset,
		.bias = image->bias,
	};
}

// pprof looks for the binary of a mapping that lacks these, which is a help only if we had none.
static unsigned symbol_flags(const struct pm_profile *profile, const struct pm_mapping *mapping)
{
	const struct pm_image *image = mapping->image;
	if (!image || !image->symbolized)
		return mapping->imported		 ? mapping->symbol_flags
		       : image && image->has_given_names ? PM_ALL_SYMBOL_FLAGS
							 : 0;
	if (image->object.status == PM_OBJECT_MISSING &&
	    (mapping->imported || (image->key.build_id.size && image->key.kind == PM_IMAGE_FILE)))
		return mapping->symbol_flags;
	return mapping->symbol_flags |
	       (profile->symbols == PM_SYMBOLS_FULL ? PM_ALL_SYMBOL_FLAGS : 1);
}

void pm_pprof_put_mapping(struct pm_pprof_writer *writer, const struct pm_mapping *mapping,
			  uint64_t id)
{
	struct pm_buffer *out = &writer->out;
	const char *build_id = mapping->build_id
				       ?: mapping->image ? mapping->image->object.build_id
							 : NULL;
	size_t start = pm_begin_field(out, PPROF_MAPPING);
	pm_put_number(out, MAPPING_ID, id);
	pm_put_number(out, MAPPING_START, mapping->start);
	pm_put_number(out, MAPPING_LIMIT, mapping->limit);
	pm_put_number(out, MAPPING_OFFSET, mapping->offset);
	pm_put_number(out, MAPPING_FILE, string_number(writer, mapping->name));
	pm_put_number(out, MAPPING_BUILD_ID, string_number(writer, build_id));
	unsigned flags = symbol_flags(writer->profile, mapping);
	for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINES;
	     field++, flags >>= 1)
		pm_put_number(out, field, flags & 1);
	pm_end_field(out, start);
}

static void put_line(struct pm_pprof_writer *writer, const struct pm_line *line, bool as_given)
{
	// pprof cuts down a name that equals its symbol and looks like C++, which would merge
	// different functions.
	bool has_symbol =
		as_given || line->symbol != line->function || !strpbrk(line->symbol, "<>[]:");
	struct pm_pprof_function_key key = { .name = string_number(writer, line->function),
					     .line = line->function_line };
	key.symbol = has_symbol ? string_number(writer, line->symbol) : 0;
	key.file = string_number(writer, line->file);
	size_t start = pm_begin_field(&writer->out, LOCATION_LINE);
	pm_put_number(&writer->out, LINE_FUNCTION, pm_table_id(&writer->functions, key) + 1ULL);
	pm_put_number(&writer->out, LINE_NUMBER, signed_line(line->line));
	pm_put_number(&writer->out, LINE_COLUMN, line->column);
	pm_end_field(&writer->out, start);
}

// A line that only shows the object is left out where no names were asked for or given.
static bool shows_lines(const struct pm_profile *profile, const struct pm_location *location,
			const struct pm_mapping *mapping)
{
	if (location->names || location->image->id == PM_TRUNCATED_IMAGE ||
	    location->image->id == PM_HIDDEN_IMAGE)
		return true;
	if (profile->is_verbatim ||
	    (!mapping && location->image->id == PM_UNKNOWN_IMAGE && location->offset))
		return *location->lines->symbol;
	return profile->symbols != PM_SYMBOLS_NONE ||
	       (!mapping && !pm_image_is_code(location->image) && profile->layout == PM_BY_OBJECT);
}

void pm_pprof_put_location(struct pm_pprof_writer *writer, const struct pm_location *location,
			   uint64_t id, uint64_t mapping_id)
{
	const struct pm_profile *profile = writer->profile;
	const struct pm_mapping *mapping =
		location->mapping ? &profile->mappings.at[location->mapping - 1] : NULL;
	struct pm_buffer *out = &writer->out;
	uint64_t address = location->offset + (mapping ? mapping->bias : location->image->bias);
	size_t start = pm_begin_field(out, PPROF_LOCATION);
	pm_put_number(out, LOCATION_ID, id);
	pm_put_number(out, LOCATION_MAPPING, mapping_id);
	// The root of a truncated stack keeps its reason here.
	pm_put_number(out, LOCATION_ADDRESS,
		      location->image->id == PM_TRUNCATED_IMAGE ? (uint32_t)address : address);
	if (shows_lines(profile, location, mapping))
		for (uint32_t i = 0; i < location->line_count; i++)
			put_line(writer, &location->lines[i],
				 profile->is_verbatim && location->names);
	pm_put_number(out, LOCATION_FOLDED, location->lines->folded);
	pm_end_field(out, start);
}

static void put_label(struct pm_pprof_writer *writer, uint32_t key, uint32_t text, uint64_t number,
		      uint32_t unit)
{
	size_t start = pm_begin_field(&writer->out, SAMPLE_LABEL);
	pm_put_number(&writer->out, LABEL_KEY, key);
	pm_put_number(&writer->out, LABEL_TEXT, text);
	pm_put_number(&writer->out, LABEL_NUMBER, number);
	pm_put_number(&writer->out, LABEL_UNIT, unit);
	pm_end_field(&writer->out, start);
}

static void put_labels(struct pm_pprof_writer *writer, const struct pm_row_key *key)
{
	const struct pm_thread *thread = &writer->profile->threads.at[key->thread];
	if (*thread->comm)
		put_label(writer, writer->comm_key, string_number(writer, thread->comm), 0, 0);
	size_t count;
	for (const struct pm_label *label = pm_labels_of(thread, &count); count--; label++) {
		uint32_t name = string_number(writer, label->key),
			 text = string_number(writer, label->text);
		put_label(writer, name, text, (uint64_t)label->number,
			  string_number(writer, label->unit));
	}
	if (key->inferred)
		put_label(writer, writer->stitched_key, 0, key->inferred, 0);
	if (writer->time_key && key->time)
		put_label(writer, writer->time_key, 0, key->time, 0);
}

static bool is_same_sample(const struct pm_row_key *a, const struct pm_row_key *b)
{
	return a->stack == b->stack && a->thread == b->thread && a->inferred == b->inferred &&
	       a->time == b->time;
}

const struct pm_row *pm_pprof_put_sample(struct pm_pprof_writer *writer, const struct pm_row *row,
					 const uint8_t *locations, size_t size)
{
	const struct pm_profile *profile = writer->profile;
	const struct pm_row *first = row, *end = profile->rows.at + profile->rows.count;
	struct pm_buffer *out = &writer->out;
	size_t sample = pm_begin_field(out, PPROF_SAMPLE);
	if (size)
		pm_put_bytes(out, SAMPLE_LOCATIONS, locations, size);
	size_t values = pm_begin_field(out, SAMPLE_VALUES);
	PM_EACH(event, &writer->written_events) {
		bool present = row < end && row->key.event == *event &&
			       is_same_sample(&row->key, &first->key);
		if (has_count_type(&profile->events.at[*event]))
			pm_put_varint(out, present ? row->count : 0);
		pm_put_varint(out, present ? row->period : 0);
		row += present;
	}
	pm_end_field(out, values);
	put_labels(writer, &first->key);
	pm_end_field(out, sample);
	return PM_MAX(row, first + 1);
}
