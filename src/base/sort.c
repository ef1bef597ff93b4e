#include "base/sort.h"

#define DIGIT_BITS 11
#define DIGIT_VALUES (1U << DIGIT_BITS)
#define MAX_INSERTION_SORT 48

static void insertion_sort(struct pm_keyed *items, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct pm_keyed item = items[i];
		size_t at = i;
		for (; at && items[at - 1].key > item.key; at--)
			items[at] = items[at - 1];
		items[at] = item;
	}
}

static void sort_by_digit(const struct pm_keyed *from, struct pm_keyed *to, size_t count,
			  unsigned shift)
{
	size_t starts[DIGIT_VALUES] = { 0 };
	for (size_t i = 0; i < count; i++)
		starts[(from[i].key >> shift) % DIGIT_VALUES]++;
	for (size_t digit = 0, start = 0; digit < DIGIT_VALUES; digit++) {
		size_t size = starts[digit];
		starts[digit] = start;
		start += size;
	}
	for (size_t i = 0; i < count; i++)
		to[starts[(from[i].key >> shift) % DIGIT_VALUES]++] = from[i];
}

void pm_sort_keyed(struct pm_keyed *items, size_t count)
{
	if (count <= MAX_INSERTION_SORT) {
		insertion_sort(items, count);
		return;
	}
	uint64_t varying = 0;
	bool sorted = true;
	for (size_t i = 1; i < count; i++) {
		varying |= items[i].key ^ items[0].key;
		sorted &= items[i - 1].key <= items[i].key;
	}
	PM_AUTO_FREE struct pm_keyed *spare = sorted ? NULL : pm_alloc_raw(count, sizeof *spare);
	if (!spare)
		return;
	struct pm_keyed *from = items, *to = spare;
	// Each digit starts at the lowest bit that still varies.
	while (varying) {
		unsigned shift = (unsigned)__builtin_ctzll(varying);
		sort_by_digit(from, to, count, shift);
		varying &= ~((uint64_t)(DIGIT_VALUES - 1) << shift);
		struct pm_keyed *filled = to;
		to = from;
		from = filled;
	}
	if (from != items)
		memcpy(items, from, count * sizeof *items);
}
