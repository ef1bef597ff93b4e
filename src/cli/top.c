#include "cli/json.h"
#include "cli/options.h"
#include "cli/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_ROWS 30
#define FIGURES_WIDTH 42
#define OBJECT_WIDTH 20
#define NARROWEST_NAME 24

static void print_json(const struct pm_top *top, enum pm_top_by by, size_t count)
{
	struct json json = { 0 };
	json_open(&json, NULL, '{');
	json_text(&json, "event", top->event);
	json_text(&json, "unit", top->unit);
	json_number(&json, "total", top->total);
	json_open(&json, "rows", '[');
	for (size_t i = 0; i < count; i++) {
		const struct pm_top_row *row = pm_top_row(top, i);
		json_open(&json, NULL, '{');
		json_text(&json, "name", row->name);
		json_text(&json, "object", row->object);
		if (by == PM_TOP_LINE) {
			json_text(&json, "file", row->file);
			json_number(&json, "line", row->line);
		} else if (by == PM_TOP_THREAD) {
			json_number(&json, "pid", row->pid);
			json_number(&json, "tid", row->tid);
		}
		json_number(&json, "self", row->self);
		json_number(&json, "total", row->total);
		json_close(&json, '}');
	}
	json_close(&json, ']');
	json_close(&json, '}');
}

// What tells a row from others of its name.
static const char *place_of(const struct pm_top_row *row, enum pm_top_by by, char text[256])
{
	if (by == PM_TOP_THREAD)
		snprintf(text, 256, "%" PRId32 "/%" PRId32, row->pid, row->tid);
	else if (row->line)
		snprintf(text, 256, "%.200s:%" PRIu32, basename(row->file), row->line);
	else
		return basename(row->object);
	return text;
}

static void print_text(const struct pm_top *top, enum pm_top_by by, size_t count)
{
	static const char *const headings[][2] = {
		[PM_TOP_FUNCTION] = { "object", "function" },
		[PM_TOP_LINE] = { "line", "function" },
		[PM_TOP_FILE] = { "object", "file" },
		[PM_TOP_OBJECT] = { "object", "path" },
		[PM_TOP_THREAD] = { "pid/tid", "thread" },
	};
	char self[32], total[32], text[256];
	size_t width = terminal_width(), taken = FIGURES_WIDTH + OBJECT_WIDTH + 2;
	size_t name_width = !width			     ? 0
			    : width > taken + NARROWEST_NAME ? width - taken
							     : NARROWEST_NAME;
	bool is_time = strcmp(top->unit, "nanoseconds") == 0;
	put_line(stdout, "%s: %s%s%s in all; %zu of %zu rows", top->event,
		 format_weight(top->total, top->unit, total), is_time ? "" : " ",
		 is_time ? "" : top->unit, count, top->row_count);
	printf("%12s %6s  %12s %6s  %-*s  %s\n", "self", "", "total", "", OBJECT_WIDTH,
	       headings[by][0], headings[by][1]);
	for (size_t i = 0; i < count; i++) {
		const struct pm_top_row *row = pm_top_row(top, i);
		const char *place = place_of(row, by, text);
		printf("%12s %5.1f%%  %12s %5.1f%%  ", format_weight(row->self, top->unit, self),
		       percent(row->self, top->total), format_weight(row->total, top->unit, total),
		       percent(row->total, top->total));
		put_fitted(stdout, place, width ? OBJECT_WIDTH : 0);
		printf("%*s",
		       2 + (strlen(place) < OBJECT_WIDTH ? OBJECT_WIDTH - (int)strlen(place) : 0),
		       "");
		put_fitted(stdout, row->name, name_width);
		putchar('\n');
	}
}

static enum exit_status top(struct request *request)
{
	const struct pm_top_options options = { .size = sizeof options,
						.by = request->by,
						.weight = request->weight };
	request->read.keep_threads = options.by == PM_TOP_THREAD;
	OWNED_PROFILE profile = NULL;
	struct pm_top *ranking;
	enum exit_status status;
	if ((status = load_profile(request, &profile)) ||
	    (status = report_error(pm_top_create(profile, &options, &ranking))))
		return status;
	size_t count = request->rows >= 0 ? (size_t)request->rows
		       : request->json	  ? 0
					  : DEFAULT_ROWS;
	if (!count || count > ranking->row_count)
		count = ranking->row_count;
	(request->json ? print_json : print_text)(ranking, options.by, count);
	pm_top_destroy(ranking);
	report_profile(request, profile, true, NULL);
	return DONE;
}

const struct command top_command = {
	.name = "top",
	.arguments = "[INPUT...] [--by WHAT] [--json] [OPTION...]",
	.purpose = "rank functions, lines, files, objects or threads by self and total cost",
	.options = READING_OPTIONS(
		{ "by", 0, CHOICE, IN_REQUEST(by), "function|line|file|object|thread",
		  "what to rank" },
		{ "rows", 'n', NUMBER, IN_REQUEST(rows), "ROWS", "how many to print; 0 is all" },
		{ "json", 0, FLAG, IN_REQUEST(json), NULL, "print JSON" }),
	.examples = "  perfmill top\n"
		    "  perfmill top --by line --focus '^parse_' -n 10\n"
		    "  perfmill top system.data --by thread --json\n",
	.run = top,
};
