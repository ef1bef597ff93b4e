#include "slice/cut.h"

#include "slice/features.h"

struct walk {
	struct pm_cut *cut;
	const struct pm_survey *survey;
	const struct pm_selection *selection;
	struct pm_stream stream;
	struct pm_writer *writer;
	struct pm_stream_place place;
	struct pm_progress progress;
	struct pm_sample_run run;
	bool run_is_selected, round_is_empty, owes_mark;

	// Whether the last thread's name is selected, and for how long.
	int32_t tid;
	struct pm_context context;
	bool is_named;
};

// The other recorders bring their symbols along, and their readers know fewer records.
void pm_put_mark(const struct pm_survey *survey, struct pm_writer *writer)
{
	if (survey->metadata.dialect.kind)
		return;
	pm_put_header(writer, PM_RECORD_EVENT_UPDATE, 2 * sizeof(uint64_t) + sizeof survey->mark);
	pm_put_u64(writer, PM_SLICE_MARK);
	pm_put_u64(writer, 0);
	pm_put_u64(writer, survey->mark.end);
	pm_put_u64(writer, survey->mark.identity);
	pm_put_u64(writer, survey->mark.times.first);
	pm_put_u64(writer, survey->mark.times.last);
}

// A pipe has to start with its events, so its mark comes just before the kernel's first record.
static void mark_pipe(struct walk *walk)
{
	if (walk->owes_mark)
		pm_put_mark(walk->survey, walk->writer);
	walk->owes_mark = false;
}

static void keep_bytes(struct walk *walk, struct pm_cursor bytes)
{
	if (PM_UNLIKELY(walk->owes_mark) &&
	    pm_load_u32(bytes.at, walk->writer->swap) < PM_RECORD_ATTR)
		mark_pipe(walk);
	pm_put_record(walk->writer, bytes, walk->place.compression);
	walk->round_is_empty = false;
}

static void keep(struct walk *walk, const struct pm_record *record)
{
	keep_bytes(walk, pm_stored_bytes(record));
}

// Returns a copy of the record's body to change, or NULL. keep_amended() follows.
static uint8_t *amend(struct walk *walk, const struct pm_record *record)
{
	struct pm_buffer *copy = &walk->cut->amended;
	struct pm_cursor bytes = pm_stored_bytes(record);
	copy->count = 0;
	pm_append(copy, bytes.at, pm_left(&bytes));
	return copy->count ? copy->at + PM_RECORD_HEADER_SIZE : NULL;
}

static void keep_amended(struct walk *walk)
{
	keep_bytes(walk, pm_cursor(walk->cut->amended.at, walk->cut->amended.count, false));
}

static void look_up_name(struct walk *walk, int32_t tid, uint64_t moment)
{
	walk->tid = tid;
	walk->context = pm_history_at(&walk->survey->names, -1, tid, moment);
	walk->is_named = pm_selects_name(walk->selection, &walk->context, tid);
}

PM_INLINE bool has_time_and_name(struct walk *walk, const struct pm_item *item,
				 uint64_t samples_before)
{
	if (!pm_range_has(walk->survey->times, item->time) &&
	    !(walk->survey->stops.count && pm_tells_of_stop(walk->survey, item)))
		return false;
	if (!walk->selection->comms)
		return true;
	uint64_t moment = pm_moment_of(walk->survey, item->time, samples_before);
	if (item->tid != walk->tid || moment < walk->context.since || moment > walk->context.last)
		look_up_name(walk, item->tid, moment);
	return walk->is_named;
}

// Readers take a counter's growth since the sample before. So each total is restated as the sum of
// the growth in the samples that are kept.
static void cut_counters(struct walk *walk, const struct pm_record *record,
			 struct pm_sample_record *fields, bool selected)
{
	struct pm_cut *cut = walk->cut;
	uint8_t *body = selected ? amend(walk, record) : NULL;
	size_t place = (size_t)(fields->counters.at - record->body.at);
	for (struct pm_counter counter; pm_take_counter(fields, &counter);
	     place = (size_t)(fields->counters.at - record->body.at)) {
		uint64_t growth = pm_growth(
			pm_totals_exchange(&cut->recorded_totals, fields, counter), counter.total);
		if (!body)
			continue;
		counter.total = pm_totals_exchange(&cut->kept_totals, fields, counter) + growth;
		pm_totals_exchange(&cut->kept_totals, fields, counter);
		pm_store_u64(body + place, counter.total, record->body.swap);
	}
	if (body)
		keep_amended(walk);
}

static void keep_stack_nodes(struct walk *walk, const struct pm_record *record,
			     const struct pm_sample_record *fields)
{
	const struct pm_unique_stacks *stacks = &walk->survey->metadata.dialect.stacks;
	struct pm_stack_walk stack = pm_stack_walk_start(stacks, record, fields);
	uint64_t address;
	for (struct pm_stack_node_key node = stack.next;
	     pm_stack_walk_next(stacks, &stack, &address); node = stack.next)
		pm_table_id(&walk->cut->stack_nodes, node);
}

static bool has_linked_samples(const struct pm_metadata *metadata, const struct pm_attr *attr)
{
	return pm_attr_reads_counters(attr) || metadata->dialect.stacks.nodes.count;
}

PM_OUT_OF_LINE static struct pm_error *cut_linked_sample(struct walk *walk,
							 const struct pm_record *record,
							 const struct pm_attr *attr, bool selected)
{
	struct pm_sample_record fields;
	if (!pm_sample_decode(attr, record, &fields))
		return pm_error_damaged(walk->stream.input.name,
					"a sample is too short for its fields");
	if (selected)
		keep_stack_nodes(walk, record, &fields);
	if (pm_attr_reads_counters(attr))
		cut_counters(walk, record, &fields, selected);
	else if (selected)
		keep(walk, record);
	return NULL;
}

PM_INLINE struct pm_error *cut_sample(struct walk *walk, const struct pm_record *record)
{
	const struct pm_metadata *metadata = &walk->survey->metadata;
	struct pm_item *item = &walk->run.item;
	if (PM_UNLIKELY(!pm_run_goes_on(&walk->run, &record->body, &item->time))) {
		pm_run_start(&walk->run, &metadata->attrs, &record->body);
		walk->run_is_selected = pm_selects_origin(walk->selection, item);
	}
	walk->progress = (struct pm_progress){ walk->progress.samples + 1, item->time };
	if (!item->attr)
		return NULL;
	if (PM_UNLIKELY(item->time >= PM_NO_TIME)) // as every command counts it
		item->time = PM_MIN(walk->survey->recorded.first, walk->survey->recorded.last);
	bool selected =
		walk->run_is_selected && has_time_and_name(walk, item, walk->progress.samples - 1);
	if (selected) {
		walk->cut->sample_count++;
		pm_range_add(&walk->cut->kept_times, item->time);
	}
	if (PM_UNLIKELY(has_linked_samples(metadata, item->attr)))
		return cut_linked_sample(walk, record, item->attr, selected);
	if (selected)
		keep(walk, record);
	return NULL;
}

static bool keeps_loss(struct walk *walk, const struct pm_record *record, struct pm_item item)
{
	if (pm_range_has(walk->survey->times, item.time) &&
	    (!item.has_time || pm_ranges_pass(&walk->selection->cpus, item.cpu)))
		return true;
	pm_take_u64(&item.body); // id
	walk->cut->losses_left_out +=
		record->type == PERF_RECORD_LOST ? pm_take_u64(&item.body) : 0;
	return false;
}

// A total restates the earlier losses, and adds those that came too late to be told of. Only that
// rest belongs to the recording's end.
static void cut_loss_total(struct walk *walk, const struct pm_record *record, struct pm_item item)
{
	uint64_t total = pm_take_u64(&item.body);
	uint64_t elsewhere = record->misc & PM_MISC_LOST_TO_FILTER
				     ? 0
				     : PM_MIN(total, walk->cut->losses_left_out);
	walk->cut->losses_left_out -= elsewhere;
	uint8_t *body =
		total > elsewhere && pm_range_has(walk->survey->times, walk->survey->recorded.last)
			? amend(walk, record)
			: NULL;
	if (body) {
		pm_store_u64(body, total - elsewhere, record->body.swap);
		keep_amended(walk);
	}
}

static void cut_piped_feature(struct walk *walk, const struct pm_record *record)
{
	struct pm_cursor c = record->body;
	uint64_t feature = pm_take_u64(&c);
	uint8_t *body = amend(walk, record);
	if (body && feature == PM_FEATURE_COMPRESSION)
		pm_amend_compression(walk->cut, body + sizeof feature, pm_left(&c));
	// perf record writes it before it knows them.
	if (feature == PM_FEATURE_SAMPLE_TIMES && (pm_take_u64(&c), pm_take_u64(&c)) &&
	    !walk->place.compression)
		walk->cut->times_offset =
			pm_writer_tell(walk->writer) + PM_RECORD_HEADER_SIZE + sizeof feature;
	keep_amended(walk);
}

static void cut_description(struct walk *walk, const struct pm_record *record)
{
	struct pm_stream *stream = &walk->stream;
	uint64_t size = pm_payload_size(*record);
	struct pm_slice_mark restated;
	if (pm_take_slice_mark(*record, &restated))
		return;
	if (record->type == PM_RECORD_FEATURE) {
		cut_piped_feature(walk, record);
		return;
	}
	if (!size && record->type != PM_RECORD_AUXTRACE) {
		keep(walk, record);
		return;
	}
	uint64_t offset = pm_offset_of(&walk->place, record->body.end),
		 end = PM_MIN(stream->end, stream->input.size);
	if (offset > end || size > end - offset)
		return;
	if (record->type == PM_RECORD_AUXTRACE)
		pm_push(&walk->cut->traces,
			(struct pm_payload){ pm_writer_tell(walk->writer),
					     PM_RECORD_HEADER_SIZE + pm_left(&record->body) });
	keep(walk, record);
	pm_put_copy(walk->writer, &stream->input, (struct pm_payload){ offset, size });
}

static void cut_round(struct walk *walk)
{
	if (!walk->round_is_empty && !walk->cut->joins_streams)
		pm_put_header(walk->writer, PM_RECORD_FINISHED_ROUND, 0);
	walk->round_is_empty = true;
}

PM_OUT_OF_LINE static void cut_other(struct walk *walk, const struct pm_record *record)
{
	const struct pm_survey *survey = walk->survey;
	struct pm_item item = pm_other_item(&survey->metadata.attrs, record, &walk->progress);
	// Decoding a hardware trace takes every switch, map and buffer of its time.
	bool kept = survey->has_trace;
	switch (item.role) {
	case PM_ROLE_EVENT:
		kept |= pm_selects_origin(walk->selection, &item) &&
			has_time_and_name(walk, &item, walk->progress.samples);
		break;
	case PM_ROLE_LOSS:
		kept = keeps_loss(walk, record, item);
		break;
	case PM_ROLE_CHAIN:
		kept = !item.has_time || pm_needs_chain(&survey->needs, &item, survey->times);
		break;
	case PM_ROLE_LOSS_TOTAL:
		cut_loss_total(walk, record, item);
		return;
	case PM_ROLE_ROUND:
		cut_round(walk);
		return;
	case PM_ROLE_DESCRIPTION:
		cut_description(walk, record);
		return;
	default:
		kept |= survey->needs_all_changes || pm_needs_change(&survey->needs, record, &item);
	}
	if (kept)
		keep(walk, record);
}

static struct pm_error *cut_record(void *context, const struct pm_record *record)
{
	if (PM_LIKELY(record->type == PERF_RECORD_SAMPLE))
		return cut_sample(context, record);
	cut_other(context, record);
	return NULL;
}

static bool needs_every_record(const struct pm_survey *survey)
{
	bool linked = false;
	PM_EACH(attr, &survey->metadata.attrs.list)
		linked |= has_linked_samples(&survey->metadata, attr);
	return linked || survey->has_trace || survey->needs_all_changes || survey->stops.count;
}

// The blocks are from first up to end, and the walk's stream has just their records.
static struct pm_error *treat(struct walk *walk, enum pm_treatment treatment,
			      const struct pm_block *first, const struct pm_block *end)
{
	struct pm_stream *stream = &walk->stream;
	if (treatment == PM_COPY) {
		mark_pipe(walk);
		for (const struct pm_block *block = first; block < end; block++) {
			walk->cut->sample_count += block->sample_count;
			pm_range_join(&walk->cut->kept_times, block->samples);
		}
		pm_put_copy(walk->writer, &stream->input,
			    (struct pm_payload){ stream->start, stream->end - stream->start });
		walk->round_is_empty = false;
	}
	const struct pm_stream_sink sink = { .context = walk,
					     .record = cut_record,
					     .needs_whole_samples = true,
					     .place = &walk->place };
	bool is_cut_short;
	walk->progress = first->before;
	return treatment == PM_WALK ? pm_stream_walk(stream, &sink, &is_cut_short) : NULL;
}

struct pm_error *pm_cut_stream(struct pm_cut *cut, const struct pm_stream *stream,
			       struct pm_writer *writer)
{
	const struct pm_survey *survey = cut->survey;
	struct walk walk = { .cut = cut,
			     .survey = survey,
			     .selection = &survey->reading->selection,
			     .stream = *stream,
			     .writer = writer,
			     .round_is_empty = true,
			     .owes_mark = !survey->container.parts.attr_size && !cut->next_block,
			     .context.since = UINT64_MAX };
	const struct pm_block *block = survey->blocks.at + cut->next_block, *end = block;
	while (end < survey->blocks.at + survey->blocks.count && end->stream == stream)
		end++;
	cut->next_block = (size_t)(end - survey->blocks.at);
	uint64_t unpacked = writer->unpacked_total, packed = writer->packed_total;
	bool walks_all = needs_every_record(survey);
	struct pm_error *err = NULL;
	for (const struct pm_block *next; !err && block < end; block = next) {
		enum pm_treatment treatment = walks_all ? PM_WALK : pm_treatment_of(survey, block);
		for (next = block + 1;
		     next < end && (walks_all || pm_treatment_of(survey, next) == treatment);)
			next++;
		walk.stream.start = block->offset;
		walk.stream.end = next < end ? next->offset : stream->end;
		err = treat(&walk, treatment, block, next);
	}
	pm_writer_tell(writer);
	cut->unpacked_size += writer->unpacked_total - unpacked;
	cut->packed_size += writer->packed_total - packed;
	return err;
}

void pm_cut_deinit(struct pm_cut *cut)
{
	pm_table_deinit(&cut->recorded_totals.table);
	pm_table_deinit(&cut->kept_totals.table);
	pm_table_deinit(&cut->stack_nodes);
	free(cut->amended.at);
	free(cut->traces.at);
}
