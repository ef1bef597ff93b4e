#include "base/sort.h"
#include "unit.h"

static int by_key_then_value(const void *left, const void *right)
{
	const struct pm_keyed *a = left, *b = right;
	return PM_COMPARE(a->key, b->key) ?: PM_COMPARE(a->value, b->value);
}

TEST(sorting_is_stable_whichever_bits_vary)
{
	static const uint64_t masks[] = { 0, 7, 0xff000, 0x8000000000000001, UINT64_MAX };
	static struct pm_keyed items[1000], expected[1000];
	uint64_t seed = 2;
	for (size_t count = 0; count <= PM_COUNT(items); count += count < 60 ? 1 : 235) {
		for (size_t mask = 0; mask < PM_COUNT(masks); mask++) {
			for (size_t i = 0; i < count; i++)
				items[i] = expected[i] =
					(struct pm_keyed){ random_bits(&seed) & masks[mask], i };
			pm_sort_keyed(items, count);
			qsort(expected, count, sizeof *expected, by_key_then_value);
			assert_memory_equal(items, expected, count * sizeof *items);
		}
	}
}

TEST(searching_counts_the_smaller_keys)
{
	static const uint64_t keys[] = { 2, 4, 4, 4, 9, 10, 10 };
	for (size_t count = 0; count <= PM_COUNT(keys); count++) {
		for (uint64_t key = 0; key < 12; key++) {
			size_t below = 0;
			while (below < count && keys[below] < key)
				below++;
			assert_int_equal(pm_count_below(keys, count, sizeof *keys, key), below);
		}
	}
}

RUN_TESTS(cmocka_unit_test(sorting_is_stable_whichever_bits_vary),
	  cmocka_unit_test(searching_counts_the_smaller_keys))
