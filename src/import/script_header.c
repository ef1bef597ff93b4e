#include "import/script_header.h"

#include "base/file.h"
#include "import/formats.h"
#include "import/pieces.h"
#include "import/script_line.h"

#include <time.h>

// Messages from perf may come before the first sample.
#define LINES_TO_TRY 32
#define LEAST_ADDRESS 0x10000
#define MS_PER_SECOND 1000

// What follows key in text, or nothing.
static struct pm_text after(struct pm_text text, const char *key)
{
	const char *found = memmem(text.at, text.length, key, strlen(key));
	pm_skip(&text, found ? (size_t)(found - text.at) + strlen(key) : text.length);
	return text;
}

// "name = cycles, , size = 128, { sample_period, sample_freq } = 999, ..., freq = 1, ..."
static struct pm_script_event parse_event(struct pm_text value, struct pm_strings *strings)
{
	struct pm_text rest = after(value, "name = "), name = pm_take_word(&rest);
	struct pm_text number = after(value, "sample_freq } = ");
	pm_take_suffix(&name, ",");
	struct pm_script_event event = { .name = pm_intern_text(strings, name.at, name.length),
					 .has_rate = after(value, ", freq = ").length };
	pm_take_decimal(&number, &event.period_or_rate);
	return event;
}

// perf prints the time at which the recording was saved, in the local zone.
static int64_t parse_date(const char *text)
{
	struct tm date = { .tm_isdst = -1 };
	time_t seconds = strptime(text, "%a %b %d %T %Y", &date) ? mktime(&date) : 0;
	return pm_nanoseconds((struct timespec){ .tv_sec = PM_MAX(seconds, 0) });
}

// "DATE = 1596572399.5 (TOD) = 75.25 (monotonic)"
static int64_t parse_clock_offset(struct pm_text value)
{
	struct pm_text wall_text = after(value, " = "), clock_text = after(wall_text, " = ");
	uint64_t wall, clock;
	bool valid = pm_take_seconds(&wall_text, &wall) && pm_take_seconds(&clock_text, &clock);
	return valid ? (int64_t)(wall - clock) : 0;
}

static void parse_comment(struct pm_text line, struct pm_script_header *header,
			  struct pm_strings *strings)
{
	struct pm_summary *summary = &header->summary;
	const struct {
		const char *key, **value;
	} texts[] = {
		{ "# hostname", &summary->hostname }, { "# os release", &summary->kernel_release },
		{ "# arch", &summary->arch },	      { "# perf version", &summary->perf_version },
		{ "# cpudesc", &summary->cpu },	      { "# cmdline", &summary->command },
	};
	struct pm_text key = pm_trim(pm_take_until(&line, ':')), value = pm_trim(line);
	for (size_t i = 0; i < PM_COUNT(texts); i++)
		if (pm_text_is(key, texts[i].key))
			*texts[i].value = pm_intern_text(strings, value.at, value.length);
	uint64_t duration;
	if (pm_text_is(key, "# event"))
		pm_push(&header->events, parse_event(value, strings));
	else if (pm_text_is(key, "# captured on"))
		header->end_unix_ns = parse_date(pm_intern_text(strings, value.at, value.length));
	else if (pm_text_is(key, "# reference time"))
		header->clock_offset_ns = parse_clock_offset(value);
	else if (pm_text_is(key, "# sample duration") && pm_take_seconds(&value, &duration))
		summary->duration_ns = duration / MS_PER_SECOND;
}

// Whether text starts with a frame of a call chain, and that padded as perf does.
static bool starts_with_padded_frame(struct pm_text text)
{
	struct pm_text line = pm_take_until(&text, '\n');
	return pm_starts_with_text(line, "\t") && pm_parse_script_head(line).frame.length;
}

// A sample of few fields and no call chain. A table's row can look much the same.
static bool is_bare_sample(struct pm_text line)
{
	struct pm_text frame = pm_parse_script_head(line).frame;
	uint64_t address;
	return pm_starts_with_text(line, " ") && pm_take_hex(&frame, &address) &&
	       address >= LEAST_ADDRESS && frame.length && !pm_is_digit(*frame.at);
}

static bool is_sample(const struct pm_script_head *head, struct pm_text rest)
{
	struct pm_script_frame frame;
	bool has_numbers = head->tid != -1 || head->cpu != -1 || head->has_period;
	if (head->has_time && has_numbers && (head->event.length || head->side_band))
		return true;
	return starts_with_padded_frame(rest) ||
	       (head->certain && (head->frame.length ||
				  (pm_take_script_frame(&rest, &frame) && frame.object.length)));
}

// Notes how the first sample looks, or returns false if there is none.
static bool find_sample(struct pm_text text, struct pm_script_header *header)
{
	for (size_t tried = 0; text.length && tried < LINES_TO_TRY;) {
		if ((header->headless = starts_with_padded_frame(text)))
			return true;
		struct pm_text line = pm_take_until(&text, '\n');
		if (!pm_trim(line).length || pm_is_script_comment(line))
			continue;
		struct pm_script_head head = pm_parse_script_head(line);
		header->certain_heads = head.certain;
		if (is_sample(&head, text) || (!tried && is_bare_sample(line)))
			return true;
		tried += !head.side_band;
	}
	return false;
}

bool pm_is_script(struct pm_cursor start)
{
	struct pm_text text = pm_start_as_text(start);
	bool has_header =
		pm_starts_with_text(text, "# ========") && after(text, "\n# captured on").length;
	return has_header || find_sample(text, &(struct pm_script_header){ 0 });
}

struct pm_script_header pm_parse_script_header(struct pm_text start, struct pm_strings *strings)
{
	struct pm_script_header header = { 0 };
	find_sample(start, &header);
	for (struct pm_text line; pm_take_line(&start, &line);)
		if (pm_is_script_comment(line))
			parse_comment(line, &header, strings);
	return header;
}
