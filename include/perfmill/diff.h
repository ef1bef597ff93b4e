// Part of perfmill.h: comparing the runs of two builds.
//
// Create a diff, add each run's profile to its side, and finish it. A diff keeps nothing of a
// profile, so only one need be in memory at a time. It belongs to one thread at a time.
#ifndef PERFMILL_DIFF_H
#define PERFMILL_DIFF_H

// With fewer runs on a side, nothing shows how much runs vary.
#define PM_DIFF_MIN_RUNS 2
// The least chance that all intervals of a diff together hold their true changes.
#define PM_DIFF_CONFIDENCE 0.95

struct pm_diff;

enum pm_side {
	PM_SIDE_BASE,
	PM_SIDE_NEW,
};

struct pm_diff_options {
	size_t size;
	enum pm_weight weight;
	bool normalize;	  // compare shares of each run's total, in percent
	bool keep_stacks; // for pm_diff_profile()
};

// Costs are means over a side's runs.
struct pm_diff_row {
	const char *name;   // without what varies between builds, such as ".isra.0"
	const char *object; // the path of the first that had the function, or empty
	double before, after, change;
	double low, high; // the change's interval; NAN if the diff is not judged
	bool tested;	  // otherwise it is too small to matter, and its interval includes 0
	bool significant; // its interval excludes 0
};

struct pm_diff_result {
	const char *event, *unit;
	size_t runs[2]; // by enum pm_side
	bool judged;	// there are samples, and PM_DIFF_MIN_RUNS on each side
	struct pm_diff_row total;
	// The sum of the functions' significant growths, or the total's if that is more.
	double growth;
	size_t row_count, tested_count;
};

struct pm_error *pm_diff_create(const struct pm_diff_options *options, struct pm_diff **out);
void pm_diff_destroy(struct pm_diff *diff);

// Adds one run, which must measure the same event as the first. name is for messages.
struct pm_error *pm_diff_add(struct pm_diff *diff, enum pm_side side,
			     const struct pm_profile *profile, const char *name);
// Needs a run on each side, and ends the adding. All results live as long as the diff.
struct pm_error *pm_diff_finish(struct pm_diff *diff, const struct pm_diff_result **out);

// Self costs of functions, largest change first, whichever its direction.
const struct pm_diff_row *pm_diff_row(const struct pm_diff *diff, size_t index);
// Both sides' stacks, which pm_profile_write() draws as a differential flame graph in the formats
// svg and html. Event 0 is the base and event 1 the new side, each with the weights of one mean
// run; normalize scales the new side to the base's total. NULL without keep_stacks.
const struct pm_profile *pm_diff_profile(const struct pm_diff *diff);

#endif
