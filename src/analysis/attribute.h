// Shares out the weight of samples among the things that their frames belong to.
#ifndef PM_ANALYSIS_ATTRIBUTE_H
#define PM_ANALYSIS_ATTRIBUTE_H

#include "analysis/frames.h"

struct pm_share {
	uint64_t self, total;
};

// The number of the group that a frame counts for, or PM_NO_ID for none.
typedef uint32_t pm_group_function(void *context, const struct pm_location *location,
				   const struct pm_line *line);

// Returns each group's share, to free, or NULL if memory ran out. A stack adds to a group's total
// once, however many of its frames belong there. The cost follows the tree, not the stacks' depth.
struct pm_share *pm_attribute(const struct pm_profile *profile, const struct pm_measure *measure,
			      pm_group_function *group_of, void *context);
// The same where location i counts for groups[starts[i]] to groups[starts[i + 1] - 1], which are
// below group_count. The first of them gets the self weight.
struct pm_share *pm_attribute_listed(const struct pm_profile *profile,
				     const struct pm_measure *measure, const uint32_t *starts,
				     const uint32_t *groups, size_t group_count);

#endif
