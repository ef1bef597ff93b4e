// Where one binary ran. Counts add up in any order, and grow only with its distinct addresses.
//
// A trace is a taken branch together with the straight run of code after it. That is one look-up
// for each entry of a branch stack, and keeps what BOLT needs beyond AutoFDO's three maps.
#ifndef PM_FDO_COUNTS_H
#define PM_FDO_COUNTS_H

#include "base/table.h"
#include "perfmill.h"

// In place of an offset.
#define PM_OUTSIDE (UINT64_MAX - 1) // in another object
#define PM_UNSEEN UINT64_MAX	    // the input does not have this part of the trace

struct pm_trace_key {
	uint64_t from, to, end;
};

struct pm_trace {
	struct pm_trace_key key;
	uint64_t count, mispredicted;
};

// The samples at one offset.
struct pm_hit {
	uint64_t key, count;
	uint64_t first_time; // 0 if unknown
};

// All zeros is empty.
struct pm_counts {
	PM_TABLE(struct pm_trace) traces;
	PM_TABLE(struct pm_hit) hits;
	uint64_t samples, plain_samples; // the latter came without branches
	uint64_t dropped[PM_FDO_DROP_REASONS];
};

// Compilers keep counts as signed numbers.
PM_INLINE uint64_t pm_count_sum(uint64_t a, uint64_t b)
{
	uint64_t sum;
	return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : PM_MIN(sum, INT64_MAX);
}

PM_INLINE uint64_t pm_count_product(uint64_t a, uint64_t b)
{
	uint64_t product;
	return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : PM_MIN(product, INT64_MAX);
}

PM_INLINE void pm_count_add(uint64_t *count, uint64_t more)
{
	*count = pm_count_sum(*count, more);
}

PM_INLINE bool pm_is_offset(uint64_t offset)
{
	return offset < PM_OUTSIDE;
}

PM_INLINE void pm_counts_add_trace(struct pm_counts *counts, struct pm_trace trace)
{
	struct pm_trace *sum = pm_table_get(&counts->traces, trace.key);
	if (sum) {
		pm_count_add(&sum->count, trace.count);
		sum->mispredicted += trace.mispredicted;
	}
}

void pm_counts_add_hit(struct pm_counts *counts, struct pm_hit hit);
// Adds from to into, and leaves it empty.
void pm_counts_move(struct pm_counts *into, struct pm_counts *from);
void pm_counts_deinit(struct pm_counts *counts);

struct pm_count_list {
	struct pm_fdo_count *at;
	size_t count, capacity;
};

// Sorts by from and to, and adds up what is equal in both.
void pm_count_list_settle(struct pm_count_list *list);

// Fills in the three maps and what follows from them. Release them even after a failure.
void pm_maps_init(struct pm_fdo_counts *maps, const struct pm_counts *counts);
void pm_maps_deinit(struct pm_fdo_counts *maps);

#endif
