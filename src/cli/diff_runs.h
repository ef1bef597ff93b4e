// Reads the runs of a diff, and keeps what there is to say about their trust.
#ifndef PM_CLI_DIFF_RUNS_H
#define PM_CLI_DIFF_RUNS_H

#include "cli/cli.h"

// A report for every run would bury the result, so a side shows the one with most to say.
struct run_report {
	char *text;
	size_t lines;
};

// Set paths and zero the rest. Both members are by enum pm_side.
struct runs {
	const char **paths[2]; // each list ends with NULL
	struct run_report worst[2];
};

enum exit_status add_runs(struct runs *runs, const struct request *request, struct pm_diff *diff);
void print_run_reports(const struct runs *runs);
void drop_run_reports(const struct runs *runs);

#endif
