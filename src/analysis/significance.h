// Which changes in the costs of functions are more than noise.
//
// Runs are folded into running moments, so memory does not depend on their number. A function's
// variation has two parts. Drift follows the run's total, and is one risk for all functions. The
// rest is its own, and a further risk for each function tested. docs/diff.md has the method.
#ifndef PM_ANALYSIS_SIGNIFICANCE_H
#define PM_ANALYSIS_SIGNIFICANCE_H

#include "base/memory.h"
#include "perfmill.h"

#define PM_SIDES 2

// One cost over one side's runs. All zeros is right for a cost that has been 0 so far.
struct pm_moments {
	double mean;
	double squares;	 // the sum of its squared deviations
	double products; // the sum of its deviations times those of the run's total
	double sampling; // the sum of the variances that sampling alone would give it
	double samples;
	double last; // the latest run's weight
};

struct pm_series {
	struct pm_moments sides[PM_SIDES];
};

struct pm_cost {
	double weight, samples;
};

// Adds a side's run number runs, from 1. Add the run to total first, with moments being total.
void pm_moments_add(struct pm_moments *moments, size_t runs, struct pm_cost cost,
		    const struct pm_moments *total);

// Fills in the figures of result and of a row for each series. result's runs and row_count are set.
void pm_judge(const struct pm_series *total, const struct pm_series *series,
	      struct pm_diff_row *rows, struct pm_diff_result *result);

#endif
