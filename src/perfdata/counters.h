// Leader sampling: a sample carries running totals, and stands for how much each has grown.
//
// Growth depends on the sample before, which may be in another worker's batch. So the scan notes,
// for each batch, the totals that it starts from.
#ifndef PM_PERFDATA_COUNTERS_H
#define PM_PERFDATA_COUNTERS_H

#include "perfdata/sample.h"

struct pm_total_key {
	uint64_t id;
	int64_t tid; // an inherited event has a total for each thread
};

struct pm_total {
	struct pm_total_key key;
	uint64_t value;
};

// All zeros is empty, with every total at 0.
struct pm_totals {
	PM_TABLE(struct pm_total) table;
};

// A total that falls belongs to a new thread with an old tid.
static inline uint64_t pm_growth(uint64_t previous, uint64_t total)
{
	return total - (total < previous ? 0 : previous);
}

// Stores a counter's total, and returns the one before.
uint64_t pm_totals_exchange(struct pm_totals *totals, const struct pm_sample_record *sample,
			    struct pm_counter counter);
// Moves running on by a sample. starting gets the totals that it does not have yet, as they were.
void pm_totals_advance(struct pm_totals *running, struct pm_totals *starting,
		       struct pm_sample_record *sample);

#endif
