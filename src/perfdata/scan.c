#include "perfdata/scan.h"

#include "object/store.h"
#include "perfdata/dialect_changes.h"
#include "perfdata/simpleperf.h"

static const char *name_of(const struct pm_scan *scan)
{
	return scan->shared.metadata.source->name;
}

static void report_progress(void *context, uint64_t bytes)
{
	struct pm_scan *scan = context;
	scan->progress += bytes;
	pm_reading_progress(scan->shared.reading, scan->progress, scan->progress_total);
}

// Without times on all records, the order of the file is all there is.
static void choose_order(struct pm_scan *scan)
{
	const struct pm_attrs *attrs = &scan->shared.metadata.attrs;
	scan->waits_for_end |= pm_means_file_order(&scan->shared.metadata);
	PM_EACH(attr, &attrs->list) {
		scan->waits_for_end |= attr->backward || attr->defers_chains;
		scan->sink.needs_whole_samples |= pm_attr_reads_counters(attr);
	}
	if (!scan->sample_count)
		scan->shared.history.moments_are_times =
			pm_moments_are_times(&scan->shared.metadata);
}

static struct pm_error *check_readable(const struct pm_scan *scan, const struct pm_attr *attr)
{
	uint64_t known = PM_KNOWN_SAMPLE_FIELDS;
	if (scan->shared.metadata.dialect.kind == PM_DIALECT_HIPERF)
		known |= PM_SAMPLE_SERVER_PIDS;
	if (attr->sample_type & ~known)
		return pm_error_new(PM_ERROR_UNSUPPORTED,
				    "%s: its samples have a field that is newer than perfmill %s; "
				    "upgrade it, or record with fewer options",
				    name_of(scan), pm_version());
	if (attr->backward && pm_attr_reads_counters(attr))
		return pm_error_new(PM_ERROR_UNSUPPORTED,
				    "%s: its counters lost their start to --overwrite; record with "
				    "only one of :S and --overwrite",
				    name_of(scan));
	return NULL;
}

static struct pm_error *note_unusual_sample(struct pm_scan *scan, const struct pm_attr *attr,
					    const struct pm_record *record)
{
	struct pm_sample_record sample;
	struct pm_error *err = check_readable(scan, attr);
	if (!err && pm_attr_reads_counters(attr) && pm_sample_decode(attr, record, &sample))
		pm_totals_advance(&scan->totals, &scan->batch.totals, &sample);
	return err;
}

static void note_time(struct pm_scan *scan, uint64_t time)
{
	if (PM_UNLIKELY(time >= PM_NO_TIME))
		return;
	scan->sample_times.first = PM_MIN(scan->sample_times.first, time);
	scan->sample_times.last = PM_MAX(scan->sample_times.last, time);
}

static struct pm_error *note_sample(struct pm_scan *scan, const struct pm_record *record)
{
	struct pm_reading *reading = scan->shared.reading;
	const struct pm_attr *attr = pm_attr_of_sample(&scan->shared.metadata.attrs, record->body);
	uint64_t position = scan->sample_count++;
	if (PM_UNLIKELY(!position))
		reading->source->identity =
			scan->mark.identity
				?: pm_store_identity(reading->source->hostname, record->body);
	if (!attr) {
		scan->losses.of_unknown_events++;
		return NULL;
	}
	uint64_t time = pm_sample_time(attr, record->body);
	uint64_t moment = scan->shared.history.moments_are_times ? time : position;
	note_time(scan, time);
	scan->batch.latest = PM_MAX(scan->batch.latest, moment);
	scan->latest = PM_MAX(scan->latest, moment);
	if (PM_UNLIKELY(!scan->saw_kernel && pm_cpu_mode(record) == PERF_RECORD_MISC_KERNEL)) {
		scan->saw_kernel = true;
		if (reading->options.symbols != PM_SYMBOLS_NONE)
			pm_kernels_read_ahead(&reading->common->kernels,
					      scan->shared.metadata.source);
	}
	if (PM_UNLIKELY(attr->sample_type & (PERF_SAMPLE_READ | ~(uint64_t)PM_KNOWN_SAMPLE_FIELDS)))
		return note_unusual_sample(scan, attr, record);
	return NULL;
}

static bool note_change(struct pm_scan *scan, struct pm_record record)
{
	struct pm_history *history = &scan->shared.history;
	uint64_t time = pm_take_trailer(&scan->shared.metadata.attrs, &record.body).time;
	uint64_t moment = !history->moments_are_times ? scan->sample_count
			  : time == UINT64_MAX	      ? scan->latest + 1
						      : time;
	struct pm_change change;
	if (!pm_change_decode(&scan->files, record, moment, &change))
		return false;
	if (record.type == PERF_RECORD_COMM && scan->files.profile->ledger)
		pm_ledger_list_thread(scan->files.profile->ledger, change.pid, change.tid,
				      change.comm);
	struct pm_dialect *dialect = &scan->shared.metadata.dialect;
	if (pm_starved ||
	    (dialect->kind && !pm_dialect_amend(dialect, &scan->files, record, &change)) ||
	    !pm_push(&history->waiting, change))
		return true;
	if (history->moments_are_times && time != UINT64_MAX)
		scan->latest = PM_MAX(scan->latest, moment);
	if (change.kind == PM_CHANGE_CODE_MAP) {
		scan->losses.unlisted_maps |= record.misc & PERF_RECORD_MISC_PROC_MAP_PARSE_TIMEOUT;
		// A jitdump grows as long as the recording goes on.
		if (!scan->container.streams.at->input.seekable)
			scan->waits_for_end |=
				pm_is_jitdump_path(scan->files.mapped.at[change.file].key.path);
	}
	return true;
}

static void list_loss(struct pm_scan *scan, uint32_t type, struct pm_trailer trailer,
		      uint64_t count)
{
	// Those that perf counts at its exit have neither a time nor a thread.
	if (!trailer.time && !trailer.pid &&
	    scan->shared.reading->options.layout != PM_AS_CONVERTER)
		trailer.pid = trailer.tid = -1;
	uint64_t time = trailer.time ?: scan->sample_times.last;
	pm_push(&scan->losses.list,
		(struct pm_loss){
			.count = count,
			.time = time,
			.moment =
				scan->shared.history.moments_are_times ? time : scan->sample_count,
			.position = scan->sample_count,
			.pid = trailer.pid,
			.tid = trailer.tid,
			.attr = (uint32_t)(trailer.attr - scan->shared.metadata.attrs.list.at),
			.record_type = type,
		});
}

static bool note_loss(struct pm_scan *scan, struct pm_record record)
{
	struct pm_losses *losses = &scan->losses;
	struct pm_trailer trailer = pm_take_trailer(&scan->shared.metadata.attrs, &record.body);
	if (record.type == PERF_RECORD_LOST)
		trailer.attr =
			pm_attr_with_id(&scan->shared.metadata.attrs, pm_take_u64(&record.body));
	uint64_t count = pm_take_u64(&record.body);
	if (scan->shared.reading->options.lost_frames && count && trailer.attr &&
	    !(record.misc & PM_MISC_LOST_TO_FILTER))
		list_loss(scan, record.type, trailer, count);
	if (record.type == PERF_RECORD_LOST)
		losses->records += count;
	else if (record.misc & PM_MISC_LOST_TO_FILTER)
		; // dropped on purpose
	else if (pm_is_from_exit(&trailer))
		losses->restated += count;
	else
		losses->samples += count;
	return !record.body.overrun;
}

static bool note_deferred_chain(struct pm_scan *scan, struct pm_record record)
{
	int32_t tid = pm_take_trailer(&scan->shared.metadata.attrs, &record.body).tid;
	scan->waits_for_end = true;
	pm_deferred_add(&scan->shared.deferred, &record.body, tid);
	return !record.body.overrun;
}

// Returns false if the record is too short.
static bool note_other(struct pm_scan *scan, const struct pm_record *record)
{
	switch (record->type) {
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
		return note_loss(scan, *record);
	case PERF_RECORD_THROTTLE:
		scan->losses.throttles++;
		return true;
	case PM_RECORD_CALLCHAIN_DEFERRED:
		return note_deferred_chain(scan, *record);
	case PM_RECORD_AUXTRACE:
		scan->losses.hardware_trace = true;
		return true;
	case PM_RECORD_EVENT_UPDATE:
		return pm_take_slice_mark(*record, &scan->mark) ||
		       pm_metadata_add_record(&scan->shared.metadata, record);
	case PM_RECORD_FINISHED_ROUND:
		// Every buffer has been emptied since the round before, but not since this one
		// began.
		scan->horizon = scan->round_end;
		scan->round_end = scan->latest;
		return true;
	default:
		if (pm_record_is_change(record))
			return note_change(scan, *record);
		if (!pm_metadata_add_record(&scan->shared.metadata, record))
			return false;
		if (record->type == PM_RECORD_ATTR)
			choose_order(scan);
		return true;
	}
}

static bool changes_what_workers_read(const struct pm_record *record)
{
	return record->type == PM_RECORD_ATTR || record->type == PM_RECORD_FEATURE ||
	       record->type == PM_RECORD_BUILD_ID || record->type == PM_RECORD_CALLCHAIN_DEFERRED ||
	       record->type == PERF_RECORD_CGROUP || record->type == PM_RECORD_TRACING_DATA;
}

static struct pm_error *note_record(void *context, const struct pm_record *record)
{
	struct pm_scan *scan = context;
	if (record->type == PERF_RECORD_SAMPLE)
		return note_sample(scan, record);
	if (record->type >= PM_RECORD_SIMPLEPERF &&
	    scan->shared.metadata.dialect.kind == PM_DIALECT_SIMPLEPERF)
		return pm_simpleperf_add_record(&scan->shared.metadata, *record);
	if (scan->shared.wall)
		pm_wall_mark_record(scan->shared.wall, &scan->shared.metadata.attrs, &scan->mark,
				    *record, scan->sample_count);
	struct pm_error *err =
		changes_what_workers_read(record) ? pm_batches_drain(&scan->batches) : NULL;
	if (err || note_other(scan, record))
		return err;
	return pm_error_damaged(name_of(scan), "a record is too short for its fields");
}

// An unfinished recording does not name its CPU, but its registers do.
static const char *kernel_arch(const struct pm_scan *scan)
{
	const struct pm_metadata *metadata = &scan->shared.metadata;
	if (*metadata->arch)
		return metadata->arch;
	PM_EACH(attr, &metadata->attrs.list)
		if (attr->user_registers == ((uint64_t)2 << pm_arch_aarch64.perf_pc) - 1)
			return "aarch64";
	return scan->shared.reading->common->finder.host.machine;
}

static void date_source(const struct pm_scan *scan)
{
	const struct pm_metadata *metadata = &scan->shared.metadata;
	struct pm_source *source = metadata->source;
	source->last_time = PM_MAX(scan->sample_times.last, scan->mark.end);
	source->perf_clock = scan->shared.history.moments_are_times && source->last_time &&
			     *metadata->command && !metadata->attrs.list.at->own_clock;
	// Without clock data, all that is known is that the file was saved after its last sample.
	if (!metadata->has_clock_data && source->saved_unix_ns)
		source->clock_offset_ns =
			(int64_t)((uint64_t)source->saved_unix_ns - source->last_time);
}

static struct pm_error *release(struct pm_scan *scan, uint64_t horizon)
{
	struct pm_shared *shared = &scan->shared;
	struct pm_profile *profile = shared->reading->profile;
	struct pm_error *err = pm_batches_drain(&scan->batches);
	if (err)
		return err;
	date_source(scan);
	if (scan->files.joins_inputs && horizon == UINT64_MAX)
		pm_files_examine(&scan->files);
	pm_reading_take_turn(shared->reading);
	if ((err = pm_bind_events(scan)) ||
	    (profile->ledger &&
	     (err = pm_book_prepare(&shared->book, profile, &shared->metadata, scan->sample_count,
				    !shared->reading->options.skip_tracepoint_fields))))
		return err;
	shared->first_time = PM_MIN(scan->sample_times.first, scan->sample_times.last);
	shared->times = pm_selected_times(&shared->reading->selection, scan->sample_times);
	for (size_t is_64_bit = 0; is_64_bit < PM_COUNT(shared->arches); is_64_bit++)
		shared->arches[is_64_bit] = pm_arch_find(kernel_arch(scan), is_64_bit);
	pthread_mutex_lock(&profile->images_lock);
	pm_history_advance(&shared->history, horizon);
	pthread_mutex_unlock(&profile->images_lock);
	if (horizon == UINT64_MAX && (err = pm_reading_end_turn(shared->reading)))
		return err;
	if (!pm_starved)
		pm_batches_release(&scan->batches, horizon);
	return pm_error_settle(NULL);
}

static bool needs_only_starts(const struct pm_shared *shared)
{
	if (!shared->reading->profile->skips_callers || shared->metadata.dialect.kind)
		return false;
	PM_EACH(attr, &shared->metadata.attrs.list)
		if (!pm_attr_has_self_at_start(attr))
			return false;
	return true;
}

static struct pm_error *note_chunk(void *context, struct pm_chunk *chunk)
{
	struct pm_scan *scan = context;
	// A file is read twice, once here and once by the workers.
	if (chunk->offset == PM_HERE)
		scan->progress_total = 0;
	report_progress(scan, chunk->size);
	scan->batch.only_starts = needs_only_starts(&scan->shared);
	struct pm_error *err = pm_batches_add(&scan->batches, &scan->batch, chunk);
	scan->batch.first_sample = scan->sample_count;
	if (err || scan->waits_for_end || !pm_batches_are_due(&scan->batches, scan->horizon))
		return err;
	return release(scan, scan->horizon);
}

static struct pm_error *run_batch(void *context, struct pm_batch *batch, const uint8_t *bytes)
{
	struct pm_scan *scan = context;
	return pm_worker_run(&scan->workers[pm_worker()], &scan->shared, batch, bytes,
			     scan->container.streams.at->swap);
}

static struct pm_error *note_first_map(void *context, const struct pm_record *record)
{
	return pm_record_is_change(record) ? note_record(context, record) : NULL;
}

// simpleperf may keep the maps and names that it found at its start in a feature.
static struct pm_error *note_first_maps(struct pm_scan *scan)
{
	const struct pm_dialect *dialect = &scan->shared.metadata.dialect;
	struct pm_stream stream = *scan->container.streams.at;
	stream.start = dialect->first_maps_start;
	stream.end = dialect->first_maps_end;
	const struct pm_stream_sink sink = { .context = scan, .record = note_first_map };
	bool cut = false;
	struct pm_error *err = stream.end ? pm_stream_walk(&stream, &sink, &cut) : NULL;
	return err || !cut ? err : pm_error_damaged(name_of(scan), "its first maps are cut short");
}

struct pm_error *pm_scan_run(struct pm_scan *scan)
{
	struct pm_reading *reading = scan->shared.reading;
	if (!pm_batches_init(&scan->batches, reading->pool, run_batch, scan))
		return pm_error_memory();
	scan->sink = (struct pm_stream_sink){ .context = scan,
					      .record = note_record,
					      .chunk = note_chunk };
	scan->sample_times.first = UINT64_MAX;
	scan->waits_for_end =
		scan->container.streams.count > 1 || pm_selects_by_percent(&reading->selection);
	choose_order(scan);
	PM_EACH(stream, &scan->container.streams)
		scan->progress_total += 2 * stream->input.size;

	struct pm_error *err = note_first_maps(scan);
	if (err)
		return err;
	PM_EACH(stream, &scan->container.streams) {
		bool cut;
		if ((err = pm_stream_walk(stream, &scan->sink, &cut)))
			return err;
		if (cut && !stream->unfinished)
			pm_profile_warn(
				reading->profile,
				"%s: is cut short; every whole record before the cut is used",
				stream->input.name);
	}
	if (scan->progress_total)
		scan->batches.progress = report_progress;
	return release(scan, UINT64_MAX) ?: pm_batches_replay(&scan->batches, &scan->container);
}
