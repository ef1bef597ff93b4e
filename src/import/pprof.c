// Reads pprof's profile.proto: its sample types, its samples and what it says about itself.
#include "base/sort.h"
#include "import/formats.h"
#include "import/pprof_tables.h"
#include "profile/event_names.h"

#include <ctype.h>

// Protobuf itself stops at 2 GiB.
#define MAX_SIZE (2048 * PM_MIB)
#define MAX_TYPES 1024
#define SAMPLES_PER_TASK 4096

// An event's values in a sample.
struct column {
	uint32_t event;
	size_t period, count; // count is SIZE_MAX if each sample counts once
};

// What one worker keeps between samples.
struct scratch {
	uint32_t *sites;	   // by location: the site in its tally plus 1, or 0
	PM_VECTOR(uint32_t) stack; // locations, until leaf_of() turns the callers into sites
	PM_VECTOR(uint64_t) values;
	PM_VECTOR(struct pm_label) labels;
	char gap[64];
};

struct import {
	struct pm_pprof_file file;
	PM_VECTOR(struct column) columns;
	struct scratch *scratches; // by worker
};

struct type {
	const char *name, *unit;
};

static struct type type_in(struct pm_pprof_file *file, struct pm_cursor c)
{
	struct pm_flat_message message;
	if (!pm_flatten(c, &message))
		file->damaged = true;
	return (struct type){ pm_pprof_string(file, pm_number_field(&message, TYPE_NAME)),
			      pm_pprof_string(file, pm_number_field(&message, TYPE_UNIT)) };
}

static const char *scalar_string(struct pm_pprof_file *file, unsigned field)
{
	return pm_pprof_string(file, pm_number_field(&file->scalars, field));
}

// The first of a pair such as samples and cpu, or cycles_sample and cycles_event.
static bool counts_the_next(struct type type, struct type next)
{
	return strcmp(type.unit, "count") == 0 && *next.name &&
	       (strcmp(type.name, "samples") == 0 || pm_ends_with(type.name, "_samples") ||
		pm_ends_with(type.name, "_sample"));
}

static struct pm_error *add_column(struct import *import, struct type type, struct type count,
				   struct column column, bool is_default)
{
	struct pm_reading *reading = import->file.reading;
	struct pm_strings *strings = &reading->profile->strings;
	size_t length = strlen(type.name) -
			(count.name && pm_ends_with(type.name, "_event") ? strlen("_event") : 0);
	struct pm_event event = { .name = pm_intern_text(strings, type.name, length),
				  .unit = type.unit,
				  .call_graph = PM_CALL_GRAPH_GIVEN,
				  .pprof_type =
					  *type.name ? type.name : pm_intern(strings, "value"),
				  .pprof_count_type = count.name };
	// perf_data_converter calls every unit a count.
	if (length < strlen(type.name) && pm_is_cpu_clock(event.name) && !import->file.as_it_is)
		event.unit = pm_intern(strings, "nanoseconds");
	const char *wanted = reading->selection.event;
	if (wanted && strcmp(wanted, type.name) != 0 && strcmp(wanted, event.name) != 0 &&
	    !pm_event_is_variant(event.name, wanted)) {
		pm_reading_skip_event(reading, event.name);
		return NULL;
	}
	struct pm_error *err = pm_reading_add_event(reading, event, &column.event);
	if (!err && !reading->inherited_events && is_default)
		reading->profile->default_event = column.event;
	pm_push(&import->columns, column);
	return err;
}

static struct pm_error *add_columns(struct import *import)
{
	struct pm_pprof_file *file = &import->file;
	size_t type_count = file->messages[PPROF_SAMPLE_TYPE].count;
	const char *wanted = file->reading->selection.event ?: "",
		   *usual = scalar_string(file, PPROF_DEFAULT_SAMPLE_TYPE);
	struct pm_error *err = NULL;
	for (size_t i = 0; i < type_count && !err; i++) {
		struct type type = type_in(file, pm_pprof_message(file, PPROF_SAMPLE_TYPE, i)),
			    count = { 0 };
		struct type next =
			i + 1 < type_count
				? type_in(file, pm_pprof_message(file, PPROF_SAMPLE_TYPE, i + 1))
				: (struct type){ "", "" };
		struct column column = { .count = SIZE_MAX };
		if (counts_the_next(type, next) && strcmp(wanted, type.name) != 0 &&
		    (type.name != usual || *wanted)) {
			count = type;
			type = next;
			column.count = i++;
		}
		column.period = i;
		err = add_column(import, type, count, column,
				 *usual ? type.name == usual : i + 1 == type_count);
	}
	return err;
}

static int by_key(const void *left, const void *right)
{
	const struct pm_label *a = left, *b = right;
	return strcmp(a->key, b->key);
}

// Those that the model has a place for go there, and the rest stay labels.
static void add_label(struct pm_pprof_file *file, struct pm_cursor c, struct scratch *scratch,
		      struct pm_thread *thread, struct pm_row_key *row)
{
	struct pm_flat_message message;
	if (!pm_flatten(c, &message))
		file->damaged = true;
	struct pm_label label = {
		.key = pm_pprof_string(file, pm_number_field(&message, LABEL_KEY)),
		.text = pm_pprof_string(file, pm_number_field(&message, LABEL_TEXT)),
		.unit = pm_pprof_string(file, pm_number_field(&message, LABEL_UNIT)),
		.number = (int64_t)pm_number_field(&message, LABEL_NUMBER)
	};
	if (*label.text && !*thread->comm && strcmp(label.key, PPROF_COMM_LABEL) == 0) {
		thread->comm = label.text;
		return;
	}
	if (label.number > 0 && label.number <= UINT16_MAX &&
	    strcmp(label.key, PPROF_STITCHED_LABEL) == 0) {
		row->inferred = (uint32_t)label.number;
		return;
	}
	if (!*label.text && strcmp(label.key, "pid") == 0)
		thread->pid = (int32_t)label.number;
	else if (!*label.text && strcmp(label.key, "tid") == 0)
		thread->tid = (int32_t)label.number;
	else if (!*label.text && strcmp(label.key, "cpu") == 0)
		thread->cpu = label.number;
	else if (strcmp(label.key, "timestamp_ns") == 0 && file->reading->options.timeline)
		row->time = (uint64_t)label.number;
	if (file->reading->options.lossless || file->reading->options.details)
		pm_push(&scratch->labels, label);
}

// Callers recur, and so are remembered by location. Leaves go by the tally's queue.
static struct pm_leaf leaf_of(const struct pm_pprof_file *file, struct scratch *scratch,
			      struct pm_tally *tally)
{
	uint32_t *stack = scratch->stack.at;
	if (!scratch->stack.count)
		return (struct pm_leaf){ .site = { file->reading->options.lossless ? PPROF_NO_FRAMES
										   : 0,
						   PM_UNKNOWN_IMAGE, 0 } };
	for (size_t i = 1; i < scratch->stack.count; i++) {
		uint32_t *site = &scratch->sites[stack[i]];
		if (!*site)
			*site = pm_table_id(&tally->sites, file->locations[stack[i]]) + 1;
		stack[i] = *site - 1;
	}
	return (struct pm_leaf){ file->locations[*stack], pm_tree_path(&tally->stacks, stack + 1,
								       scratch->stack.count - 1) };
}

static void add_locations(struct pm_pprof_file *file, struct scratch *scratch,
			  struct pm_field *field)
{
	if (!pm_reserve(&scratch->stack, pm_left(&field->bytes) + 1))
		return;
	uint32_t *end = scratch->stack.at + scratch->stack.count;
	for (uint64_t id; pm_take_repeated(field, &id);)
		if ((*end = pm_pprof_position(file, &file->location_ids, id)) != PM_NO_ID)
			end++;
	scratch->stack.count = (size_t)(end - scratch->stack.at);
}

// A sample with nothing in it is kept too, under its first event.
static void add_rows(const struct import *import, const struct scratch *scratch,
		     struct pm_tally *tally, struct pm_leaf leaf, struct pm_row_key row)
{
	PM_EACH(column, &import->columns) {
		uint64_t period = scratch->values.at[column->period];
		uint64_t count = column->count == SIZE_MAX ? 1 : scratch->values.at[column->count];
		row.event = column->event;
		if (count || period || column == import->columns.at)
			pm_tally_queue(tally,
				       (struct pm_queued_sample){ leaf, row, period, count });
	}
}

static void add_sample(struct import *import, struct scratch *scratch, struct pm_cursor c)
{
	struct pm_pprof_file *file = &import->file;
	struct pm_reading *reading = file->reading;
	struct pm_tally *tally = &reading->tallies[pm_worker()];
	struct pm_thread thread = { .comm = pm_empty, .pid = -1, .tid = -1, .cpu = -1 };
	struct pm_row_key row = { 0 };
	scratch->stack.count = scratch->values.count = scratch->labels.count = 0;
	PM_EACH_FIELD(field, &c) {
		uint64_t number;
		if (field.number == SAMPLE_LABEL)
			add_label(file, field.bytes, scratch, &thread, &row);
		if (field.number == SAMPLE_LOCATIONS)
			add_locations(file, scratch, &field);
		while (field.number == SAMPLE_VALUES && pm_take_repeated(&field, &number))
			pm_push(&scratch->values, number);
		c.overrun |= field.bytes.overrun;
	}
	if (c.overrun || scratch->values.count != file->messages[PPROF_SAMPLE_TYPE].count) {
		file->damaged = true;
		return;
	}
	pm_sort(&scratch->labels, by_key);
	thread.labels = pm_intern_bytes(&reading->profile->strings, scratch->labels.at,
					scratch->labels.count * sizeof(struct pm_label));
	if (!pm_ranges_pass(&reading->selection.cpus, (uint64_t)thread.cpu) ||
	    (row.thread = pm_reading_thread(reading, thread)) == PM_NO_ID)
		return;
	add_rows(import, scratch, tally, leaf_of(file, scratch, tally), row);
}

static void add_samples(void *context, size_t task)
{
	struct import *import = context;
	struct pm_pprof_file *file = &import->file;
	struct scratch *scratch = &import->scratches[pm_worker()];
	scratch->sites = scratch->sites ?: PM_NEW(uint32_t, file->messages[PPROF_LOCATION].count);
	size_t end = PM_MIN((task + 1) * SAMPLES_PER_TASK, file->messages[PPROF_SAMPLE].count);
	for (size_t i = task * SAMPLES_PER_TASK; i < end && !pm_starved; i++)
		add_sample(import, scratch, pm_pprof_message(file, PPROF_SAMPLE, i));
	pm_tally_flush(&file->reading->tallies[pm_worker()]);
}

static bool is_first_pprof(const struct pm_profile *profile)
{
	return !profile->drop_frames;
}

static void add_comment(struct pm_profile *profile, struct pm_summary *summary, const char *comment)
{
	bool is_summary = true;
	if (pm_starts_with(comment, PPROF_VERSION_COMMENT) && !summary->perf_version)
		summary->perf_version =
			pm_intern(&profile->strings, comment + strlen(PPROF_VERSION_COMMENT));
	else if (pm_starts_with(comment, PPROF_COMMAND_COMMENT) && !summary->command)
		summary->command =
			pm_intern(&profile->strings, comment + strlen(PPROF_COMMAND_COMMENT));
	else
		is_summary = false;
	if (is_first_pprof(profile) && (!is_summary || profile->is_verbatim))
		pm_push(&profile->comments, comment);
}

static struct pm_summary take_header(struct pm_pprof_file *file)
{
	struct pm_profile *profile = file->reading->profile;
	struct pm_summary summary = {
		.start_unix_ns = (int64_t)pm_number_field(&file->scalars, PPROF_TIME_NANOS),
		.duration_ns = pm_number_field(&file->scalars, PPROF_DURATION_NANOS)
	};
	PM_EACH(number, &file->comments)
		add_comment(profile, &summary, pm_pprof_string(file, *number));
	if (is_first_pprof(profile)) {
		struct type period =
			type_in(file, pm_message_field(&file->scalars, PPROF_PERIOD_TYPE));
		profile->period_type =
			pm_has_field(&file->scalars, PPROF_PERIOD_TYPE) ? period.name : NULL;
		profile->period_unit = period.unit;
		profile->period = (int64_t)pm_number_field(&file->scalars, PPROF_PERIOD);
		profile->drop_frames = scalar_string(file, PPROF_DROP_FRAMES);
		profile->keep_frames = scalar_string(file, PPROF_KEEP_FRAMES);
		profile->doc_url = scalar_string(file, PPROF_DOC_URL);
		profile->lacks_default_type = !*scalar_string(file, PPROF_DEFAULT_SAMPLE_TYPE);
	}
	return summary;
}

static struct pm_error *add_content(struct import *import)
{
	struct pm_pprof_file *file = &import->file;
	struct pm_summary summary = take_header(file);
	struct pm_error *err = pm_reading_end_turn(file->reading);
	if (err)
		return err;
	pm_pprof_load_locations(file);
	size_t count = file->damaged || pm_starved ? 0 : file->messages[PPROF_SAMPLE].count;
	pm_parallel(file->reading->pool, (count + SAMPLES_PER_TASK - 1) / SAMPLES_PER_TASK,
		    add_samples, import);
	pm_reading_describe(file->reading, summary);
	return NULL;
}

static void import_deinit(struct import *import)
{
	for (size_t i = 0; import->scratches && i < pm_pool_size(import->file.reading->pool); i++) {
		pm_free(import->scratches[i].sites);
		pm_free(import->scratches[i].stack.at);
		pm_free(import->scratches[i].values.at);
		pm_free(import->scratches[i].labels.at);
	}
	pm_free(import->scratches);
	pm_free(import->columns.at);
	pm_pprof_file_deinit(&import->file);
}

struct pm_error *pm_pprof_read(struct pm_reading *reading, struct pm_input *input)
{
	PM_CLEANUP(import_deinit)
	struct import import = {
		.file = { .reading = reading,
			  .as_it_is = reading->options.lossless && reading->input_count == 1 },
		.scratches = PM_NEW(struct scratch, pm_pool_size(reading->pool)),
	};
	struct pm_pprof_file *file = &import.file;
	struct pm_error *err = pm_reading_check_fields(reading, false, true)
				       ?: pm_input_load(input, MAX_SIZE, &file->content);
	if (err)
		return err;
	if (file->as_it_is)
		reading->profile->is_verbatim = true;
	pm_pprof_load_tables(file);
	size_t type_count = file->messages[PPROF_SAMPLE_TYPE].count;
	if (type_count > MAX_TYPES)
		return pm_error_new(PM_ERROR_UNSUPPORTED, "%s: has over %d sample types; split it",
				    input->name, MAX_TYPES);
	if (!file->damaged && !pm_starved && !(err = add_columns(&import)))
		err = add_content(&import);
	if (!err && (file->damaged || !type_count))
		return pm_error_damaged(input->name,
					"it is not a whole and consistent pprof profile");
	return err;
}

// A long run of one letter is a row of valid fields too.
static bool is_text(struct pm_cursor start)
{
	for (const uint8_t *at = start.at; at < start.end; at++)
		if (*at < ' ' && !isspace(*at))
			return false;
	return true;
}

// There is no magic number, so the fields that fit in start must be pprof's, with their types.
bool pm_is_pprof(struct pm_cursor start)
{
	if (is_text(start))
		return false;
	bool whole = pm_left(&start) < PM_PEEK_SIZE, names_a_type = false;
	size_t count = 0;
	PM_EACH_FIELD(field, &start) {
		bool is_message = field.number <= PPROF_STRING || field.number == PPROF_PERIOD_TYPE;
		if (field.number > PPROF_DOC_URL ||
		    (is_message != (field.type == PM_WIRE_BYTES) && field.number != PPROF_COMMENT))
			return false;
		struct pm_field inner;
		if (field.number == PPROF_SAMPLE_TYPE && pm_take_field(&field.bytes, &inner)) {
			if (inner.type != PM_WIRE_VARINT)
				return false;
			names_a_type |= inner.number == TYPE_NAME;
		}
		count++;
	}
	return names_a_type || (count > 2 && (!whole || !start.overrun || count > 8));
}
