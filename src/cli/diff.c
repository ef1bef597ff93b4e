#include "cli/diff_print.h"
#include "cli/diff_runs.h"
#include "cli/options.h"
#include "cli/text.h"

#include <math.h>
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
	size_t from_stdin = 0;
	for (size_t side = 0; side < COUNT(own->sides); side++)
		for (const char **path = own->sides[side]; *path; path++)
			from_stdin += strcmp(*path, "-") == 0;
	return from_stdin > 1
		       ? wrong_usage("-: standard input holds one run; name files for the others")
		       : DONE;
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
	__attribute__((cleanup(drop_runs))) struct runs runs = { 0 };
	struct diff_view view = { 0 };
	request->read.skip_callers = !options.keep_stacks;
	enum exit_status status;
	if ((status = check_inputs(own)) || (status = check_output(request)) ||
	    (status = report_error(pm_diff_create(&options, &diff))) ||
	    (status = list_runs(&runs, own->sides)) || (status = add_runs(&runs, request, diff)) ||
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
	print_run_reports(&runs);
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
