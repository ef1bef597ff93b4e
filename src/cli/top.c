#include "cli/json.h"
#include "cli/options.h"
#include "cli/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_ROWS 30
#define OBJECT_WIDTH 20
#define NARROWEST_NAME 8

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

static void print_text(const struct pm_profile *profile, const struct pm_top *top,
		       enum pm_top_by by, size_t count)
{
	static const char *const headings[][2] = {
		[PM_TOP_FUNCTION] = { "object", "function" },
		[PM_TOP_LINE] = { "line", "function" },
		[PM_TOP_FILE] = { "object", "file" },
		[PM_TOP_OBJECT] = { "object", "path" },
		[PM_TOP_THREAD] = { "pid/tid", "thread" },
	};
	const struct figures figures = figures_for(top->total, top->unit);
	size_t room = room_after(&figures, 2);
	size_t place_width = room && room / 3 < OBJECT_WIDTH ? room / 3 + 1 : OBJECT_WIDTH;
	size_t name_width = !room				      ? 0
			    : room > place_width + 2 + NARROWEST_NAME ? room - place_width - 2
								      : NARROWEST_NAME;
	put_total(profile, top->event, &figures);
	printf("; %zu of %zu rows\n", count, top->row_count);
	put_figure_heading(&figures, "self");
	put_figure_heading(&figures, "total");
	printf("%-*s  %s\n", (int)place_width, headings[by][0], headings[by][1]);
	for (size_t i = 0; i < count; i++) {
		const struct pm_top_row *row = pm_top_row(top, i);
		char text[256];
		put_figure(&figures, row->self);
		put_figure(&figures, row->total);
		put_style(DIM);
		size_t used = put_fitted(stdout, place_of(row, by, text), room ? place_width : 0);
		put_style(PLAIN);
		printf("%*s", 2 + (int)(used < place_width ? place_width - used : 0), "");
		put_name(stdout, row->name, name_width);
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
	if (request->json)
		print_json(ranking, options.by, count);
	else
		print_text(profile, ranking, options.by, count);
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
