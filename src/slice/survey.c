#include "slice/survey.h"

#include "object/store.h"
#include "perfdata/dialect_changes.h"
#include "perfdata/simpleperf.h"

// A larger input has larger blocks.
#define MOST_BLOCKS 8192
#define SMALLEST_BLOCK (16 * PM_KIB)

struct walk {
	struct pm_survey *survey;
	const struct pm_selection *selection;
	const struct pm_stream *stream;
	struct pm_stream_place place;
	struct pm_block block;
	uint64_t block_size;
	bool is_compressed;

	struct pm_sample_run run;
	uint64_t run_length, longest_run;
	struct pm_range run_times;
};

static void start_block(struct walk *walk, uint64_t offset, struct pm_progress before)
{
	walk->block = (struct pm_block){ .stream = walk->stream,
					 .offset = offset,
					 .before = before,
					 .samples = PM_NO_TIMES,
					 .others = PM_NO_TIMES,
					 .first_change = UINT64_MAX };
}

static void end_run(struct walk *walk)
{
	struct pm_survey *survey = walk->survey;
	const struct pm_item *item = &walk->run.item;
	struct pm_range times = walk->run_times;
	uint64_t count = walk->run_length;
	if (!count)
		return;
	walk->run_length = 0;
	walk->run_times = PM_NO_TIMES;
	survey->progress.samples += count;
	// What perf record --off-cpu has added up has no time, and may need the maps of any.
	if (times.last >= PM_NO_TIME)
		survey->needs_all_changes = true;
	else if (item->attr)
		pm_range_join(&survey->recorded, times);
	if (!item->attr || !pm_selects_origin(walk->selection, item)) {
		walk->block.is_mixed = true;
		return;
	}
	walk->block.sample_count += count;
	pm_range_join(&walk->block.samples, times);
	pm_needs_note_activity(&survey->needs, item, times);
}

PM_INLINE void add_to_run(struct walk *walk, uint64_t time)
{
	walk->run_length++;
	pm_range_add(&walk->run_times, time);
	walk->survey->progress.time = time;
}

// Blocks are cut between runs, which are therefore kept short.
PM_OUT_OF_LINE static struct pm_error *start_run(struct walk *walk, const struct pm_record *record)
{
	struct pm_survey *survey = walk->survey;
	uint64_t offset = pm_offset_of(&walk->place, pm_stored_bytes(record).at);
	end_run(walk);
	if (!survey->mark.identity)
		survey->mark.identity =
			pm_store_identity(survey->reading->source->hostname, record->body);
	walk->is_compressed |= walk->place.compression;
	if (offset - walk->block.offset >= walk->block_size && !walk->is_compressed) {
		pm_push(&survey->blocks, walk->block);
		start_block(walk, offset, survey->progress);
	}
	pm_run_start(&walk->run, &survey->metadata.attrs, &record->body);
	walk->longest_run = walk->block_size / (PM_RECORD_HEADER_SIZE + pm_left(&record->body));
	add_to_run(walk, walk->run.item.time);
	return NULL;
}

static void note_activity(struct walk *walk, const struct pm_item *item)
{
	if (item->time && pm_selects_origin(walk->selection, item)) {
		pm_range_add(&walk->block.others, item->time);
		pm_needs_note_activity(&walk->survey->needs, item,
				       (struct pm_range){ item->time, item->time });
	} else {
		walk->block.is_mixed = true;
	}
}

static bool note_change(struct walk *walk, const struct pm_record *record, struct pm_item item)
{
	struct pm_survey *survey = walk->survey;
	if (item.time == UINT64_MAX) { // it takes effect where it stands
		survey->needs_all_changes = true;
		item.time = survey->recorded.last + 1;
	}
	item.time = survey->names.moments_are_times ? item.time : 0;
	walk->block.first_change = PM_MIN(walk->block.first_change, item.time);
	if (pm_record_is_change(record)) {
		struct pm_change change;
		if (!pm_change_decode(&survey->files,
				      (struct pm_record){ record->type, record->misc, item.body },
				      pm_moment_of(survey, item.time, survey->progress.samples),
				      &change))
			return false;
		if (pm_starved)
			return true;
		if (survey->metadata.dialect.kind && item.role == PM_ROLE_TASK)
			pm_dialect_amend(&survey->metadata.dialect, &survey->files, *record,
					 &change);
		pm_needs_note_change(&survey->needs, record, &change);
		if (walk->selection->comms && item.role == PM_ROLE_TASK)
			pm_push(&survey->names.waiting, change);
	}
	// On which CPU a process mapped a file says nothing about where it has samples.
	if (item.role == PM_ROLE_MACHINE || walk->selection->cpus.count)
		walk->block.is_mixed = true;
	else
		note_activity(walk, &item);
	return true;
}

static struct pm_error *note_description(struct walk *walk, const struct pm_record *record)
{
	struct pm_survey *survey = walk->survey;
	struct pm_metadata *metadata = &survey->metadata;
	walk->longest_run = 0; // the events may change
	pm_take_slice_mark(*record, &survey->mark);
	survey->has_trace |= record->type == PM_RECORD_AUXTRACE;
	if (walk->place.compression && pm_payload_size(*record))
		return pm_error_damaged(walk->stream->input.name,
					"a compressed record holds a trace");
	if (record->type >= PM_RECORD_SIMPLEPERF && metadata->dialect.kind == PM_DIALECT_SIMPLEPERF)
		return pm_simpleperf_add_record(metadata, *record);
	if (!pm_metadata_add_record(metadata, record))
		return pm_error_damaged(walk->stream->input.name,
					"an event is too short for its fields");
	if (record->type == PM_RECORD_ATTR && !survey->progress.samples)
		survey->names.moments_are_times = pm_moments_are_times(metadata);
	return NULL;
}

PM_OUT_OF_LINE static struct pm_error *note_other(struct walk *walk, const struct pm_record *record)
{
	struct pm_survey *survey = walk->survey;
	end_run(walk);
	struct pm_item item = pm_other_item(&survey->metadata.attrs, record, &survey->progress);
	walk->is_compressed |= walk->place.compression;
	switch (item.role) {
	case PM_ROLE_EVENT:
		note_activity(walk, &item);
		return NULL;
	case PM_ROLE_MAP:
	case PM_ROLE_TASK:
	case PM_ROLE_MACHINE:
		if (note_change(walk, record, item))
			return NULL;
		return pm_error_damaged(walk->stream->input.name,
					"a record is too short for its fields");
	case PM_ROLE_ROUND:
		walk->block.is_mixed |= survey->container.streams.count > 1;
		return NULL;
	default:
		survey->has_chains |= item.role == PM_ROLE_CHAIN;
		walk->block.is_intricate = true;
		return item.role == PM_ROLE_DESCRIPTION ? note_description(walk, record) : NULL;
	}
}

static struct pm_error *note_record(void *context, const struct pm_record *record)
{
	struct walk *walk = context;
	uint64_t time;
	if (PM_UNLIKELY(record->type != PERF_RECORD_SAMPLE))
		return note_other(walk, record);
	if (PM_UNLIKELY(walk->run_length >= walk->longest_run ||
			!pm_run_goes_on(&walk->run, &record->body, &time) || time >= PM_NO_TIME))
		return start_run(walk, record);
	add_to_run(walk, time);
	return NULL;
}

static struct pm_error *survey_stream(struct pm_survey *survey, struct pm_stream *stream,
				      uint64_t block_size)
{
	struct walk walk = { .survey = survey,
			     .selection = &survey->reading->selection,
			     .stream = stream,
			     .block_size = block_size,
			     .run_times = PM_NO_TIMES };
	const struct pm_stream_sink sink = { .context = &walk,
					     .record = note_record,
					     .place = &walk.place };
	start_block(&walk, stream->start, survey->progress);
	bool cut;
	struct pm_error *err = pm_stream_walk(stream, &sink, &cut);
	end_run(&walk);
	if (cut && !stream->unfinished)
		pm_profile_warn(survey->reading->profile,
				"%s: is cut short; every whole record before the cut is used",
				stream->input.name);
	// It may end in half a record, and it has all that is compressed.
	walk.block.is_intricate = true;
	pm_push(&survey->blocks, walk.block);
	survey->is_compressed |= walk.is_compressed;
	return err;
}

static struct pm_error *note_late_chain(void *context, const struct pm_record *record)
{
	struct pm_survey *survey = context;
	if (record->type != PM_RECORD_CALLCHAIN_DEFERRED)
		return NULL;
	struct pm_item item = pm_other_item(&survey->metadata.attrs, record, &survey->progress);
	if (item.time > survey->times.last)
		pm_needs_note_late_chain(&survey->needs, &item);
	return NULL;
}

struct pm_error *pm_survey_again(struct pm_survey *survey,
				 struct pm_error *(*note)(void *, const struct pm_record *))
{
	const struct pm_stream_sink sink = { .context = survey, .record = note };
	struct pm_error *err = NULL;
	bool cut;
	PM_EACH(stream, &survey->container.streams)
		err = err ?: pm_stream_walk(stream, &sink, &cut);
	return err;
}

static struct pm_error *check_events(struct pm_survey *survey)
{
	const char *name = survey->reading->source->name;
	if (!survey->metadata.attrs.list.count)
		return pm_error_damaged(name, "it lists no events");
	PM_EACH(attr, &survey->metadata.attrs.list) {
		struct pm_error *err = pm_reading_check_fields(survey->reading,
							       attr->sample_type & PERF_SAMPLE_TIME,
							       attr->sample_type & PERF_SAMPLE_CPU);
		if (err)
			return err;
		if (attr->backward && pm_attr_reads_counters(attr))
			return pm_error_new(
				PM_ERROR_UNSUPPORTED,
				"%s: its counters run backwards; record with only one of :S and --overwrite",
				name);
		// On HongMeng a call chain passes through other processes.
		survey->needs_all_changes |= !!(attr->sample_type & PM_SAMPLE_SERVER_PIDS);
	}
	return NULL;
}

struct pm_error *pm_survey_open(struct pm_survey *survey, struct pm_input *input)
{
	struct pm_profile *profile = survey->reading->profile;
	pm_metadata_init(&survey->metadata, &profile->strings, survey->reading->source);
	survey->files = (struct pm_files){ .profile = profile, .metadata = &survey->metadata };
	survey->needs.files = survey->names.files = &survey->files;
	survey->recorded = PM_NO_TIMES;
	return pm_error_settle(
		pm_container_open(&survey->container, input, &survey->metadata, profile));
}

static void update_mark(struct pm_survey *survey)
{
	struct pm_slice_mark *mark = &survey->mark;
	if (!pm_is_slice(mark))
		mark->times.last = UINT64_MAX;
	mark->end = PM_MAX(mark->end, survey->recorded.last);
	if (survey->times.first > survey->recorded.first || mark->times.first)
		mark->times.first = PM_MAX(mark->times.first, survey->times.first);
	if (survey->times.last < mark->end)
		mark->times.last = PM_MIN(mark->times.last, survey->times.last);
}

struct pm_error *pm_survey_run(struct pm_survey *survey)
{
	const struct pm_selection *selection = &survey->reading->selection;
	survey->names.moments_are_times = pm_moments_are_times(&survey->metadata);
	uint64_t size = 0;
	PM_EACH(stream, &survey->container.streams)
		size += stream->input.size;
	// A pipe's events are among its records.
	struct pm_error *err = survey->metadata.attrs.list.count ? check_events(survey) : NULL;
	PM_EACH(stream, &survey->container.streams)
		err = err
			      ?: survey_stream(survey, stream,
					       PM_MAX(size / MOST_BLOCKS, SMALLEST_BLOCK));
	if ((err = pm_error_settle(err ?: check_events(survey))))
		return err;
	survey->times = pm_selected_times(selection, survey->recorded);
	update_mark(survey);
	if (survey->reading->options.wall && (err = pm_find_stops(survey)))
		return err;
	pm_history_advance(&survey->names, UINT64_MAX);
	pm_needs_settle(&survey->needs, survey->times, selection, &survey->names);
	return pm_error_settle(survey->has_chains ? pm_survey_again(survey, note_late_chain)
						  : NULL);
}

static bool is_within(struct pm_range inner, struct pm_range outer)
{
	return inner.first >= outer.first && inner.last <= outer.last;
}

enum pm_treatment pm_treatment_of(const struct pm_survey *survey, const struct pm_block *block)
{
	if (block->is_intricate)
		return PM_WALK;
	if (!pm_ranges_meet(block->samples, survey->times) &&
	    !pm_ranges_meet(block->others, survey->times) &&
	    (block->first_change == UINT64_MAX || block->first_change > survey->needs.horizon))
		return PM_SKIP;
	return !block->is_mixed && !survey->reading->selection.comms &&
			       is_within(block->samples, survey->times) &&
			       is_within(block->others, survey->times)
		       ? PM_COPY
		       : PM_WALK;
}

void pm_survey_deinit(struct pm_survey *survey)
{
	free(survey->blocks.at);
	pm_table_deinit(&survey->stops);
	pm_needs_deinit(&survey->needs);
	pm_history_deinit(&survey->names);
	pm_files_deinit(&survey->files);
	pm_container_close(&survey->container);
	pm_metadata_deinit(&survey->metadata);
}
