// Reads folded stacks: "comm;root;...;leaf WEIGHT".
#include "import/formats.h"
#include "import/text_worker.h"

#define GENERATED_PATH "[generated]"

#include <stdatomic.h>

#define MARK_LENGTH (sizeof "_[k]" - 1)
// One line in so many may be something else, such as another tool's message.
#define STRAY_SHARE 4

struct folded {
	struct pm_pieces pieces;
	uint32_t event;
	atomic_bool has_stacks;
};

static bool is_filler(struct pm_text line)
{
	return !line.length || pm_text_is(line, "#") || pm_take_prefix(&line, "# ");
}

// Takes the weight from the end of a trimmed line. A negative one wraps.
static bool take_weight(struct pm_text *line, uint64_t *weight)
{
	struct pm_text number = pm_take_last_word(line);
	bool negative = pm_take_prefix(&number, "-");
	if (!line->length || !pm_take_decimal(&number, weight))
		return false;
	if (pm_take_prefix(&number, "."))
		while (pm_take_prefix(&number, "0"))
			;
	*weight = negative ? -*weight : *weight;
	return !number.length;
}

// The letter of the mark that a frame ends with, or 0.
static char mark_of(struct pm_text frame)
{
	if (frame.length <= MARK_LENGTH)
		return 0;
	const char *mark = frame.at + frame.length - MARK_LENGTH;
	bool known = memcmp(mark, "_[", 2) == 0 && mark[3] == ']' && strchr("kjis", mark[2]);
	return (char)(known ? mark[2] : 0);
}

// Takes a frame together with those that are inlined into it.
static struct pm_text take_location(struct pm_text *stack)
{
	struct pm_text location = pm_take_until(stack, ';');
	for (struct pm_text rest = *stack, frame; mark_of(frame = pm_take_until(&rest, ';')) == 'i';
	     *stack = rest)
		location.length += 1 + frame.length;
	return location;
}

static uint32_t make_site(struct pm_text_worker *worker, struct pm_text location)
{
	char outer_mark = 0;
	worker->lines.count = 0;
	do {
		struct pm_text frame = pm_take_until(&location, ';');
		char mark = mark_of(frame);
		frame.length -= mark ? MARK_LENGTH : 0;
		if (!worker->lines.count)
			outer_mark = mark;
		frame = frame.length ? frame : PM_TEXT("[unknown]");
		pm_push(&worker->lines,
			pm_text_line(pm_intern_text(worker->strings, frame.at, frame.length)));
	} while (location.length);
	pm_reverse(&worker->lines);
	uint32_t image = PM_UNKNOWN_IMAGE;
	if (outer_mark == 'k')
		image = pm_text_image(worker, PM_TEXT(PM_KERNEL_PATH), PM_IMAGE_KERNEL);
	else if (outer_mark == 'j')
		image = pm_text_image(worker, PM_TEXT(GENERATED_PATH), PM_IMAGE_JIT);
	return pm_text_site(worker, image, 0);
}

static void add_line(struct pm_text_worker *worker, struct pm_text stack, uint64_t weight,
		     uint32_t event)
{
	struct pm_thread thread = { .comm = pm_empty, .pid = -1, .tid = -1, .cpu = -1 };
	if (memchr(stack.at, ';', stack.length))
		thread.comm = pm_text_comm(worker, pm_take_until(&stack, ';'));
	struct pm_row_key row = { .thread = pm_reading_thread(worker->reading, thread),
				  .event = event };
	if (row.thread == PM_NO_ID)
		return;
	worker->sites.count = 0;
	do {
		bool is_new;
		struct pm_text location = take_location(&stack);
		struct pm_memo_entry *entry = pm_memo_get(&worker->frames, location, &is_new);
		if (!entry)
			return;
		if (is_new)
			entry->value = make_site(worker, location);
		row.inferred += row.inferred == worker->sites.count && mark_of(location) == 's';
		pm_push(&worker->sites, entry->value);
	} while (stack.length);
	pm_reverse(&worker->sites);
	row.stack = pm_tree_path(&worker->tally->stacks, worker->sites.at, worker->sites.count);
	pm_tally_add(worker->tally, row, weight, weight);
}

static void work(void *context, size_t index)
{
	(void)index;
	struct folded *folded = context;
	PM_CLEANUP(pm_text_worker_deinit)
	struct pm_text_worker worker = pm_text_worker(&folded->pieces);
	bool has_stacks = false;
	for (struct pm_text piece, line; pm_next_piece(&folded->pieces, &worker.buffer, &piece);)
		while (pm_take_line(&piece, &line)) {
			struct pm_text stack = pm_trim(line);
			uint64_t weight;
			if (is_filler(stack))
				continue;
			if (take_weight(&stack, &weight)) {
				add_line(&worker, stack, weight, folded->event);
				has_stacks = true;
			} else {
				pm_note_skipped_line(&folded->pieces, line);
			}
		}
	if (has_stacks)
		folded->has_stacks = true;
}

static size_t find_cut(const void *context, struct pm_text text)
{
	(void)context;
	const char *newline = memrchr(text.at, '\n', text.length);
	return newline ? (size_t)(newline + 1 - text.at) : 0;
}

// Prose can end its lines with numbers too, so without a semicolon a stack must be one word.
bool pm_is_folded(struct pm_cursor start)
{
	struct pm_text text = pm_start_as_text(start);
	if (pm_left(&start) == PM_PEEK_SIZE) {
		size_t whole_lines = find_cut(NULL, text);
		if (!whole_lines)
			return memchr(text.at, ';', text.length);
		text.length = whole_lines;
	}
	size_t stacks = 0, strays = 0;
	bool nested = false, spaced = false;
	while (text.length) {
		struct pm_text whole = pm_take_until(&text, '\n'), line = pm_trim(whole);
		uint64_t weight;
		if (is_filler(line))
			continue;
		if (!take_weight(&line, &weight)) {
			strays++;
			continue;
		}
		stacks++;
		nested |= memchr(line.at, ';', line.length) != NULL;
		spaced |=
			memchr(whole.at, ' ', whole.length) != memrchr(whole.at, ' ', whole.length);
	}
	return nested ? strays <= (stacks + strays) / STRAY_SHARE : stacks && !strays && !spaced;
}

bool pm_is_named_as_text(const char *path)
{
	static const char *const endings[] = { ".txt", ".script", ".folded", ".collapsed" };
	for (size_t i = 0; i < PM_COUNT(endings); i++)
		if (pm_ends_with(path, endings[i]))
			return true;
	return false;
}

struct pm_error *pm_folded_read(struct pm_reading *reading, struct pm_input *input)
{
	struct folded folded = { .pieces = { reading, input, find_cut, .context = NULL } };
	struct pm_event event = { .call_graph = PM_CALL_GRAPH_GIVEN };
	struct pm_error *err;
	if ((err = pm_reading_check_fields(reading, false, false)) ||
	    (err = pm_text_check_ids(reading, false, false)))
		return err;
	// Only another input can tell which event these stacks are of.
	const char *wanted = reading->selection.event;
	if (wanted && reading->input_count == 1 && strcmp(wanted, PM_WEIGHT_EVENT) != 0) {
		pm_reading_skip_event(reading, PM_WEIGHT_EVENT);
		pm_reading_describe(reading, (struct pm_summary){ 0 });
		return NULL;
	}
	if ((err = pm_reading_add_event(reading, event, &folded.event)))
		return err;
	folded.event = folded.event == PM_UNNAMED_EVENT ? PM_UNCOUNTED_EVENT : folded.event;
	// These are all the images that its frames can name.
	pm_text_add_image(reading, PM_TEXT(PM_KERNEL_PATH), PM_IMAGE_KERNEL);
	pm_text_add_image(reading, PM_TEXT(GENERATED_PATH), PM_IMAGE_JIT);
	if ((err = pm_reading_end_turn(reading)))
		return err;
	if (!input->start.count)
		pm_profile_warn(reading->profile, "%s: is empty, and so has no samples",
				input->name);
	else if ((err = pm_pieces_read(&folded.pieces, work, &folded)))
		return err;
	else if (!folded.has_stacks) // a first line too long to peek at was taken on trust

		return pm_error_unknown_format(input->name);
	pm_reading_describe(reading, (struct pm_summary){ 0 });
	return NULL;
}
