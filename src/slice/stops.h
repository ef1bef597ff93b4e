// The threads that are off the CPU as a slice starts, and the earlier records that say so.
#ifndef PM_SLICE_STOPS_H
#define PM_SLICE_STOPS_H

#include "slice/item.h"

struct pm_survey;

// The times of a thread's last records before the slice, or 0.
struct pm_stopped_thread {
	int32_t key, pid;
	uint64_t born, ran, stack, switch_out, exited;
};

// Walks the recording once more, when the survey knows its times but has not settled its needs.
struct pm_error *pm_find_stops(struct pm_survey *survey);
// item is a sample or an event, from before the slice.
bool pm_tells_of_stop(const struct pm_survey *survey, const struct pm_item *item);

#endif
