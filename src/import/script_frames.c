#include "import/script_frames.h"

#include "import/image_kind.h"
#include "import/script_line.h"
#include "profile/names.h"

static struct pm_line named_line(struct pm_strings *strings, struct pm_text symbol)
{
	struct pm_line line = pm_text_line(pm_intern_text(strings, symbol.at, symbol.length));
	line.function = pm_tidy_rust_name(strings, line.function);
	return line;
}

// Java's perf-map-agent writes "a::f->b::g" for g inlined into f.
static void add_java_inlines(struct pm_text_worker *worker, struct pm_text *symbol)
{
	if (memchr(symbol->at, ' ', symbol->length) || !memmem(symbol->at, symbol->length, "::", 2))
		return;
	for (size_t at = symbol->length - 1; at > 2; at--)
		if (memcmp(symbol->at + at - 2, "->", 2) == 0 && at < symbol->length) {
			struct pm_text callee = { symbol->at + at, symbol->length - at };
			pm_push(&worker->lines, named_line(worker->strings, callee));
			symbol->length = at - 2;
		}
}

static void add_lines(struct pm_text_worker *worker, struct pm_script_frame frame, const char *path,
		      enum pm_image_kind kind)
{
	if (kind == PM_IMAGE_JIT)
		add_java_inlines(worker, &frame.symbol);
	struct pm_line line;
	if (frame.symbol.length && !pm_text_is(frame.symbol, "[unknown]"))
		line = named_line(worker->strings, frame.symbol);
	else
		line = pm_text_line(pm_intern_format(
			worker->strings, "[%s]",
			kind == PM_IMAGE_UNKNOWN ? "unknown" : pm_base_name(path)));
	line.file = pm_intern_text(worker->strings, frame.file.at, frame.file.length);
	line.line = frame.line;
	pm_push(&worker->lines, line);
}

static uint32_t make_site(struct pm_text_worker *worker, struct pm_text location)
{
	uint32_t image = PM_UNKNOWN_IMAGE;
	uint64_t address = 0;
	worker->lines.count = 0;
	for (struct pm_script_frame frame; pm_take_script_frame(&location, &frame);) {
		const char *path =
			pm_intern_text(worker->strings, frame.object.at, frame.object.length);
		enum pm_image_kind kind = pm_kind_by_path(path);
		add_lines(worker, frame, path, kind);
		image = pm_text_image(worker, frame.object, kind);
		address = frame.address;
	}
	return pm_text_site(worker, image, address);
}

// perf also calls a function inlined if its debug information and its symbol differ in name. No
// frame at that address follows then, and the location is left open.
static struct pm_text take_location(struct pm_text *text, bool *open)
{
	struct pm_text location = { text->at, 0 }, rest = *text;
	struct pm_script_frame frame;
	*open = true;
	for (uint64_t address = 0; *open && pm_take_script_frame(&rest, &frame);
	     address = frame.address) {
		if (location.length &&
		    (frame.address != address || (*location.at == '\t' && *text->at != '\t')))
			break;
		*open = frame.inlined;
		*text = rest;
		location.length = (size_t)(rest.at - location.at);
	}
	return location;
}

// The usual frame is one line with no more to it, which needs no parsing to be told.
static bool find_plain_line(struct pm_text rest, struct pm_text *location)
{
	struct pm_text line;
	if (!pm_take_line(&rest, &line) || pm_starts_with_text(rest, "  "))
		return false;
	*location = (struct pm_text){ line.at, line.length + 1 };
	line = pm_trim(line);
	return !pm_take_suffix(&line, "(inlined)");
}

static struct pm_memo_entry *look_up(struct pm_text_worker *worker, struct pm_text *text,
				     bool *open)
{
	struct pm_text location, rest = *text;
	*open = false;
	if (!find_plain_line(rest, &location))
		location = take_location(&rest, open);
	bool is_new;
	struct pm_memo_entry *entry = pm_memo_get(&worker->frames, location, &is_new);
	if (is_new)
		entry->value = make_site(worker, location);
	if (!entry || entry->value == PM_UNKNOWN_SITE)
		return NULL;
	pm_skip(text, location.length);
	pm_push(&worker->sites, entry->value);
	return entry;
}

bool pm_take_script_location(struct pm_text_worker *worker, struct pm_text *text)
{
	bool open;
	return look_up(worker, text, &open);
}

bool pm_take_script_chain(struct pm_text_worker *worker, struct pm_text *text)
{
	bool open;
	struct pm_memo_entry *last = look_up(worker, text, &open), *next;
	struct pm_text rest = *text;
	for (; last && rest.length && *rest.at == '\t'; last = next) {
		next = pm_memo_guess(last, rest);
		if (PM_LIKELY(next && rest.at[next->length] != ' ')) {
			pm_skip(&rest, next->length);
			pm_push(&worker->sites, next->value);
		} else if ((next = look_up(worker, &rest, &open))) {
			last->next = open ? NULL : next;
		} else {
			break;
		}
	}
	*text = rest;
	return last;
}
