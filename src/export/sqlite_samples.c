// The samples, in the order of their inputs.
#include "base/sort.h"
#include "export/sqlite_chains.h"
#include "export/timeline.h"
#include "profile/selection.h"

struct used_fields {
	uint32_t key; // the id of a blob
};

struct samples {
	struct pm_sqlite_writer *writer;
	bool has_times;
	uint32_t *order;     // positions of rows
	const char **states; // by event
	struct pm_chains chains;
	PM_TABLE(struct used_fields) fields;
};

static void samples_deinit(struct samples *samples)
{
	pm_free(samples->order);
	pm_free(samples->states);
	pm_chains_deinit(&samples->chains);
	pm_table_deinit(&samples->fields);
}

// Rows without a serial go by time, before the others, as do all intervals.
static uint32_t *order_rows(const struct pm_profile *profile, size_t serials)
{
	const struct pm_row *rows = profile->rows.at;
	PM_AUTO_FREE uint32_t *order = pm_alloc_raw(profile->rows.count, sizeof *order);
	PM_AUTO_FREE uint32_t *starts = PM_NEW(uint32_t, serials + 1);
	PM_AUTO_FREE PM_VECTOR(struct pm_keyed) by_time = { 0 };
	if (!order || !starts)
		return NULL;
	bool has_serials = !profile->is_wall;
	for (size_t i = 0; i < profile->rows.count; i++)
		if (has_serials && rows[i].key.serial)
			starts[rows[i].key.serial + 1]++;
		else
			pm_push(&by_time, (struct pm_keyed){ rows[i].key.time, i });
	pm_sort_keyed(by_time.at, by_time.count);
	for (size_t i = 0; i < by_time.count; i++)
		order[starts[0]++] = (uint32_t)by_time.at[i].value;
	for (size_t serial = 1; serial < serials; serial++)
		starts[serial] += starts[serial - 1];
	for (uint32_t i = 0; has_serials && i < profile->rows.count; i++)
		if (rows[i].key.serial)
			order[starts[rows[i].key.serial]++] = i;
	return pm_starved ? NULL : PM_TAKE(order);
}

// Returns their id, or 0 for none, and writes them if they are new.
static uint32_t put_fields(struct samples *samples, uint32_t blob)
{
	size_t known = samples->fields.count;
	uint32_t id = blob ? pm_table_id(&samples->fields, blob) + 1 : 0;
	if (id > known)
		PM_PUT_ROW(samples->writer, PM_FIELDS_TABLE, pm_integer(id),
			   pm_string(pm_string_with_id(&samples->writer->ledger->blobs, blob)));
	return id;
}

static bool is_event(const struct pm_event *event, const char *name)
{
	return strcmp(event->name, name) == 0 || pm_event_is_variant(event->name, name);
}

// As trace_streamer has them.
static const char *state_of_event(const struct pm_event *event)
{
	return is_event(event, "sched:sched_waking")   ? "Running"
	       : is_event(event, "sched:sched_switch") ? "Suspend"
						       : "-";
}

static uint64_t trace_time_of(const struct pm_sqlite_writer *writer, const struct pm_row *row)
{
	uint32_t clock = pm_sqlite_entry(writer, row).clock;
	return row->key.time + (clock ? writer->ledger->clocks.at[clock - 1].to_trace : 0);
}

struct pm_range pm_sqlite_trace_range(const struct pm_sqlite_writer *writer)
{
	const struct pm_profile *profile = writer->profile;
	struct pm_range range = { UINT64_MAX, 0 };
	if (!pm_has_times(profile))
		return range;
	PM_EACH(row, &profile->rows) {
		uint64_t time = trace_time_of(writer, row);
		range.first = PM_MIN(range.first, time);
		range.last = PM_MAX(range.last, time + (profile->is_wall ? row->period : 0));
	}
	return range;
}

static void put_sample(struct samples *samples, size_t id, const struct pm_row *row)
{
	struct pm_sqlite_writer *writer = samples->writer;
	const struct pm_profile *profile = writer->profile;
	const struct pm_thread *thread = &profile->threads.at[row->key.thread];
	const struct pm_ledger_entry entry = pm_sqlite_entry(writer, row);
	uint32_t chain = pm_chains_put(&samples->chains, row),
		 fields = put_fields(samples, entry.fields);
	PM_PUT_ROW(writer, PM_SAMPLE_TABLE, pm_integer(id),
		   pm_integer_if(samples->has_times, row->key.time),
		   pm_integer_if(samples->has_times, trace_time_of(writer, row)),
		   pm_unless_unknown(thread->tid), pm_unless_unknown(thread->cpu),
		   pm_integer(row->key.event), pm_integer(row->period), pm_integer(row->count),
		   pm_string(profile->is_wall ? pm_chains_state(&samples->chains, row->key.stack)
					      : samples->states[row->key.event]),
		   pm_integer(chain ?: UINT64_MAX),
		   pm_integer_if(chain, samples->chains.stacks[row->key.stack].location),
		   pm_integer(row->key.thread), pm_integer(row->key.stack),
		   pm_integer(row->key.inferred), pm_integer_if(entry.clock, entry.clock),
		   pm_integer_if(fields, fields));
}

static void fetch_ahead(const struct samples *samples, size_t id)
{
	const struct pm_profile *profile = samples->writer->profile;
	const size_t stride = PM_ROWS_AHEAD / 2, farthest = id + (PM_CHAIN_STEPS + 1) * stride;
	if (farthest >= profile->rows.count)
		return;
	const struct pm_row *row = &profile->rows.at[samples->order[farthest]];
	__builtin_prefetch(&row->key);
	__builtin_prefetch(&row->period);
	for (unsigned step = 0; step < PM_CHAIN_STEPS; step++)
		pm_chains_prefetch(
			&samples->chains,
			&profile->rows.at[samples->order[farthest - (step + 1) * stride]], step);
}

void pm_sqlite_put_samples(struct pm_sqlite_writer *writer)
{
	const struct pm_profile *profile = writer->profile;
	struct pm_btree *const *tables = writer->tables;
	if (!tables[PM_SAMPLE_TABLE] && !tables[PM_CALLCHAIN_TABLE] && !tables[PM_FRAME_TABLE] &&
	    !tables[PM_FIELDS_TABLE])
		return;
	PM_CLEANUP(samples_deinit)
	struct samples samples = {
		.writer = writer,
		.has_times = pm_has_times(profile),
		.order = order_rows(profile, writer->ledger->entries.count),
		.states = PM_NEW(const char *, profile->events.count),
		.chains.writer = writer,
	};
	if (!samples.order || !samples.states || !pm_chains_init(&samples.chains))
		return;
	for (size_t i = 0; i < profile->events.count; i++)
		samples.states[i] = state_of_event(&profile->events.at[i]);
	for (size_t id = 0; id < profile->rows.count && !pm_starved; id++) {
		fetch_ahead(&samples, id);
		put_sample(&samples, id, &profile->rows.at[samples.order[id]]);
	}
}
