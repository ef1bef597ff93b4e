#include "import/script_line.h"

#include "base/file.h"

#include <ctype.h>

// The least widths of padded numbers, with the blank before them.
#define TID_WIDTH 6
#define PERIOD_WIDTH 10
#define ADDRESS_WIDTH 17

bool pm_take_seconds(struct pm_text *text, uint64_t *nanoseconds)
{
	if (!pm_take_decimal(text, nanoseconds) || !pm_take_prefix(text, "."))
		return false;
	uint64_t unit = PM_NS_PER_SECOND;
	for (*nanoseconds *= unit; text->length && pm_is_digit(*text->at); pm_skip(text, 1))
		*nanoseconds += (uint64_t)(*text->at - '0') * (unit /= 10);
	return true;
}

static bool is_time(struct pm_text word, uint64_t *time)
{
	return pm_take_seconds(&word, time) && pm_text_is(word, ":");
}

static bool is_decimal(struct pm_text word, uint64_t *number)
{
	return pm_take_decimal(&word, number) && !word.length;
}

// Only our own text has negative ones, from a profile of differences.
static bool is_period(struct pm_text word, uint64_t *period)
{
	bool negative = pm_take_prefix(&word, "-"), valid = is_decimal(word, period);
	if (valid && negative)
		*period = -*period;
	return valid;
}

static bool is_hex(struct pm_text word, uint64_t *number)
{
	return pm_take_hex_digits(&word, number) && !word.length;
}

static bool is_event(struct pm_text word)
{
	return word.length > 1 && word.at[word.length - 1] == ':';
}

static bool take_id(struct pm_text *text, int32_t *id)
{
	uint64_t number = UINT64_MAX;
	bool valid = pm_take_prefix(text, "-1") || pm_take_decimal(text, &number);
	*id = (int32_t)number;
	return valid;
}

static bool is_cpu(struct pm_text word, int32_t *cpu)
{
	return pm_take_prefix(&word, "[") &&
	       (pm_take_prefix(&word, "-001") ? (*cpu = -1) : take_id(&word, cpu)) &&
	       pm_text_is(word, "]");
}

static bool is_thread(struct pm_text word, int32_t *pid, int32_t *tid)
{
	*pid = -1;
	if (!take_id(&word, tid))
		return false;
	if (!pm_take_prefix(&word, "/"))
		return !word.length;
	*pid = *tid;
	return take_id(&word, tid) && !word.length;
}

static bool is_made_of(struct pm_text word, const char *characters)
{
	while (word.length && strchr(characters, *word.at))
		pm_skip(&word, 1);
	return !word.length;
}

static bool is_id(struct pm_text word)
{
	int32_t first, second;
	return is_cpu(word, &first) || is_thread(word, &first, &second);
}

// Drops -F +tod and +misc from the end of the fields.
static void drop_extras(struct pm_text *fields)
{
	struct pm_text rest = *fields, word = pm_take_last_word(&rest);
	if (word.length > strlen("00:00:00") && word.at[2] == ':' &&
	    is_made_of(word, "0123456789:.")) {
		pm_take_last_word(&rest);
		*fields = rest;
		word = pm_take_last_word(&rest);
	}
	struct pm_text earlier = rest;
	if (is_made_of(word, "KUHGgMESp") && is_id(pm_take_last_word(&earlier)))
		*fields = rest;
}

// Reads the fields before the time from the right, as a thread's name can look like any of them.
static void parse_thread(struct pm_text fields, struct pm_script_head *head)
{
	int32_t cpu, pid, tid;
	drop_extras(&fields);
	struct pm_text rest = fields;
	if (is_cpu(pm_take_last_word(&rest), &cpu)) {
		head->cpu = cpu;
		fields = rest;
	}
	rest = fields;
	struct pm_text word = pm_take_last_word(&rest);
	bool padded = (size_t)(word.at - rest.at) + word.length - rest.length >= TID_WIDTH;
	if (is_thread(word, &pid, &tid) &&
	    (padded || !rest.length || pid != -1 || head->has_time || head->cpu != -1)) {
		head->pid = pid;
		head->tid = tid;
		fields = rest;
	}
	head->comm = pm_trim(fields);
}

// Takes a word, and says whether it was a hexadecimal number padded as addresses are.
static bool take_address(struct pm_text *text, struct pm_text *word)
{
	size_t before = text->length;
	uint64_t address;
	*word = pm_take_word(text);
	return before - text->length >= ADDRESS_WIDTH && is_hex(*word, &address);
}

// The sampled address comes after a tracepoint's arguments and the address of any data.
static struct pm_text find_frame(struct pm_text rest)
{
	struct pm_text frame = { rest.at, 0 }, whole = pm_trim(rest), word;
	while (rest.length)
		if (take_address(&rest, &word))
			frame = (struct pm_text){ word.at, word.length + rest.length };
	uint64_t address;
	rest = whole;
	bool unpadded = !frame.length && pm_take_suffix(&rest, ")") && pm_take_hex(&rest, &address);
	return unpadded ? whole : frame;
}

static void parse_after_time(struct pm_text rest, struct pm_script_head *head)
{
	struct pm_text ahead = rest, word;
	if (!take_address(&ahead, &word) && is_period(word, &head->period)) {
		head->has_period = true;
		rest = ahead;
		word = pm_take_word(&ahead);
	}
	if (is_event(word)) {
		head->event = (struct pm_text){ word.at, word.length - 1 };
		rest = ahead;
	}
	head->frame = find_frame(rest);
	head->side_band = pm_take_prefix(&word, "PERF_RECORD_");
}

// A word of a thread's name can end with a colon too. After an event come an address, nothing, or a
// tracepoint's arguments.
static bool ends_fields(struct pm_text event, struct pm_text rest)
{
	struct pm_text next;
	return memchr(event.at, ':', event.length - 1) || take_address(&rest, &next) ||
	       !next.length;
}

// The fields end at the event or at the first address.
static void parse_without_time(struct pm_text line, struct pm_script_head *head)
{
	struct pm_text fields = line, rest = line, word, previous = { line.at, 0 };
	for (; rest.length && !head->certain; previous = word) {
		size_t before = line.length - rest.length;
		if (take_address(&rest, &word)) {
			fields.length = PM_MIN(fields.length, before);
			break;
		}
		if (is_event(word) && (is_id(previous) || ends_fields(word, rest))) {
			fields.length = before;
			head->event = (struct pm_text){ word.at, word.length - 1 };
			head->certain = is_id(previous);
		}
		head->side_band |= pm_starts_with_text(word, "PERF_RECORD_");
	}
	head->frame = find_frame(
		(struct pm_text){ line.at + fields.length, line.length - fields.length });
	rest = fields;
	word = pm_take_last_word(&rest);
	head->has_period =
		(size_t)(word.at - rest.at) + word.length - rest.length >= PERIOD_WIDTH &&
		is_decimal(word, &head->period);
	parse_thread(head->has_period ? rest : fields, head);
}

struct pm_script_head pm_parse_script_head(struct pm_text line)
{
	struct pm_script_head head = { .event.at = line.at, .pid = -1, .tid = -1, .cpu = -1 };
	for (struct pm_text rest = line; rest.length;) {
		struct pm_text word = pm_take_word(&rest);
		if (is_event(word) && is_time(word, &head.time)) {
			head.certain = head.has_time = true;
			parse_thread((struct pm_text){ line.at, (size_t)(word.at - line.at) },
				     &head);
			parse_after_time(rest, &head);
			return head;
		}
	}
	parse_without_time(line, &head);
	return head;
}

static void drop_offset(struct pm_text *text)
{
	struct pm_text rest = *text;
	while (rest.length && isxdigit((unsigned char)rest.at[rest.length - 1]))
		rest.length--;
	if (pm_take_suffix(&rest, "+0x"))
		*text = rest;
}

// Where the object's parenthesis opens, or NULL. Paths and symbols can both hold parentheses.
static const char *find_object(struct pm_text text)
{
	const char *open =
		memmem(text.at, text.length, " (/", 3) ?: memmem(text.at, text.length, " ([", 3);
	if (!text.length || text.at[text.length - 1] != ')')
		return open && memchr(open, ')', (size_t)(text.at + text.length - open)) ? open + 1
											 : NULL;
	size_t depth = 0, at = text.length;
	while (at-- && (depth += (size_t)((text.at[at] == ')') - (text.at[at] == '('))))
		;
	bool balanced = !depth && (!at || pm_is_blank(text.at[at - 1]));
	if (balanced && (!open || strchr("/[", text.at[at + 1])))
		return text.at + at;
	return open ? open + 1 : NULL;
}

static void parse_symbol_and_object(struct pm_text text, struct pm_script_frame *frame)
{
	frame->inlined = pm_take_suffix(&text, "(inlined)");
	text = pm_trim(text);
	const char *open = frame->inlined ? NULL : find_object(text);
	if (open) {
		// Fields such as registers may follow.
		const char *close = memrchr(open, ')', (size_t)(text.at + text.length - open));
		frame->object = (struct pm_text){ open + 1, (size_t)(close - open - 1) };
		drop_offset(&frame->object);
		text.length = (size_t)(open - text.at);
	}
	frame->symbol = pm_trim(text);
	drop_offset(&frame->symbol);
}

// "  file.c:12", or "  object[1f]" where perf knows no line.
static void take_source_line(struct pm_text *text, struct pm_script_frame *frame)
{
	struct pm_text rest = *text;
	if (!pm_take_prefix(&rest, "  ") || !rest.length || pm_is_blank(*rest.at))
		return;
	struct pm_text line = pm_take_until(&rest, '\n');
	struct pm_script_head head = pm_parse_script_head(line);
	if (head.certain || head.frame.length)
		return;
	*text = rest;
	line = pm_trim(line);
	frame->inlined |= pm_take_suffix(&line, " (inlined)");
	const char *colon = memrchr(line.at, ':', line.length);
	if (!colon)
		return;
	struct pm_text file = { line.at, (size_t)(colon - line.at) };
	uint64_t number;
	pm_skip(&line, file.length + 1);
	if (is_decimal(line, &number) && !pm_text_is(file, "??")) {
		frame->file = file;
		frame->line = (uint32_t)number;
	}
}

bool pm_take_script_frame(struct pm_text *text, struct pm_script_frame *frame)
{
	struct pm_text rest = *text, line = pm_take_until(&rest, '\n');
	*frame = (struct pm_script_frame){ .object.at = line.at, .file.at = line.at };
	if (!is_hex(pm_take_word(&line), &frame->address))
		return false;
	parse_symbol_and_object(pm_trim(line), frame);
	take_source_line(&rest, frame);
	*text = rest;
	return true;
}
