#include "cli/options.h"
#include "tui/viewer.h"

static enum exit_status view(struct request *request)
{
	request->read.keep_threads = true;
	OWNED_PROFILE profile = NULL;
	enum exit_status status = check_terminal() ?: load_profile(request, &profile) ?: open_terminal();
	if (status)
		return status;
	run_viewer((struct view_request *)request, profile);
	close_terminal();
	report_profile(request, profile, false, NULL);
	return DONE;
}

static void print_more_help(void)
{
	putchar('\n');
	print_keys(stdout);
}

#define OWN(member) offsetof(struct view_request, member)

const struct command view_command = {
	.name = "view",
	.arguments = "[INPUT...] [OPTION...]",
	.purpose = "explore trees, a flame graph, source and instructions in the terminal",
	.request_size = sizeof(struct view_request),
	.options = READING_OPTIONS(
		{ "by", 0, CHOICE, IN_REQUEST(by), "function|line",
		  "what a row stands for at first" },
		{ "source-dir", 0, LIST, OWN(source_dirs), "DIR",
		  "also look here for source files; may be repeated" },
		{ "syntax", 0, CHOICE, OWN(intel_syntax), "att|intel", "of x86 instructions" }),
	.print_more_help = print_more_help,
	.examples = "  perfmill view\n"
		    "  perfmill view heap.pb.gz --by line\n"
		    "  perf record -g -o - -- ./app | perfmill view -\n",
	.run = view,
};
