#include "perfdata/worker.h"

#include "perfdata/dialect_stack.h"

static bool start(struct pm_worker *worker, const struct pm_shared *shared)
{
	struct pm_reading *reading = shared->reading;
	if (!worker->tally) {
		worker->tally = &reading->tallies[pm_worker()];
		worker->census = &reading->censuses[pm_worker()];
		pm_stack_builder_init(&worker->builder, &shared->history.spaces, &reading->binaries,
				      worker->tally);
		worker->builder.deferred = &shared->deferred;
		if (shared->stitcher)
			worker->builder.unwound.identities =
				pm_alloc_raw(PM_MAX_UNWOUND, sizeof(struct pm_frame_identity));
	}
	memcpy(worker->builder.arches, shared->arches, sizeof shared->arches);
	worker->context = (struct pm_context){ .since = UINT64_MAX }; // history has moved on
	return !pm_out_of_memory;
}

void pm_worker_deinit(struct pm_worker *worker)
{
	pm_stack_builder_deinit(&worker->builder);
}

static void change_thread(struct pm_worker *worker, const struct pm_shared *shared,
			  struct pm_thread thread, uint64_t moment)
{
	struct pm_strings *strings = &shared->reading->profile->strings;
	worker->last = thread;
	worker->context = pm_history_at(&shared->history, thread.pid, thread.tid, moment);
	// These are perf's names for the idle task and for a thread that it missed.
	thread.comm = worker->context.comm
			      ?: thread.tid ? pm_intern_format(strings, ":%d", thread.tid)
					    : pm_intern(strings, "swapper");
	worker->thread = pm_reading_thread(shared->reading, thread);
}

// One record, which may count for several events.
struct sample {
	const struct pm_record *record;
	struct pm_sample_record fields;
	uint64_t moment;
	bool has_stack;
	struct pm_leaf leaf;
	uint32_t cut_at; // the stitcher's frame, if the stack waits for it
};

static void find_stack(struct pm_worker *worker, const struct pm_shared *shared,
		       struct sample *sample)
{
	struct pm_stack_builder *builder = &worker->builder;
	const struct pm_sample_record *fields = &sample->fields;
	if (PM_UNLIKELY(shared->metadata.dialect.kind))
		pm_build_dialect_stack(
			builder,
			&(struct pm_dialect_sample){ &shared->metadata.dialect, &shared->history,
						     sample->record, fields, sample->moment },
			&worker->context);
	else
		pm_build_stack(builder, fields, &worker->context);
	sample->cut_at = 0;
	if (shared->stitcher && builder->unwound.count) {
		uint32_t outermost = pm_stitcher_learn(shared->stitcher, worker->tally, fields->tid,
						       &builder->unwound, !builder->stop);
		if (outermost && builder->stop == PM_STOP_DUMP_TOO_SHORT) {
			sample->cut_at = outermost;
			builder->stop = 0;
		}
	}
	sample->leaf = pm_intern_callers(builder);
	sample->has_stack = true;
}

static bool is_selected(struct pm_worker *worker, const struct pm_shared *shared,
			const struct sample *sample)
{
	const struct pm_sample_record *fields = &sample->fields;
	if (fields->time < shared->times.first || fields->time > shared->times.last ||
	    !pm_ranges_pass(&shared->reading->selection.cpus, fields->cpu))
		return false;
	int64_t cpu = fields->attr->sample_type & PERF_SAMPLE_CPU ? (int64_t)fields->cpu : -1;
	if (fields->tid != worker->last.tid || fields->pid != worker->last.pid ||
	    cpu != worker->last.cpu || sample->moment < worker->context.since ||
	    sample->moment > worker->context.last)
		change_thread(
			worker, shared,
			(struct pm_thread){ .pid = fields->pid, .tid = fields->tid, .cpu = cpu },
			sample->moment);
	return worker->thread != PM_NO_ID;
}

static void count(struct pm_worker *worker, const struct pm_shared *shared, struct sample *sample,
		  uint32_t event, uint64_t period)
{
	if (event == PM_NO_ID || !is_selected(worker, shared, sample))
		return;
	if (!sample->has_stack)
		find_stack(worker, shared, sample);
	struct pm_row_key row = { .thread = worker->thread,
				  .event = event,
				  .time = pm_reading_time(shared->reading, worker->census,
							  sample->fields.time) };
	if (sample->cut_at) {
		row.stack = pm_tally_stack(worker->tally, sample->leaf);
		pm_stitcher_hold(shared->stitcher, row, sample->cut_at, period);
	} else {
		pm_tally_queue(worker->tally,
			       (struct pm_queued_sample){ sample->leaf, row, period });
	}
}

static void add_sample(struct pm_worker *worker, const struct pm_shared *shared,
		       struct pm_batch *batch, struct sample *sample)
{
	struct pm_sample_record *fields = &sample->fields;
	sample->has_stack = false;
	if (!pm_attr_reads_counters(fields->attr)) {
		count(worker, shared, sample, fields->attr->event, fields->period);
		return;
	}
	for (struct pm_counter counter; pm_take_counter(fields, &counter);) {
		uint64_t previous = pm_totals_exchange(&batch->totals, fields, counter);
		const struct pm_attr *attr = pm_attr_with_id(&shared->metadata.attrs, counter.id);
		// A total that falls belongs to a new thread with an old tid.
		uint64_t growth = counter.total - (counter.total < previous ? 0 : previous);
		if (attr && growth)
			count(worker, shared, sample, attr->event, growth);
	}
}

struct pm_error *pm_worker_run(struct pm_worker *worker, const struct pm_shared *shared,
			       struct pm_batch *batch, const uint8_t *bytes, bool swap)
{
	if (!start(worker, shared))
		return pm_error_memory();
	struct pm_cursor records = pm_cursor(bytes, batch->size, swap);
	uint64_t position = batch->first_sample;
	for (struct pm_record record; pm_take_record(&records, &record);) {
		if (record.type != PERF_RECORD_SAMPLE)
			continue;
		struct sample sample;
		sample.record = &record;
		sample.moment = position++;
		const struct pm_attr *attr =
			pm_attr_of_sample(&shared->metadata.attrs, record.body);
		if (!attr)
			continue;
		if (!pm_sample_decode(attr, &record, &sample.fields))
			return pm_error_damaged(batch->name,
						"a sample is too short for its fields");
		if (shared->history.moments_are_times)
			sample.moment = sample.fields.time;
		add_sample(worker, shared, batch, &sample);
	}
	pm_tally_flush(worker->tally);
	return NULL;
}
