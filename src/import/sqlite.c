// Reads a database that perfmill wrote: its description, events, threads and samples.
#include "import/sqlite.h"

#include "base/sort.h"
#include "import/formats.h"

#define NOT_MET (PM_NO_ID - 1)

struct thread {
	struct pm_thread stored;
	uint32_t id; // in the tally, PM_NO_ID if not selected, or NOT_MET
};

struct labels {
	struct pm_label *at;
	size_t count, capacity;
};

struct import {
	struct pm_sqlite_reader reader;
	struct pm_summary summary;
	bool has_times, has_cpus;
	uint64_t default_event;
	PM_VECTOR(uint32_t) events; // in the profile, or PM_NO_ID
	PM_VECTOR(struct thread) threads;
};

static void import_deinit(struct import *import)
{
	pm_free(import->events.at);
	pm_free(import->threads.at);
	struct pm_sqlite_reader *reader = &import->reader;
	pm_database_drop(&reader->database);
	pm_free(reader->locations.at);
	pm_free(reader->stacks.at);
	pm_free(reader->clocks.at);
	pm_free(reader->fields.at);
	pm_free(reader->chains.at);
}

static void read_pprof_details(struct pm_sqlite_reader *reader)
{
	struct pm_profile *profile = reader->reading->profile;
	PM_EACH_ROW(row, reader,
		    "SELECT pprof_period_type, pprof_period_unit, pprof_period, "
		    "pprof_doc_url, pprof_lacks_default_type FROM pm_recording") {
		profile->period_type = pm_column_is_null(&row, 0) ? NULL : pm_column_text(&row, 0);
		profile->period_unit = pm_column_text(&row, 1);
		profile->period = (int64_t)pm_column(&row, 2);
		profile->doc_url = pm_column_text(&row, 3);
		profile->lacks_default_type = pm_column(&row, 4);
	}
	PM_EACH_ROW(row, reader, "SELECT note FROM pm_note WHERE NOT is_warning ORDER BY id")
		pm_push(&profile->comments, pm_column_text(&row, 0));
}

static void read_description(struct import *import)
{
	struct pm_sqlite_reader *reader = &import->reader;
	struct pm_reading *reading = reader->reading;
	struct pm_profile *profile = reading->profile;
	PM_EACH_ROW(row, reader,
		    "SELECT hostname, kernel_release, arch, cpu, perf_version, "
		    "command, start_unix_ns, first_sample_ns, last_sample_ns, "
		    "duration_ns, lost, throttled, start_ts, default_event_id, "
		    "from_other_recorder, symbols, workload FROM pm_recording") {
		import->summary = (struct pm_summary){
			.hostname = pm_column_text(&row, 0),
			.kernel_release = pm_column_text(&row, 1),
			.arch = pm_column_text(&row, 2),
			.cpu = pm_column_text(&row, 3),
			.perf_version = pm_column_text(&row, 4),
			.command = pm_column_text(&row, 5),
			.start_unix_ns = (int64_t)pm_column(&row, 6),
			.first_sample_ns = pm_column(&row, 7),
			.last_sample_ns = PM_MAX(pm_column(&row, 7), pm_column(&row, 8)),
			.duration_ns = pm_column(&row, 9),
			.lost = pm_column(&row, 10),
			.throttled = pm_column(&row, 11),
		};
		reading->source->hostname = import->summary.hostname;
		import->has_times = !pm_column_is_null(&row, 12);
		import->default_event = pm_column(&row, 13);
		profile->from_other_recorder |= pm_column(&row, 14) != 0;
		enum pm_symbols symbols = pm_column_word(&row, 15, pm_symbols_words);
		if (reading->input_count == 1 && !pm_options_name_places(&reading->options))
			profile->symbols = symbols;
		if (profile->ledger && !*profile->ledger->workload)
			profile->ledger->workload = pm_column_text(&row, 16);
	}
	PM_EACH_ROW(row, reader, "SELECT note FROM pm_note WHERE is_warning ORDER BY id")
		pm_profile_warn(profile, "%s", pm_column_text(&row, 0));
	if (!reading->input_number)
		read_pprof_details(reader);
}

static bool has_event(struct pm_sqlite_reader *reader, const char *name)
{
	PM_EACH_ROW(row, reader, "SELECT name FROM pm_event")
		if (strcmp(pm_column_text(&row, 0), name) == 0)
			return true;
	return false;
}

static void read_events(struct import *import)
{
	struct pm_sqlite_reader *reader = &import->reader;
	struct pm_reading *reading = reader->reading;
	const char *wanted = reading->selection.event;
	bool is_exact = wanted && has_event(reader, wanted);
	PM_EACH_ROW(row, reader,
		    "SELECT id, name, unit, fixed_period, call_graph, "
		    "stack_dump_size, pprof_type, pprof_count_type FROM "
		    "pm_event ORDER BY id") {
		struct pm_event event = {
			.name = pm_column_text(&row, 1),
			.unit = pm_column_text(&row, 2),
			.interval = (int64_t)pm_column(&row, 3),
			.call_graph = pm_column_word(&row, 4, pm_call_graph_words),
			.stack_dump_size = (uint32_t)pm_column(&row, 5),
			.pprof_type = pm_column_text(&row, 6),
			.pprof_count_type = pm_column_text(&row, 7),
		};
		uint32_t id = PM_NO_ID;
		if (wanted && strcmp(wanted, event.name) != 0 &&
		    strcmp(wanted, event.pprof_type) != 0 &&
		    (is_exact || !pm_event_is_variant(event.name, wanted))) {
			pm_reading_skip_event(reading, event.name);
		} else if (!reader->error) {
			event.name = pm_event_is_unknown(&event) && !*event.pprof_type ? NULL
										       : event.name;
			reader->error = pm_reading_add_event(reading, event, &id);
		}
		if (!reading->inherited_events && import->events.count == import->default_event &&
		    id < reading->profile->events.count)
			reading->profile->default_event = id;
		PM_KEEP(&row, &import->events, id);
	}
	if (!reader->error && (!import->events.count || !import->summary.command))
		reader->error = pm_error_damaged(reader->input->name, "it describes no recording");
}

// As with their first input, labels are kept only for those who show them.
static bool keeps_label(const struct pm_reading *reading, const char *key)
{
	const struct pm_read_options *options = &reading->options;
	if (reading->profile->is_wall && pm_starts_with(key, "woken_by"))
		return strcmp(key, "woken_by") == 0 || options->timeline || options->keep_threads;
	return options->lossless || options->details;
}

static int by_key(const void *left, const void *right)
{
	return strcmp(((const struct pm_label *)left)->key, ((const struct pm_label *)right)->key);
}

// Adds those that the options ask for, unless it has them.
static const char *complete_labels(struct pm_reading *reading, struct pm_thread thread,
				   struct labels *labels)
{
	size_t count, stored = labels->count;
	thread.labels = reading->labeller.wanted ? pm_make_labels(&reading->labeller, &thread,
								  &(struct pm_sample_facts){ 0 })
						 : pm_empty;
	for (const struct pm_label *label = pm_labels_of(&thread, &count); count--; label++)
		if (!stored || !bsearch(label, labels->at, stored, sizeof *label, by_key))
			pm_push(labels, *label);
	if (labels->count > stored)
		pm_sort(labels, by_key);
	return pm_intern_bytes(&reading->profile->strings, labels->at,
			       labels->count * sizeof *labels->at);
}

static void read_threads(struct import *import)
{
	struct pm_sqlite_reader *reader = &import->reader;
	// The description is then that of only one of its recordings.
	PM_EACH_ROW(row, reader, "SELECT 1 FROM pm_label WHERE name = 'recording' LIMIT 1")
		reader->reading->source->hostname = pm_empty;
	PM_AUTO_FREE struct labels labels = { 0 };
	PM_CLEANUP(pm_sqlite_end)
	struct pm_sqlite_row label =
		pm_sqlite_start(reader, "SELECT thread_id, name, text, unit, number FROM pm_label "
					"ORDER BY thread_id, serial_id");
	bool has_label = pm_sqlite_step(&label);
	PM_EACH_ROW(row, reader, "SELECT id, comm, pid, tid, cpu FROM pm_thread ORDER BY id") {
		struct pm_thread thread = { .comm = pm_column_text(&row, 1),
					    .pid = (int32_t)pm_column_or_unknown(&row, 2),
					    .tid = (int32_t)pm_column_or_unknown(&row, 3),
					    .cpu = pm_column_or_unknown(&row, 4) };
		import->has_cpus |= thread.cpu != -1;
		for (labels.count = 0; has_label && pm_column(&label, 0) == pm_column(&row, 0);
		     has_label = pm_sqlite_step(&label))
			if (keeps_label(reader->reading, pm_column_text(&label, 1)))
				pm_push(&labels,
					(struct pm_label){ pm_column_text(&label, 1),
							   pm_column_text(&label, 2),
							   pm_column_text(&label, 3),
							   (int64_t)pm_column(&label, 4) });
		thread.labels = complete_labels(reader->reading, thread, &labels);
		PM_KEEP(&row, &import->threads, (struct thread){ thread, NOT_MET });
	}
}

enum sample_column {
	STACK,
	THREAD,
	EVENT,
	TIME,
	PERIOD,
	SAMPLES,
	STITCHED,
	CHAIN,
	FIELDS,
	CLOCK
};

#define SAMPLE_COLUMNS "stack_id, thread_id, event_id, time, period, samples, stitched"

// Returns the sample's serial.
static uint32_t enter_sample(struct pm_sqlite_reader *reader, const struct pm_sqlite_row *row)
{
	struct pm_ledger *ledger = reader->reading->profile->ledger;
	const uint32_t *chain = (int64_t)pm_column(row, CHAIN) == -1
					? reader->chains.at
					: PM_REFERRED(row, CHAIN, &reader->chains);
	const uint32_t *fields = PM_REFERRED(row, FIELDS, &reader->fields),
		       *clock = PM_REFERRED(row, CLOCK, &reader->clocks);
	size_t serial = ledger->entries.count;
	if (!chain || !fields || !clock ||
	    (reader->error =
		     reader->error ?: pm_ledger_extend(ledger, reader->input->name, serial, 1)))
		return 0;
	ledger->entries.at[serial] = (struct pm_ledger_entry){ *chain, *fields, *clock };
	return (uint32_t)serial;
}

// A wall-clock interval is cut to the selected times.
static bool select_time(const struct import *import, struct pm_range selected,
			struct pm_row *sample)
{
	uint64_t start = sample->key.time, end = start + PM_MIN(sample->period, UINT64_MAX - start);
	if (!import->reader.reading->profile->is_wall)
		return selected.first <= start && start <= selected.last;
	sample->key.time = PM_MAX(start, selected.first);
	sample->period = PM_MIN(end, selected.last) - sample->key.time;
	return sample->key.time < PM_MIN(end, selected.last);
}

static void read_sample(struct import *import, const struct pm_sqlite_row *row,
			struct pm_range selected)
{
	struct pm_sqlite_reader *reader = &import->reader;
	struct pm_reading *reading = reader->reading;
	const uint32_t *stack = PM_REFERRED(row, STACK, &reader->stacks),
		       *event = PM_REFERRED(row, EVENT, &import->events);
	struct thread *thread = PM_REFERRED(row, THREAD, &import->threads);
	if (!stack || !event || !thread || !pm_sqlite_expect(row, *stack) || *event == PM_NO_ID)
		return;
	struct pm_row sample = { .key = { .stack = *stack,
					  .event = (uint16_t)*event,
					  .inferred = (uint16_t)pm_column(row, STITCHED),
					  .time = pm_column(row, TIME) },
				 .count = pm_column(row, SAMPLES),
				 .period = pm_column(row, PERIOD) };
	if ((import->has_times && !select_time(import, selected, &sample)) ||
	    !pm_ranges_pass(&reading->selection.cpus, (uint64_t)thread->stored.cpu))
		return;
	if (thread->id == NOT_MET)
		thread->id = pm_reading_thread(reading, thread->stored);
	if ((sample.key.thread = thread->id) == PM_NO_ID)
		return;
	struct pm_census *census = &reading->censuses[pm_worker()];
	if (import->has_times && reading->profile->is_wall)
		pm_reading_time(
			reading, census,
			PM_MIN(sample.key.time + sample.period, import->summary.last_sample_ns));
	sample.key.time = import->has_times ? pm_reading_time(reading, census, sample.key.time) : 0;
	sample.key.serial = reading->profile->ledger ? enter_sample(reader, row) : 0;
	pm_tally_add(&reading->tallies[pm_worker()], sample.key, sample.count, sample.period);
}

static void read_samples(struct import *import)
{
	struct pm_sqlite_reader *reader = &import->reader;
	struct pm_reading *reading = reader->reading;
	struct pm_summary *summary = &import->summary;
	struct pm_range selected = pm_selected_times(
		&reading->selection,
		(struct pm_range){ summary->first_sample_ns, summary->last_sample_ns });
	PM_EACH_ROW(row, reader,
		    reading->profile->ledger
			    ? "SELECT " SAMPLE_COLUMNS
			      ", callchain_id, fields_id, clock_id FROM pm_sample ORDER BY id"
			    : "SELECT " SAMPLE_COLUMNS " FROM pm_sample ORDER BY id")
		read_sample(import, &row, selected);
	// The start and the duration are those of the selected samples.
	if (summary->last_sample_ns &&
	    (pm_options_narrow(&reading->options) || reading->selection.event)) {
		if (summary->start_unix_ns)
			reading->source->clock_offset_ns =
				(int64_t)((uint64_t)summary->start_unix_ns -
					  summary->first_sample_ns);
		summary->start_unix_ns = 0;
		summary->duration_ns = 0;
	}
}

struct pm_error *pm_sqlite_read(struct pm_reading *reading, struct pm_input *input)
{
	PM_CLEANUP(import_deinit)
	struct import import = { .reader = { .reading = reading, .input = input } };
	struct pm_sqlite_reader *reader = &import.reader;
	struct pm_error *err = input->seekable ? NULL : pm_input_spool(input);
	if (err || (err = pm_database_open(input->name, input->fd, &reader->database)))
		return err;
	read_description(&import);
	read_events(&import);
	read_threads(&import);
	if (!reader->error && import.threads.count) // without samples, none lacks a field
		reader->error = pm_reading_check_fields(reading, import.has_times, import.has_cpus);
	pm_sqlite_read_code(reader);
	if (reading->profile->ledger)
		pm_sqlite_read_ledger(reader);
	read_samples(&import);
	pm_reading_describe(reading, import.summary);
	return reader->error;
}
