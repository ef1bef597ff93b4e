// Sorting and searching by 64-bit keys.
#ifndef PM_BASE_SORT_H
#define PM_BASE_SORT_H

#include "base/memory.h"

struct pm_keyed {
	uint64_t key, value;
};

// Stable, and linear in count. Leaves the items as they were if memory runs out.
void pm_sort_keyed(struct pm_keyed *items, size_t count);

// qsort() for a vector, which may be empty.
#define pm_sort(vector, compare)                                                                   \
	((vector)->count ? qsort((vector)->at, (vector)->count, sizeof(__typeof__(*(vector)->at)), \
				 compare)                                                          \
			 : (void)0)

// How many of the ascending keys, which lie stride bytes apart, are below key.
PM_INLINE size_t pm_count_below(const uint64_t *keys, size_t count, size_t stride, uint64_t key)
{
	size_t below = 0;
	while (count) {
		size_t half = (count + 1) / 2;
		const void *middle = (const uint8_t *)keys + (below + half - 1) * stride;
		below += *(const uint64_t *)middle < key ? half : 0;
		count -= half;
	}
	return below;
}

// How many items of a vector that is sorted by member have it at most key.
#define pm_count_up_to(vector, member, key)                                                     \
	(!(vector)->count || (key) == UINT64_MAX                                                \
		 ? (vector)->count                                                              \
		 : pm_count_below(&(vector)->at->member, (vector)->count, sizeof *(vector)->at, \
				  (key) + 1))

#endif
