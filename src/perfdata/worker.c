#include "perfdata/worker.h"

static bool start(struct pm_worker *worker, const struct pm_shared *shared)
{
	struct pm_reading *reading = shared->reading;
	if (!worker->tally) {
		worker->tally = &reading->tallies[pm_worker()];
		worker->first_time = UINT64_MAX;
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
	pm_table_deinit(&worker->threads);
}

static void change_thread(struct pm_worker *worker, const struct pm_shared *shared,
			  struct pm_thread_id id, uint64_t moment)
{
	const struct pm_reading *reading = shared->reading;
	const struct pm_selection *selection = &reading->selection;
	struct pm_strings *strings = &reading->profile->strings;
	worker->id = id;
	worker->context = pm_history_at(&shared->history, id.pid, id.tid, moment);
	// These are perf's names for the idle task and for a thread that it missed.
	const char *comm = worker->context.comm
				   ?: id.tid ? pm_intern_format(strings, ":%d", id.tid)
					     : pm_intern(strings, "swapper");
	worker->thread = PM_NO_ID;
	if (!pm_ranges_pass(&selection->pids, (uint32_t)id.pid) ||
	    !pm_ranges_pass(&selection->tids, (uint32_t)id.tid) ||
	    !pm_selects_comm(selection, comm))
		return;
	pm_table_id(&worker->threads, id);
	worker->thread =
		pm_tally_thread(worker->tally, reading->options.keep_threads
						       ? (struct pm_thread){ comm, id.pid, id.tid }
						       : (struct pm_thread){ comm, -1, -1 });
}

struct sampled_stack {
	uint32_t node;
	uint32_t cut_at; // the stitcher's frame, if the stack waits for it
};

static struct sampled_stack find_stack(struct pm_worker *worker, const struct pm_shared *shared,
				       const struct pm_sample_record *sample)
{
	struct pm_stack_builder *builder = &worker->builder;
	struct sampled_stack stack = { 0 };
	worker->first_time = PM_MIN(worker->first_time, sample->time);
	worker->last_time = PM_MAX(worker->last_time, sample->time);
	pm_build_stack(builder, sample, &worker->context);
	if (shared->stitcher && builder->unwound.count) {
		uint32_t outermost = pm_stitcher_learn(shared->stitcher, worker->tally, sample->tid,
						       &builder->unwound, !builder->stop);
		if (outermost && builder->stop == PM_STOP_DUMP_TOO_SHORT) {
			stack.cut_at = outermost;
			builder->stop = 0;
		}
	}
	stack.node = pm_intern_stack(builder);
	return stack;
}

// The first of a sample's events to count has the stack built, and the others share it.
static void count(struct pm_worker *worker, const struct pm_shared *shared,
		  const struct pm_sample_record *sample, uint64_t moment,
		  const struct pm_attr *attr, uint64_t period, struct sampled_stack *stack)
{
	if (attr->event == PM_NO_ID || sample->time < shared->times.first ||
	    sample->time > shared->times.last ||
	    !pm_ranges_pass(&shared->reading->selection.cpus, sample->cpu))
		return;
	if (sample->tid != worker->id.tid || sample->pid != worker->id.pid ||
	    moment < worker->context.since || moment > worker->context.last)
		change_thread(worker, shared, (struct pm_thread_id){ sample->pid, sample->tid },
			      moment);
	if (worker->thread == PM_NO_ID)
		return;
	if (!stack->node)
		*stack = find_stack(worker, shared, sample);
	struct pm_row_key row = { stack->node, worker->thread, attr->event, 0 };
	if (stack->cut_at)
		pm_stitcher_hold(shared->stitcher, row, stack->cut_at, period);
	else
		pm_tally_add(worker->tally, row, 1, period);
}

static void add_sample(struct pm_worker *worker, const struct pm_shared *shared,
		       struct pm_batch *batch, struct pm_sample_record *sample, uint64_t moment)
{
	struct sampled_stack stack = { 0 };
	if (!pm_attr_reads_counters(sample->attr)) {
		count(worker, shared, sample, moment, sample->attr, sample->period, &stack);
		return;
	}
	for (struct pm_counter counter; pm_take_counter(sample, &counter);) {
		uint64_t previous = pm_totals_exchange(&batch->totals, sample, counter);
		const struct pm_attr *attr = pm_attr_with_id(&shared->metadata.attrs, counter.id);
		// A total that falls belongs to a new thread with an old tid.
		uint64_t growth = counter.total - (counter.total < previous ? 0 : previous);
		if (attr && growth)
			count(worker, shared, sample, moment, attr, growth, &stack);
	}
}

struct pm_error *pm_worker_run(struct pm_worker *worker, const struct pm_shared *shared,
			       struct pm_batch *batch, const uint8_t *bytes, bool swap)
{
	if (!start(worker, shared))
		return pm_error_memory();
	struct pm_cursor c = pm_cursor(bytes, batch->size, swap);
	uint64_t position = batch->first_sample;
	for (struct pm_record record; pm_take_record(&c, &record);) {
		if (record.type != PERF_RECORD_SAMPLE)
			continue;
		position++;
		const struct pm_attr *attr =
			pm_attr_of_sample(&shared->metadata.attrs, record.body);
		struct pm_sample_record sample;
		if (!attr)
			continue;
		if (!pm_sample_decode(attr, &record, &sample))
			return pm_error_damaged(batch->name,
						"a sample is too short for its fields");
		add_sample(worker, shared, batch, &sample,
			   shared->history.moments_are_times ? sample.time : position - 1);
	}
	return NULL;
}
