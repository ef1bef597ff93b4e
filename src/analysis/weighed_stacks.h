// The stacks that count for one view of a profile, with their frames and sums.
#ifndef PM_ANALYSIS_WEIGHED_STACKS_H
#define PM_ANALYSIS_WEIGHED_STACKS_H

#include "analysis/frames.h"

struct pm_weighed_stack {
	uint32_t parent, end; // end is past its last descendant
	uint32_t first, last; // among the frames' ids: its innermost and outermost
	uint64_t self, total;
};

// In preorder. The first is the root, which has no frames; every other has at least one.
struct pm_weighed_stacks {
	struct pm_frames frames;
	PM_VECTOR(struct pm_weighed_stack) stacks;
};

// detail is as for pm_frames_init(). With threads, their names are the outermost frames.
// Deinitialize it even after a failure.
bool pm_weighed_stacks_init(struct pm_weighed_stacks *tree, const struct pm_profile *profile,
			    const struct pm_measure *measure, unsigned detail, bool threads);
void pm_weighed_stacks_deinit(struct pm_weighed_stacks *tree);

#endif
