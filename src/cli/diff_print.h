// Prints a finished diff on standard output.
#ifndef PM_CLI_DIFF_PRINT_H
#define PM_CLI_DIFF_PRINT_H

#include "cli/cli.h"

struct diff_view {
	const struct pm_diff *diff;
	const struct pm_diff_result *result;
	size_t row_count; // how many to print
	bool regression;
};

void print_diff_json(const struct diff_view *view);
void print_diff_table(const struct diff_view *view);
// A cost in percent of the base's total, which is infinite if that is 0.
double share_of_base(const struct pm_diff_result *result, double cost);

#endif
