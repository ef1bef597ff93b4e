// Writes a SQLite database: the file, and the tables that describe the recording.
#include "export/sqlite.h"

#include "export/formats.h"
#include "sql/database.h"

#include <errno.h>

#define COPY_SIZE (256 * PM_KIB)

static void put_recording(struct pm_sqlite_writer *writer)
{
	const struct pm_profile *profile = writer->profile;
	const struct pm_summary *summary = &profile->summary;
	const struct pm_range trace = pm_sqlite_trace_range(writer);
	bool timed = trace.first <= trace.last;
	PM_PUT_ROW(writer, PM_RECORDING_TABLE, pm_integer(0), pm_integer(PM_SCHEMA_VERSION),
		   pm_string("perfmill " PM_VERSION), pm_string(summary->format),
		   pm_unless_empty(summary->layout), pm_unless_empty(summary->hostname),
		   pm_unless_empty(summary->kernel_release), pm_unless_empty(summary->arch),
		   pm_unless_empty(summary->cpu), pm_unless_empty(summary->perf_version),
		   pm_unless_empty(summary->command), pm_unless_empty(writer->ledger->workload),
		   pm_integer_if(summary->start_unix_ns, summary->start_unix_ns),
		   pm_integer_if(summary->last_sample_ns, summary->first_sample_ns),
		   pm_integer_if(summary->last_sample_ns, summary->last_sample_ns),
		   pm_integer(summary->duration_ns), pm_integer_if(timed, trace.first),
		   pm_integer_if(timed, trace.last), pm_integer(summary->lost),
		   pm_integer(summary->throttled), pm_string(pm_symbols_words[profile->symbols]),
		   pm_integer(profile->default_event), pm_integer(profile->is_wall),
		   pm_integer(profile->from_other_recorder), pm_string(profile->period_type),
		   pm_unless_empty(profile->period_unit), pm_integer(profile->period),
		   pm_unless_empty(profile->doc_url), pm_integer(profile->lacks_default_type));
}

static void put_notes(struct pm_sqlite_writer *writer)
{
	size_t id = 0;
	PM_EACH(warning, &writer->profile->warnings)
		PM_PUT_ROW(writer, PM_NOTE_TABLE, pm_integer(id++), pm_integer(true),
			   pm_string(warning->key));
	PM_EACH(comment, &writer->profile->comments)
		PM_PUT_ROW(writer, PM_NOTE_TABLE, pm_integer(id++), pm_integer(false),
			   pm_string(*comment));
}

static void put_events(struct pm_sqlite_writer *writer)
{
	size_t id = 0;
	PM_EACH(event, &writer->profile->events) {
		PM_PUT_ROW(writer, PM_EVENT_TABLE, pm_integer(id), pm_string(event->name),
			   pm_string(event->unit), pm_integer_if(event->interval, event->interval),
			   pm_string(pm_call_graph_words[event->call_graph]),
			   pm_integer(event->stack_dump_size), pm_unless_empty(event->pprof_type),
			   pm_unless_empty(event->pprof_count_type));
		PM_PUT_ROW(writer, PM_REPORT_TABLE, pm_integer(id), pm_string("config_name"),
			   pm_string(event->name));
		id++;
	}
	if (*writer->ledger->workload)
		PM_PUT_ROW(writer, PM_REPORT_TABLE, pm_integer(id++), pm_string("workload_cmd"),
			   pm_string(writer->ledger->workload));
	PM_PUT_ROW(writer, PM_REPORT_TABLE, pm_integer(id), pm_string("cmdline"),
		   pm_string(writer->profile->summary.command));
}

static void put_threads(struct pm_sqlite_writer *writer)
{
	for (size_t id = 0; id < writer->profile->threads.count; id++) {
		const struct pm_thread *thread = &writer->profile->threads.at[id];
		PM_PUT_ROW(writer, PM_THREAD_TABLE, pm_integer(id), pm_unless_empty(thread->comm),
			   pm_unless_unknown(thread->pid), pm_unless_unknown(thread->tid),
			   pm_unless_unknown(thread->cpu));
		size_t count;
		const struct pm_label *labels = pm_labels_of(thread, &count);
		for (size_t i = 0; i < count; i++)
			PM_PUT_ROW(writer, PM_LABEL_TABLE, pm_integer(id), pm_integer(i),
				   pm_string(labels[i].key), pm_unless_empty(labels[i].text),
				   pm_integer_if(!*labels[i].text || labels[i].number,
						 labels[i].number),
				   pm_unless_empty(labels[i].unit));
	}
}

struct sampled_process {
	int32_t key;
};

// The threads that the recording names, and then those that it only has samples of, such as ones
// that keep their parent's name.
static void put_listed_threads(struct pm_sqlite_writer *writer)
{
	const struct pm_profile *profile = writer->profile;
	const struct pm_ledger *ledger = writer->ledger;
	PM_TABLE(struct sampled_process) sampled = { 0 };
	PM_TABLE(struct pm_listed_thread) listed = { 0 };
	PM_EACH(thread, &profile->threads)
		pm_table_id(&sampled, thread->pid);
	PM_EACH(thread, &ledger->threads) {
		struct pm_listed_thread *entry =
			!ledger->is_narrowed || pm_table_find(&sampled, thread->key.pid)
				? pm_table_get(&listed, thread->key)
				: NULL;
		if (entry)
			entry->name = thread->name;
	}
	PM_EACH(thread, &profile->threads) {
		struct pm_listed_thread *entry =
			thread->tid != -1 && !ledger->lists_all
				? pm_table_get(&listed,
					       (struct pm_task_id){ thread->pid, thread->tid })
				: NULL;
		if (entry && !entry->name)
			entry->name = thread->comm;
	}
	PM_EACH(thread, &listed)
		PM_PUT_ROW(writer, PM_LISTED_THREAD_TABLE, pm_integer(thread - listed.at),
			   pm_integer(thread->key.tid), pm_unless_unknown(thread->key.pid),
			   pm_string(thread->name));
	pm_table_deinit(&sampled);
	pm_table_deinit(&listed);
}

static void put_clocks(struct pm_sqlite_writer *writer)
{
	PM_EACH(clock, &writer->ledger->clocks)
		PM_PUT_ROW(writer, PM_CLOCK_TABLE,
			   pm_integer(clock - writer->ledger->clocks.at + 1),
			   pm_integer(clock->to_trace),
			   pm_integer_if(clock->knows_unix, clock->to_unix));
}

struct cost {
	struct cost_key {
		const char *name, *object;
	} key;
	int64_t self[2], total[2]; // by enum pm_weight
};

static void put_costs(struct pm_sqlite_writer *writer, size_t event, size_t *id)
{
	PM_TABLE(struct cost) costs = { 0 };
	for (enum pm_weight weight = 0; weight <= PM_WEIGHT_SAMPLES && !pm_starved; weight++) {
		const struct pm_top_options options = {
			.size = sizeof options,
			.weight = weight,
			.event = &writer->profile->events.at[event]
		};
		struct pm_top *top;
		pm_error_destroy(pm_top_create(writer->profile, &options, &top));
		for (size_t i = 0; pm_allocated(top) && i < top->row_count; i++) {
			const struct pm_top_row *row = pm_top_row(top, i);
			struct cost *cost =
				pm_table_get(&costs, (struct cost_key){ row->name, row->object });
			if (cost) {
				cost->self[weight] = row->self;
				cost->total[weight] = row->total;
			}
		}
		pm_top_destroy(top);
	}
	PM_EACH(cost, &costs)
		PM_PUT_ROW(writer, PM_COST_TABLE, pm_integer((*id)++), pm_integer(event),
			   pm_string(cost->key.name), pm_unless_empty(cost->key.object),
			   pm_integer(cost->self[PM_WEIGHT_PERIOD]),
			   pm_integer(cost->total[PM_WEIGHT_PERIOD]),
			   pm_integer(cost->self[PM_WEIGHT_SAMPLES]),
			   pm_integer(cost->total[PM_WEIGHT_SAMPLES]));
	pm_table_deinit(&costs);
}

static void put_tables(struct pm_sqlite_writer *writer)
{
	const struct pm_profile *profile = writer->profile;
	if (writer->tables[PM_RECORDING_TABLE])
		put_recording(writer);
	put_notes(writer);
	put_events(writer);
	put_threads(writer);
	put_listed_threads(writer);
	put_clocks(writer);
	for (size_t event = 0, id = 0;
	     writer->tables[PM_COST_TABLE] && event < profile->events.count; event++)
		if (profile->events.at[event].samples || profile->events.at[event].period)
			put_costs(writer, event, &id);
	for (size_t id = 1; writer->tables[PM_STACK_TABLE] && id < profile->stacks.count; id++)
		PM_PUT_ROW(
			writer, PM_STACK_TABLE, pm_integer(id),
			pm_integer_if(profile->stacks.at[id].parent, profile->stacks.at[id].parent),
			pm_integer(profile->stacks.at[id].location));
	pm_sqlite_put_code(writer);
	pm_sqlite_put_samples(writer);
}

int pm_sqlite_write(const struct pm_profile *profile, uint32_t tables, int fd)
{
	uint32_t roots[PM_TABLE_COUNT];
	sqlite3_int64 size = 0;
	PM_AUTO_DATABASE empty = pm_database_create(roots);
	uint8_t *start = empty ? pm_allocated(sqlite3_serialize(empty, "main", &size, 0)) : NULL;
	if (!start)
		return 0;
	struct pm_pages pages = { .fd = fd, .start = start, .start_size = (size_t)size };
	const struct pm_ledger no_ledger = { .workload = pm_empty };
	struct pm_sqlite_writer writer = { .profile = profile,
					   .ledger = profile->ledger ?: &no_ledger };
	for (enum pm_table_id table = 0; table < PM_TABLE_COUNT; table++) {
		struct pm_btree *tree = writer.tables[table] =
			tables >> table & 1 ? PM_NEW(struct pm_btree, 1) : NULL;
		if (!tree) {
			// Reading it is then an error, where no rows would be a wrong answer.
			memset(start + (size_t)(roots[table] - 1) * PM_PAGE_SIZE, 0, PM_PAGE_SIZE);
			continue;
		}
		tree->pages = &pages;
		tree->root = roots[table];
		tree->is_keyed = pm_ends_with(pm_tables[table].sql, "WITHOUT ROWID");
	}
	if (!pm_starved)
		put_tables(&writer);
	for (enum pm_table_id table = 0; table < PM_TABLE_COUNT; table++) {
		if (writer.tables[table])
			pm_btree_finish(writer.tables[table]);
		free(writer.tables[table]);
	}
	int failure = pm_pages_finish(&pages);
	sqlite3_free(start);
	return failure;
}

// The first pages are the last to be known, so a stream gets a copy of a finished file.
static void write_stream(const struct pm_profile *profile, struct pm_output *output)
{
	PM_AUTO_CLOSE int fd = pm_open_scratch();
	PM_AUTO_FREE uint8_t *bytes = pm_alloc_raw(COPY_SIZE, 1);
	output->failure = fd < 0 ? errno : bytes ? pm_sqlite_write(profile, PM_ALL_TABLES, fd) : 0;
	if (output->failure)
		output->name = pm_scratch_folder();
	for (uint64_t offset = 0; !output->failure && !pm_starved; offset += COPY_SIZE) {
		ssize_t got = pm_read_fully(fd, bytes, COPY_SIZE, offset);
		output->failure = got < 0 ? errno : 0;
		if (got <= 0)
			return;
		pm_output_write(output, bytes, (size_t)got);
	}
}

void pm_export_sqlite(const struct pm_profile *profile, const struct pm_write_options *options,
		      struct pm_output *output)
{
	(void)options;
	if (output->target)
		output->failure = pm_sqlite_write(profile, PM_ALL_TABLES, output->fd);
	else
		write_stream(profile, output);
}
