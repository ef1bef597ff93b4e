// Reads the runs of a diff, and keeps what there is to say about their trust.
#ifndef PM_CLI_DIFF_RUNS_H
#define PM_CLI_DIFF_RUNS_H

#include "cli/cli.h"

// A report for every run would bury the result, so a side shows the one with most to say.
struct run_report {
	char *text;
	size_t lines;
};

// All zeros is the start. All members are by enum pm_side.
struct runs {
	const char **paths[2]; // each list ends with NULL
	size_t added[2];
	struct run_report worst[2];
};

// Each file of a directory or list is a run of its own. Both lists in sides end with NULL.
enum exit_status list_runs(struct runs *runs, const char **const sides[2]);
enum exit_status add_runs(struct runs *runs, const struct request *request, struct pm_diff *diff);
void print_run_reports(const struct runs *runs);
void drop_runs(const struct runs *runs);

#endif
