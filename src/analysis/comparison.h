// What the runs of a diff have in common: their functions, matched by name, and the stacks of
// those.
#ifndef PM_ANALYSIS_COMPARISON_H
#define PM_ANALYSIS_COMPARISON_H

#include "analysis/significance.h"
#include "object/demangle.h"
#include "profile/tally.h"

struct pm_function {
	const char *key;	      // its stable name
	const struct pm_image *image; // the first that had it
	uint32_t bare;		      // the function of this name without arguments; perhaps itself
};

struct pm_known_name {
	const char *key; // as a run has it
	uint32_t function;
};

struct pm_side_weights {
	double sides[PM_SIDES];
};

struct pm_comparison {
	struct pm_profile *profile; // owns all strings
	struct pm_demangler demangler;
	const char *program; // the file name of the first run's busiest, or NULL
	PM_TABLE(struct pm_known_name) names;
	PM_TABLE(struct pm_function) functions;
	struct pm_tree stacks;			   // labelled with functions
	PM_VECTOR(struct pm_side_weights) weights; // by stack, over all runs
};

// One run on its way in.
struct pm_compared_run {
	const struct pm_profile *profile;
	size_t event;
	enum pm_weight weight;
	enum pm_side side;
	const struct pm_image *renamed; // its program, if the first run's has another name
	uint32_t
		*functions; // by the run's string id: a function's id plus 1, or 0 if not known yet
};

// Deinitialize it even after a failure.
bool pm_comparison_init(struct pm_comparison *comparison);
void pm_comparison_deinit(struct pm_comparison *comparison);

// Two builds often have two names, which code without symbols would go by. Call this first.
void pm_comparison_match_program(struct pm_comparison *comparison, struct pm_compared_run *run);
// The id of the function of one of the run's lines, or 0 if memory ran out.
uint32_t pm_comparison_function(struct pm_comparison *comparison, const struct pm_compared_run *run,
				const struct pm_location *location, uint32_t line);
// Notes the run's files, losses and trust.
void pm_comparison_describe(struct pm_comparison *comparison, const struct pm_compared_run *run);
void pm_comparison_add_stacks(struct pm_comparison *comparison, const struct pm_compared_run *run);
// Makes the profile whole, with each side's weights scaled. bare drops the names' arguments.
void pm_comparison_finish(struct pm_comparison *comparison, const struct pm_event *event,
			  struct pm_side_weights scales, bool bare);

#endif
