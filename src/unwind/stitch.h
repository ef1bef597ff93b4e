// Completes stacks whose dump was too short from other samples of the same thread.
//
// Every unwound stack tells who called each of its frames. A frame is known by its return address
// and stack pointer, and more closely by the registers that it keeps across calls, which tell one
// activation from another. A truncated stack is completed only if that leads, caller by caller and
// without any choice, to the thread's first function.
#ifndef PM_UNWIND_STITCH_H
#define PM_UNWIND_STITCH_H

#include "unwind/unwind.h"

struct pm_frame_key {
	uint64_t sp, offset;
	uint64_t fingerprint; // 0 stands for all activations
	uint32_t image;
	int32_t tid;
};

struct pm_seen_frame {
	struct pm_frame_key key;
	uint32_t general; // the same frame without its fingerprint
	uint32_t caller;  // a frame, or one of the values in stitch.c
};

struct pm_cut_key {
	struct pm_row_key row; // its stack has no root for the truncation yet
	uint32_t worker, outermost;
};

struct pm_cut_stack {
	struct pm_cut_key key;
	uint64_t count, period;
};

// All zeros is ready for use. Any thread may add, and the result does not depend on their order.
struct pm_stitcher {
	pthread_mutex_t lock;
	PM_TABLE(struct pm_seen_frame) frames;
	PM_TABLE(struct pm_cut_stack) cut_stacks;
};

// Learns from a stack whose sites are the tally's, and returns its outermost frame.
uint32_t pm_stitcher_learn(struct pm_stitcher *stitcher, const struct pm_tally *tally, int32_t tid,
			   const struct pm_unwound *stack, bool complete);
// Holds back a sample of the calling worker.
void pm_stitcher_hold(struct pm_stitcher *stitcher, struct pm_row_key row, uint32_t outermost,
		      uint64_t period);
typedef void pm_stitched_function(void *context, size_t worker, struct pm_row_key row);
// Completes the stacks that were held back, or marks them as truncated. Their rows go to take or,
// if that is NULL, to their workers' tallies.
void pm_stitcher_finish(struct pm_stitcher *stitcher, struct pm_tally *tallies,
			pm_stitched_function *take, void *context);
void pm_stitcher_deinit(struct pm_stitcher *stitcher);

#endif
