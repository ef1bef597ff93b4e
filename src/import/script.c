// Reads the text of `perf script`.
#include "import/formats.h"
#include "import/script_frames.h"
#include "import/script_header.h"
#include "import/script_line.h"
#include "profile/ledger.h"

#define MODIFIERS "ukhIGHpPSDWeb"

struct known_event {
	const char *key; // its name
	uint32_t id;	 // PM_NO_ID if it is not selected
	bool is_joined;	 // with another, which then takes no third
};

struct script {
	struct pm_pieces pieces;
	struct pm_script_header header;
	bool surveying;	     // for the samples' times alone
	bool has_exact_name; // of --event, which then finds no variants
	struct pm_range selected_times;
	struct pm_range times[PM_MAX_THREADS]; // of all samples, by worker
	PM_TABLE(struct known_event) events;   // for the worker whose turn it is
};

struct parser {
	struct script *script;
	struct pm_text_worker worker;
	struct pm_memo events; // values are ids
	struct pm_range times;
};

// A sample's frames are in the worker's sites.
struct sample {
	struct pm_script_head head;
	bool chained;
	bool damaged; // a line of its chain was not understood
};

static bool is_selected(const struct script *script, const char *name)
{
	const char *wanted = script->pieces.reading->selection.event;
	return !wanted || strcmp(name, wanted) == 0 ||
	       (!script->has_exact_name && pm_event_is_variant(name, wanted));
}

static struct pm_event describe_event(const struct script *script, const char *name,
				      const struct sample *sample)
{
	bool weighed = sample->head.has_period;
	bool clock = weighed && (pm_is_cpu_clock(name) || pm_is_waiting_clock(name));
	struct pm_event event = {
		.name = *name ? name : NULL,
		.unit = pm_intern(&script->pieces.reading->profile->strings,
				  clock ? "nanoseconds" : "count"),
		.call_graph = sample->chained ? PM_CALL_GRAPH_GIVEN : PM_CALL_GRAPH_NONE,
	};
	PM_EACH(listed, &script->header.events) {
		if (listed->name != name || !weighed || !listed->period_or_rate)
			continue;
		if (!listed->has_rate)
			event.interval = (int64_t)listed->period_or_rate;
		else if (clock)
			event.interval = (int64_t)(PM_NS_PER_SECOND / listed->period_or_rate);
	}
	return event;
}

static bool adds_modifiers(const char *name, const char *bare)
{
	size_t length = strlen(bare);
	return length && strncmp(name, bare, length) == 0 && name[length] == ':' &&
	       !name[length + 1 + strspn(name + length + 1, MODIFIERS)];
}

// inferno takes one-line samples of "cycles" and "cycles:u" for one event, and so do we unless the
// header or --event tells them apart. Two sets of modifiers, which it joins too, stay two events.
static struct known_event *find_namesake(const struct script *script, const char *name,
					 const struct sample *sample)
{
	if (sample->chained || script->header.events.count ||
	    script->pieces.reading->selection.event)
		return NULL;
	PM_EACH(event, &script->events)
		if (!event->is_joined &&
		    (adds_modifiers(name, event->key) || adds_modifiers(event->key, name)))
			return event;
	return NULL;
}

// Called in the worker's turn, so that events are added in the order of their first samples.
static uint32_t find_event(struct script *script, const struct sample *sample)
{
	struct pm_reading *reading = script->pieces.reading;
	const struct pm_script_head *head = &sample->head;
	const char *name =
		pm_intern_text(&reading->profile->strings, head->event.at, head->event.length);
	if (!*name && script->header.events.count == 1)
		name = script->header.events.at->name;
	struct known_event *event = pm_table_find(&script->events, name);
	if (event || !(event = pm_table_get(&script->events, name)))
		return event ? event->id : PM_NO_ID;
	if (!is_selected(script, *name ? name : PM_WEIGHT_EVENT))
		return event->id = pm_reading_skip_event(reading, *name ? name : PM_WEIGHT_EVENT);
	struct known_event *namesake = find_namesake(script, name, sample);
	if (namesake) {
		pm_profile_warn(
			reading->profile,
			"%s: %s is counted as %s, as inferno does; --event takes either alone",
			reading->source->name, name, namesake->key);
		event->is_joined = namesake->is_joined = true;
		return event->id = namesake->id;
	}
	event->id = PM_NO_ID;
	struct pm_error *err = pm_reading_check_fields(reading, head->has_time, head->cpu != -1);
	err = err ?: pm_text_check_ids(reading, head->pid != -1, head->tid != -1);
	err = err
		      ?: pm_reading_add_event(reading, describe_event(script, name, sample),
					      &event->id);
	pm_pieces_fail(&script->pieces, err);
	return event->id;
}

static uint32_t event_of(struct parser *parser, const struct sample *sample)
{
	bool is_new;
	struct pm_memo_entry *entry = pm_memo_get(&parser->events, sample->head.event, &is_new);
	if (is_new) {
		pm_wait_for_turn(&parser->script->pieces);
		entry->value = find_event(parser->script, sample);
	}
	return entry ? entry->value : PM_NO_ID;
}

static void add_sample(struct parser *parser, const struct sample *sample)
{
	struct pm_text_worker *worker = &parser->worker;
	struct pm_reading *reading = worker->reading;
	const struct pm_script_head *head = &sample->head;
	const struct pm_range *selected = &parser->script->selected_times;
	if (head->has_time) {
		parser->times.first = PM_MIN(parser->times.first, head->time);
		parser->times.last = PM_MAX(parser->times.last, head->time);
	}
	if (parser->script->surveying)
		return;
	uint32_t event = event_of(parser, sample);
	struct pm_row_key row = { .event = (uint16_t)event };
	if (event == PM_NO_ID || head->time < selected->first || head->time > selected->last ||
	    !pm_ranges_pass(&reading->selection.cpus, (uint32_t)head->cpu))
		return;
	row.thread = pm_reading_thread(reading,
				       (struct pm_thread){ .comm = pm_text_comm(worker, head->comm),
							   .pid = head->pid,
							   .tid = head->tid,
							   .cpu = head->cpu });
	if (row.thread == PM_NO_ID ||
	    (!worker->sites.count && !pm_push(&worker->sites, PM_UNKNOWN_SITE)))
		return;
	if (head->has_time)
		row.time = pm_reading_time(reading, &reading->censuses[pm_worker()], head->time);
	const uint32_t *sites = worker->sites.at;
	struct pm_leaf leaf = { worker->tally->sites.at[*sites].key,
				pm_tree_path(&worker->tally->stacks, sites + 1,
					     worker->sites.count - 1) };
	pm_tally_queue(worker->tally, (struct pm_queued_sample){
					      leaf, row, head->has_period ? head->period : 1, 1 });
}

static struct pm_text first_line(struct pm_text text)
{
	return pm_take_until(&text, '\n');
}

static bool is_empty_line(struct pm_text line)
{
	return !pm_trim(line).length;
}

// Editors and terminals turn a frame's tab into spaces, or drop it.
static bool starts_with_frame(struct pm_text text, const struct pm_script_head *head)
{
	if (pm_starts_with_text(text, "\t"))
		return true;
	struct pm_text line = first_line(text);
	return head->certain && !head->frame.length && !is_empty_line(line) &&
	       !pm_parse_script_head(line).certain;
}

// Takes the sample's frames. rest starts after its head.
static void take_frames(struct parser *parser, struct sample *sample, struct pm_text *rest)
{
	struct pm_text_worker *worker = &parser->worker;
	worker->sites.count = 0;
	while (starts_with_frame(*rest, &sample->head)) {
		if (pm_take_script_chain(worker, rest))
			continue;
		if (!pm_starts_with_text(*rest, "\t") || is_empty_line(first_line(*rest)))
			break;
		pm_note_skipped_line(worker->pieces, pm_take_until(rest, '\n'));
		sample->damaged = true;
	}
	sample->chained = worker->sites.count || (rest->length && is_empty_line(first_line(*rest)));
	if (worker->sites.count || !sample->head.frame.length)
		return;
	struct pm_text text = { sample->head.frame.at,
				(size_t)(rest->at + rest->length - sample->head.frame.at) };
	if (pm_take_script_location(worker, &text))
		*rest = text;
}

// Whether a line that has no frames under it is still a sample.
static bool stands_alone(const struct pm_script_head *head)
{
	return head->certain || head->frame.length || head->has_period || head->tid != -1;
}

// Whether a sample that has no frames was parted from them by an empty line.
static bool is_torn(struct pm_text rest)
{
	return is_empty_line(pm_take_until(&rest, '\n')) && pm_starts_with_text(rest, "\t");
}

// Fields such as registers, instructions and source code follow a sample's frames.
static bool is_trailer(struct pm_text line, const struct pm_script_head *head, struct pm_text rest,
		       bool after_frames)
{
	if (pm_starts_with_text(line, " ilen:") || pm_starts_with_text(line, " insn:"))
		return true;
	if (head->certain || pm_starts_with_text(rest, "\t"))
		return false;
	return *line.at == '|' || (after_frames && *line.at == ' ' && !head->frame.length);
}

// Returns whether the sample had frames.
static bool take_sample(struct parser *parser, struct sample *sample, struct pm_text line,
			struct pm_text *rest)
{
	take_frames(parser, sample, rest);
	bool has_frames = parser->worker.sites.count;
	if (has_frames || (stands_alone(&sample->head) && !sample->damaged && !is_torn(*rest)))
		add_sample(parser, sample);
	else if (line.length && !stands_alone(&sample->head))
		pm_note_skipped_line(&parser->script->pieces, line);
	return has_frames;
}

// Takes what comes next: a sample, or something else. Returns whether it ended with frames.
static bool take_record(struct parser *parser, struct pm_text *rest, bool after_frames)
{
	struct pm_text before = *rest, line = pm_take_until(rest, '\n');
	if (is_empty_line(line) || pm_is_script_comment(line))
		return false;
	if (*line.at == '\t') {
		if (!parser->script->header.headless) {
			pm_note_skipped_line(&parser->script->pieces, line);
			return false;
		}
		*rest = before;
		line.length = 0;
	}
	struct sample sample = { .head = pm_parse_script_head(line) };
	if (sample.head.side_band) {
		while (pm_starts_with_text(*rest, "\t"))
			pm_take_until(rest, '\n');
		return false;
	}
	return is_trailer(line, &sample.head, *rest, after_frames) ||
	       take_sample(parser, &sample, line, rest);
}

static void work(void *context, size_t index)
{
	struct script *script = context;
	struct parser parser = { script, pm_text_worker(&script->pieces),
				 .times.first = UINT64_MAX };
	for (struct pm_text piece; pm_next_piece(&script->pieces, &parser.worker.buffer, &piece);)
		for (bool after_frames = false; piece.length && !pm_starved;)
			after_frames = take_record(&parser, &piece, after_frames);
	pm_tally_flush(parser.worker.tally);
	script->times[index] = parser.times;
	pm_memo_deinit(&parser.events);
	pm_text_worker_deinit(&parser.worker);
}

// A sample starts after an empty line or, where there are no call chains, with any head.
static size_t find_cut(const void *context, struct pm_text text)
{
	const struct pm_script_header *header = context;
	const char *end = memrchr(text.at, '\n', text.length);
	for (const char *before; end && (before = memrchr(text.at, '\n', (size_t)(end - text.at)));
	     end = before) {
		struct pm_text line = { before + 1, (size_t)(end - before - 1) };
		if (is_empty_line(line))
			return (size_t)(end + 1 - text.at);
		if (*line.at == '\t')
			continue;
		struct pm_script_head head = pm_parse_script_head(line);
		if (head.certain || (!header->certain_heads && stands_alone(&head)))
			return (size_t)(line.at - text.at);
	}
	return 0;
}

// Returns the times of all samples, selected or not.
static struct pm_error *read_samples(struct script *script, struct pm_reading *reading,
				     struct pm_input *input, struct pm_range *times)
{
	script->pieces = (struct pm_pieces){ reading, input, find_cut, .context = &script->header };
	struct pm_error *err = pm_pieces_read(&script->pieces, work, script);
	*times = script->times[0];
	for (size_t i = 1; i < pm_pool_size(reading->pool); i++) {
		times->first = PM_MIN(times->first, script->times[i].first);
		times->last = PM_MAX(times->last, script->times[i].last);
	}
	return err;
}

static struct pm_error *select_times(struct script *script, struct pm_reading *reading,
				     struct pm_input *input)
{
	const struct pm_selection *selection = &reading->selection;
	struct pm_range times = { 0, 0 };
	struct pm_error *err = NULL;
	script->surveying = pm_selects_by_percent(selection) ||
			    selection->from.kind == PM_TIME_RELATIVE ||
			    selection->to.kind == PM_TIME_RELATIVE;
	if (script->surveying)
		err = (input->seekable ? NULL : pm_input_spool(input))
			      ?: read_samples(script, reading, input, &times);
	script->surveying = false;
	script->selected_times = pm_selected_times(selection, times);
	return err;
}

static bool names_event(const struct script *script, struct pm_text start, const char *name)
{
	PM_EACH(listed, &script->header.events)
		if (strcmp(listed->name, name) == 0)
			return true;
	for (struct pm_text line; pm_take_line(&start, &line);)
		if (pm_text_is(pm_parse_script_head(line).event, name))
			return true;
	return false;
}

static void describe(struct pm_reading *reading, const struct pm_script_header *header,
		     struct pm_range times)
{
	struct pm_summary summary = header->summary;
	uint64_t end = (uint64_t)header->end_unix_ns;
	if (times.first <= times.last) {
		summary.duration_ns = 0; // that of the selected samples
		reading->source->clock_offset_ns =
			header->clock_offset_ns ?: (int64_t)(end ? end - times.last : 0);
		if (header->clock_offset_ns && reading->profile->ledger)
			pm_push(&reading->profile->ledger->clocks,
				(struct pm_clock){ .to_unix = (uint64_t)header->clock_offset_ns,
						   .knows_unix = true });
	} else if (end) {
		summary.start_unix_ns = (int64_t)(end - summary.duration_ns);
	}
	pm_reading_describe(reading, summary);
}

static void script_deinit(struct script *script)
{
	free(script->header.events.at);
	pm_table_deinit(&script->events);
}

struct pm_error *pm_script_read(struct pm_reading *reading, struct pm_input *input)
{
	struct pm_strings *strings = &reading->profile->strings;
	struct pm_text start =
		pm_start_as_text(pm_cursor(input->start.at, input->start.count, false));
	PM_CLEANUP(script_deinit)
	struct script script = { .header = pm_parse_script_header(start, strings) };
	reading->source->hostname = script.header.summary.hostname ?: pm_empty;
	const char *wanted = reading->selection.event;
	script.has_exact_name = wanted && names_event(&script, start, wanted);
	struct pm_range times;
	struct pm_error *err;
	if ((err = select_times(&script, reading, input)) ||
	    (err = read_samples(&script, reading, input, &times)))
		return err;
	if (!script.events.count)
		return pm_error_new(
			PM_ERROR_UNSUPPORTED,
			"%s: is text from perf script, but has no samples; record it again",
			input->name);
	describe(reading, &script.header, times);
	return NULL;
}
