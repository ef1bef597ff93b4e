#include "perfdata/worker.h"

#include "perfdata/dialect_stack.h"

bool pm_worker_start(struct pm_worker *worker, const struct pm_shared *shared)
{
	struct pm_reading *reading = shared->reading;
	if (!worker->tally) {
		worker->tally = &reading->tallies[pm_worker()];
		worker->census = &reading->censuses[pm_worker()];
		pm_stack_builder_init(&worker->builder, &shared->history.spaces,
				      &reading->common->binaries, worker->tally,
				      &reading->common->known_rows[pm_worker()]);
		worker->builder.deferred = &shared->deferred;
		if (shared->stitcher)
			worker->builder.unwound.identities =
				pm_alloc_raw(PM_MAX_UNWOUND, sizeof(struct pm_frame_identity));
	}
	memcpy(worker->builder.arches, shared->arches, sizeof shared->arches);
	worker->context = (struct pm_context){ .since = UINT64_MAX }; // history has moved on
	return !pm_starved;
}

void pm_worker_deinit(struct pm_worker *worker)
{
	pm_stack_builder_deinit(&worker->builder);
	pm_table_deinit(&worker->runs.table);
	pm_bookkeeper_deinit(&worker->keeper);
}

static void change_thread(struct pm_worker *worker, const struct pm_shared *shared,
			  struct pm_thread thread, uint64_t moment)
{
	struct pm_strings *strings = &shared->reading->profile->strings;
	worker->last = thread;
	worker->context = pm_history_at(&shared->history, thread.pid, thread.tid, moment);
	if (shared->reading->profile->layout != PM_BY_OBJECT)
		thread.run = worker->last.run =
			(struct pm_run_key){ worker->context.run_start, thread.pid,
					     shared->reading->input_number };
	if (shared->reading->labeller.wanted)
		thread.labels = pm_make_labels(&shared->reading->labeller, &thread, &worker->facts);
	// These are perf's names for the idle task and for a thread that it missed.
	thread.comm = worker->context.comm
			      ?: thread.tid ? pm_intern_format(strings, ":%d", thread.tid)
					    : pm_intern(strings, "swapper");
	worker->thread = pm_reading_thread(shared->reading, thread);
}

// One record, which may count for several events.
struct sample {
	const struct pm_record *record;
	const struct pm_occasion *occasion; // or else this
	struct pm_sample_record fields;
	uint64_t moment, position;
	bool has_stack;
	struct pm_leaf leaf;
	uint32_t cut_at; // the stitcher's frame, if the stack waits for it
};

static void find_stack(struct pm_worker *worker, const struct pm_shared *shared,
		       struct sample *sample)
{
	struct pm_stack_builder *builder = &worker->builder;
	const struct pm_sample_record *fields = &sample->fields;
	const struct pm_read_options *options = &shared->reading->options;
	if (PM_UNLIKELY(shared->metadata.dialect.kind))
		pm_build_dialect_stack(
			builder,
			&(struct pm_dialect_sample){ &shared->metadata.dialect, &shared->history,
						     sample->record, fields, sample->moment },
			&worker->context);
	else if (PM_UNLIKELY(
			 options->layout == PM_AS_CONVERTER ||
			 (options->layout == PM_BY_PROCESS && shared->metadata.source->processed)))
		pm_build_converter_stack(builder, fields, &worker->context);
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
	if (PM_UNLIKELY(options->data_addresses) && fields->attr->sample_type & PERF_SAMPLE_ADDR)
		pm_stack_add_data(builder, &worker->context, fields->data_address);
	if (PM_UNLIKELY(builder->addresses))
		pm_bookkeeper_enter(&worker->keeper, &shared->book, shared->reading->profile,
				    builder, fields, sample->position);
	sample->leaf = pm_intern_callers(builder);
	sample->has_stack = true;
}

// Returns whether the sample's labels differ from the last one's.
static bool update_facts(struct pm_worker *worker, const struct pm_shared *shared,
			 const struct sample *sample)
{
	const struct pm_sample_record *fields = &sample->fields;
	struct pm_sample_details details = pm_sample_details(fields);
	const struct pm_cgroup *cgroup = pm_table_find(&shared->metadata.cgroups, details.cgroup);
	struct pm_sample_facts facts = {
		.process_name =
			pm_history_at(&shared->history, fields->pid, fields->pid, sample->moment)
				.comm,
		.cgroup = cgroup ? cgroup->path : NULL,
		.code_page_size = details.code_page_size,
		.data_page_size = details.data_page_size,
		.data_source = details.data_source,
		.cache_latency = details.cache_latency,
		.total_latency = details.total_latency,
		.cpu_mode = fields->cpu_mode,
		.woken_by = sample->occasion ? sample->occasion->woken_by : NULL,
		.woken_by_tid = sample->occasion ? sample->occasion->woken_by_tid : 0,
	};
	pm_keep_shown_facts(&shared->reading->labeller, &facts);
	bool differ = memcmp(&facts, &worker->facts, sizeof facts) != 0;
	worker->facts = facts;
	return differ;
}

static bool is_selected(struct pm_worker *worker, const struct pm_shared *shared,
			const struct sample *sample)
{
	const struct pm_sample_record *fields = &sample->fields;
	if (fields->time < shared->times.first || fields->time > shared->times.last ||
	    !pm_ranges_pass(&shared->reading->selection.cpus, fields->cpu))
		return false;
	int64_t cpu = fields->attr->sample_type & PERF_SAMPLE_CPU ? (int32_t)fields->cpu : -1;
	bool relabelled = PM_UNLIKELY(shared->reading->labeller.wanted) &&
			  update_facts(worker, shared, sample);
	if (relabelled || fields->tid != worker->last.tid || fields->pid != worker->last.pid ||
	    cpu != worker->last.cpu || sample->moment < worker->context.since ||
	    sample->moment > worker->context.last)
		change_thread(
			worker, shared,
			(struct pm_thread){ .pid = fields->pid, .tid = fields->tid, .cpu = cpu },
			sample->moment);
	return worker->thread != PM_NO_ID;
}

// The row of a selected sample, without its stack.
PM_INLINE struct pm_row_key row_of(struct pm_worker *worker, const struct pm_shared *shared,
				   const struct sample *sample, uint32_t event)
{
	const struct pm_sample_record *fields = &sample->fields;
	if (PM_UNLIKELY(shared->reading->options.layout != PM_BY_OBJECT))
		pm_runs_note(&worker->runs, worker->last.run,
			     (struct pm_run_sample){ fields->time, sample->moment, sample->position,
						     fields->cpu_mode == PERF_RECORD_MISC_KERNEL });
	return (struct pm_row_key){ .thread = worker->thread,
				    .event = event,
				    .time = pm_reading_time(shared->reading, worker->census,
							    fields->time) };
}

static void count(struct pm_worker *worker, const struct pm_shared *shared, struct sample *sample,
		  uint32_t event, uint64_t period)
{
	if (event == PM_NO_ID || !is_selected(worker, shared, sample))
		return;
	const struct pm_sample_sink *sink = shared->reading->sink;
	if (PM_UNLIKELY(sink)) {
		if (!sample->has_stack)
			sink->take(sink->context, &sample->fields, &worker->context,
				   &shared->history.spaces);
		sample->has_stack = true;
		return;
	}
	if (!sample->has_stack)
		find_stack(worker, shared, sample);
	struct pm_row_key row = row_of(worker, shared, sample, event);
	if (PM_UNLIKELY(shared->book.first_serial))
		row.serial = (uint32_t)(shared->book.first_serial + sample->position);
	if (sample->cut_at) {
		row.stack = pm_tally_stack(worker->tally, sample->leaf);
		pm_stitcher_hold(shared->stitcher, row, sample->cut_at, period);
	} else {
		pm_tally_queue(worker->tally,
			       (struct pm_queued_sample){ sample->leaf, row, period, 1 });
	}
}

static void mark_sample(struct pm_worker *worker, const struct pm_shared *shared,
			struct sample *sample)
{
	const struct pm_sample_record *fields = &sample->fields;
	const struct pm_selection *selection = &shared->reading->selection;
	struct pm_mark *mark = pm_wall_mark_sample(shared->wall, fields, sample->position);
	if (!mark || !pm_ranges_pass(&selection->pids, (uint32_t)fields->pid) ||
	    !pm_ranges_pass(&selection->tids, (uint32_t)fields->tid))
		return;
	worker->context = pm_history_at(&shared->history, fields->pid, fields->tid, sample->moment);
	find_stack(worker, shared, sample);
	mark->stack = pm_tally_stack(worker->tally, sample->leaf);
	const struct pm_row_key row = {
		mark->stack, .time = (uint64_t)(mark - shared->wall->marks[pm_worker()].list.at)
	};
	if (sample->cut_at)
		pm_stitcher_hold(shared->stitcher, row, sample->cut_at, 0);
}

static void amend_off_cpu(const struct pm_shared *shared, struct pm_sample_record *fields)
{
	pm_sample_unpack_off_cpu(fields);
	// Some versions of perf swap these two.
	int32_t pid = fields->tid;
	if (!pm_table_find(&shared->history.processes, fields->pid) &&
	    pm_table_find(&shared->history.processes, pid)) {
		fields->tid = fields->pid;
		fields->pid = pid;
	}
	if (fields->time >= PM_NO_TIME && !shared->wall)
		fields->time = shared->first_time;
}

static void add_sample(struct pm_worker *worker, const struct pm_shared *shared,
		       struct pm_batch *batch, struct sample *sample)
{
	struct pm_sample_record *fields = &sample->fields;
	sample->has_stack = false;
	if (PM_UNLIKELY(fields->attr->is_off_cpu))
		amend_off_cpu(shared, fields);
	if (PM_UNLIKELY(shared->wall)) {
		mark_sample(worker, shared, sample);
		return;
	}
	if (!pm_attr_reads_counters(fields->attr)) {
		// perf_data_converter takes a period of 0 for one that was not recorded.
		if (PM_UNLIKELY(!fields->period) &&
		    (shared->metadata.source->processed ||
		     shared->reading->options.layout == PM_AS_CONVERTER))
			fields->period = pm_attr_interval(fields->attr) ?: 1;
		count(worker, shared, sample, fields->attr->event, fields->period);
		return;
	}
	for (struct pm_counter counter; pm_take_counter(fields, &counter);) {
		uint64_t previous = pm_totals_exchange(&batch->totals, fields, counter);
		const struct pm_attr *attr = pm_attr_with_id(&shared->metadata.attrs, counter.id);
		uint64_t growth = pm_growth(previous, counter.total);
		if (attr && growth)
			count(worker, shared, sample, attr->event, growth);
	}
}

bool pm_worker_row(struct pm_worker *worker, const struct pm_shared *shared,
		   const struct pm_occasion *occasion, struct pm_row_key *row)
{
	const struct sample sample = {
		.fields = { .attr = occasion->attr,
			    .time = occasion->time,
			    .pid = occasion->pid,
			    .tid = occasion->tid,
			    .cpu = occasion->cpu,
			    .last_fields = pm_cursor(NULL, 0, false) },
		.moment = occasion->moment,
		.position = occasion->position,
		.occasion = occasion,
	};
	if (occasion->attr->event == PM_NO_ID || !is_selected(worker, shared, &sample))
		return false;
	*row = row_of(worker, shared, &sample, occasion->attr->event);
	return true;
}

void pm_worker_add_loss(struct pm_worker *worker, const struct pm_shared *shared,
			const struct pm_loss *loss, struct pm_site_key site)
{
	const struct pm_attr *attr = &shared->metadata.attrs.list.at[loss->attr];
	const struct pm_occasion occasion = {
		attr,	   loss->time, loss->moment,	 loss->position,
		loss->pid, loss->tid,  .cpu = UINT32_MAX
	};
	struct pm_row_key row;
	if (!pm_worker_start(worker, shared) || !pm_worker_row(worker, shared, &occasion, &row))
		return;
	row.stack = pm_tally_stack(worker->tally, (struct pm_leaf){ site, 0 });
	pm_tally_add(worker->tally, row, loss->count, loss->count * (pm_attr_interval(attr) ?: 1));
}

struct pm_error *pm_worker_run(struct pm_worker *worker, const struct pm_shared *shared,
			       struct pm_batch *batch, const uint8_t *bytes, bool swap)
{
	if (!pm_worker_start(worker, shared))
		return pm_error_memory();
	struct pm_cursor records = pm_cursor(bytes, batch->size, swap);
	uint64_t position = batch->first_sample;
	for (struct pm_record record; pm_take_record(&records, &record);) {
		if (record.type != PERF_RECORD_SAMPLE)
			continue;
		struct sample sample;
		sample.record = &record;
		sample.occasion = NULL;
		sample.moment = sample.position = position++;
		const struct pm_attr *attr =
			pm_attr_of_sample(&shared->metadata.attrs, record.body);
		if (!attr)
			continue;
		if (!(batch->only_starts ? pm_sample_decode_start(attr, &record, &sample.fields)
					 : pm_sample_decode(attr, &record, &sample.fields)))
			return pm_error_damaged(batch->name,
						"a sample is too short for its fields");
		if (shared->history.moments_are_times)
			sample.moment = sample.fields.time;
		add_sample(worker, shared, batch, &sample);
	}
	pm_tally_flush(worker->tally);
	return NULL;
}
