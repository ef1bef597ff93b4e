// Inputs are read side by side, but each adds its images and events to the profile in its turn.
// Their ids, and so the output, are then those that reading one input after another would give.
#ifndef PM_INPUT_TURNS_H
#define PM_INPUT_TURNS_H

#include "base/pool.h"

#include <pthread.h>
#include <stdatomic.h>

struct pm_turns {
	struct pm_pool *pool;
	struct pm_job job; // that reads the inputs, an index for each
	pthread_mutex_t lock;
	bool *ended; // by input
	atomic_size_t current;
};

// Helps with other inputs' samples until all earlier inputs have had their turn.
void pm_turns_wait(struct pm_turns *turns, size_t input);
// It need not have come yet, and may have ended before.
void pm_turns_end(struct pm_turns *turns, size_t input);

#endif
