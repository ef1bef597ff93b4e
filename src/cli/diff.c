#include "cli/diff_print.h"
#include "cli/options.h"
#include "cli/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_ROWS 20

struct diff_request {
	struct request request;
	const char **sides[2]; // by enum pm_side
	const char *title;
	double fail_above;
	bool normalize;
};

#define OWN(member) offsetof(struct diff_request, member)

static enum exit_status wrong_usage(const char *message)
{
	put_line(stderr, "perfmill: %s", message);
	return WRONG_USAGE;
}

static enum exit_status check_inputs(struct diff_request *own)
{
	const struct request *request = &own->request;
	if (request->input_count == 2 && !*own->sides[PM_SIDE_BASE] && !*own->sides[PM_SIDE_NEW]) {
		*own->sides[PM_SIDE_BASE] = request->inputs[0];
		*own->sides[PM_SIDE_NEW] = request->inputs[1];
	} else if (request->input_count || !*own->sides[PM_SIDE_BASE] ||
		   !*own->sides[PM_SIDE_NEW]) {
		return wrong_usage("diff: needs the runs of two sides; "
				   "use --base INPUT... --new INPUT...");
	}
	return DONE;
}

static bool draws_on_stdout(const struct request *request)
{
	return request->output && strcmp(request->output, "-") == 0;
}

static enum exit_status check_output(struct request *request)
{
	if (!request->output)
		return request->format
			       ? wrong_usage("--format: is that of the flame graph; add -o OUT")
			       : DONE;
	if (draws_on_stdout(request) && request->json)
		return wrong_usage("--json: needs standard output, as does -o -; name a file");
	const struct pm_format *format;
	struct pm_error *error = pm_format_find(request->format
							?: draws_on_stdout(request) ? "svg"
										    : NULL,
						request->output, &format);
	pm_error_destroy(error); // it would suggest all formats
	request->format = format ? format->name : "";
	if (strcmp(request->format, "svg") == 0 || strcmp(request->format, "html") == 0)
		return DONE;
	put_line(stderr,
		 "perfmill: %s: a diff is drawn as svg or html; use -o NAME.svg or NAME.html",
		 request->output);
	return WRONG_USAGE;
}

// A report for every run would bury the result, so a side shows the one with most to say.
struct worst_report {
	char *text;
	size_t lines;
};

static void drop_report(const struct worst_report *report)
{
	free(report->text);
}

static void keep_if_worse(struct worst_report *worst, const struct pm_profile *profile,
			  const char *path)
{
	struct worst_report report = { 0 };
	size_t size;
	FILE *to = open_memstream(&report.text, &size);
	if (!to)
		return;
	fputs("perfmill: ", to);
	put_text(to, path);
	fputs(": ", to);
	print_trust(to, "", profile, PM_TRUST_MAIN_EVENT, NULL);
	if (fclose(to) == 0)
		for (const char *at = report.text; (at = strchr(at, '\n')); at++)
			report.lines++;
	drop_report(report.lines > worst->lines ? worst : &report);
	if (report.lines > worst->lines)
		*worst = report;
}

static void print_report(const struct worst_report *report)
{
	for (const char *line = report->text, *end; line && (end = strchr(line, '\n'));
	     line = end + 1)
		fprintf(stderr, "%s%.*s\n",
			line == report->text ? "" : "perfmill:   ", (int)(end - line), line);
}

static enum exit_status add_side(const struct diff_request *own, struct pm_diff *diff,
				 enum pm_side side, struct worst_report *worst)
{
	struct request one = own->request;
	one.input_count = 1;
	for (one.inputs = own->sides[side]; *one.inputs; one.inputs++) {
		OWNED_PROFILE profile = NULL;
		enum exit_status status;
		one.quiet = own->request.quiet;
		if ((status = load_profile(&one, &profile)) ||
		    (status = report_error(pm_diff_add(diff, side, profile, *one.inputs))))
			return status;
		if (!one.quiet)
			keep_if_worse(worst, profile, *one.inputs);
		one.quiet = true; // which leaves the warnings
		report_profile(&one, profile, true, NULL);
		if (!pm_profile_trust(profile, PM_TRUST_ALL_EVENTS)->samples &&
		    !pm_profile_warning(profile, 0))
			put_line(
				stderr,
				"perfmill: warning: %s: has no samples, and counts as a run that cost nothing",
				*one.inputs);
	}
	return DONE;
}

static enum exit_status draw(const struct diff_request *own, const struct pm_diff *diff)
{
	const struct pm_write_options options = { .size = sizeof options,
						  .format = own->request.format,
						  .title = own->title };
	return report_error(pm_profile_write(pm_diff_profile(diff), own->request.output, &options));
}

static enum exit_status say_unjudged(const struct diff_request *own,
				     const struct pm_diff_result *result)
{
	bool gated = own->fail_above >= 0;
	const char *start = gated ? "--fail-above" : "warning";
	if (!result->row_count)
		put_line(stderr, "perfmill: %s: no samples to judge; check the runs", start);
	else if (gated || own->request.json || draws_on_stdout(&own->request))
		put_line(stderr,
			 "perfmill: %s: too few runs to judge (%zu base, %zu new); "
			 "record at least %d of each, and better 5",
			 start, result->runs[PM_SIDE_BASE], result->runs[PM_SIDE_NEW],
			 PM_DIFF_MIN_RUNS);
	return gated ? FAILED : DONE;
}

static enum exit_status conclude(const struct diff_request *own, const struct diff_view *view)
{
	const struct pm_diff_result *result = view->result;
	if (!result->judged)
		return say_unjudged(own, result);
	if (view->regression) {
		put_line(
			stderr,
			"perfmill: regression: a significant growth of %.1f%% of the base's total, "
			"above the limit of %g%%",
			share_of_base(result, result->growth), own->fail_above);
		return REGRESSION;
	}
	double largest = result->total.change;
	const struct pm_diff_row *row;
	for (size_t i = 0; (row = pm_diff_row(view->diff, i)); i++)
		largest = fmax(largest, row->change);
	if (own->fail_above >= 0 && share_of_base(result, largest) > own->fail_above)
		put_line(stderr,
			 "perfmill: warning: a growth of %.1f%% of the base's total is within the "
			 "noise; record more runs to tell",
			 share_of_base(result, largest));
	return DONE;
}

static void drop_diff(struct pm_diff **slot)
{
	pm_diff_destroy(*slot);
}

static enum exit_status compare(struct request *request)
{
	struct diff_request *own = (void *)request;
	const struct pm_diff_options options = { .size = sizeof options,
						 .weight = request->weight,
						 .normalize = own->normalize,
						 .keep_stacks = request->output };
	__attribute__((cleanup(drop_diff))) struct pm_diff *diff = NULL;
	__attribute__((cleanup(drop_report))) struct worst_report of_base = { 0 }, of_new = { 0 };
	struct diff_view view = { 0 };
	enum exit_status status;
	if ((status = check_inputs(own)) || (status = check_output(request)) ||
	    (status = report_error(pm_diff_create(&options, &diff))) ||
	    (status = add_side(own, diff, PM_SIDE_BASE, &of_base)) ||
	    (status = add_side(own, diff, PM_SIDE_NEW, &of_new)) ||
	    (status = report_error(pm_diff_finish(diff, &view.result))) ||
	    (request->output && (status = draw(own, diff))))
		return status;

	view.diff = diff;
	view.regression = own->fail_above >= 0 &&
			  share_of_base(view.result, view.result->growth) > own->fail_above;
	view.row_count = request->rows >= 0 ? (size_t)request->rows
			 : request->json    ? 0
					    : DEFAULT_ROWS;
	if (!view.row_count || view.row_count > view.result->row_count)
		view.row_count = view.result->row_count;
	if (!draws_on_stdout(request))
		(request->json ? print_diff_json : print_diff_table)(&view);
	(void)fflush(stdout); // main() reports a failure
	print_report(&of_base);
	print_report(&of_new);
	return conclude(own, &view);
}

const struct command diff_command = {
	.name = "diff",
	.arguments = "--base INPUT... --new INPUT... [--fail-above PERCENT] [OPTION...]",
	.purpose = "compare the runs of two builds, and tell real changes from noise",
	.request_size = sizeof(struct diff_request),
	.has_no_default_input = true,
	.options = READING_OPTIONS(
		{ "base", 0, INPUTS, OWN(sides[PM_SIDE_BASE]), "INPUT...",
		  "the runs before the change, one in each file" },
		{ "new", 0, INPUTS, OWN(sides[PM_SIDE_NEW]), "INPUT...", "the runs after it" },
		{ "fail-above", 0, REAL, OWN(fail_above), "PERCENT",
		  "exit 3 on more significant growth than this" },
		{ "normalize", 0, FLAG, OWN(normalize), NULL, "compare shares, not cost per run" },
		{ "rows", 'n', NUMBER, IN_REQUEST(rows), "ROWS", "how many to print; 0 is all" },
		{ "json", 0, FLAG, IN_REQUEST(json), NULL, "print JSON" },
		{ "output", 'o', TEXT, IN_REQUEST(output), "OUT",
		  "also write a differential flame graph" },
		{ "format", 'f', TEXT, IN_REQUEST(format), "svg|html",
		  "its format; by default from its ending" },
		{ "title", 0, TEXT, OWN(title), "TEXT", "its heading" }),
	.examples = "  perfmill diff before.data after.data -o diff.svg\n"
		    "  perfmill diff --base old.*.data --new new.*.data\n"
		    "  perfmill diff --base old.*.data --new new.*.data --fail-above 2 --json\n",
	.run = compare,
};
