#include "profile/tally.h"
#include "unit.h"

#define SAMPLES 5000
#define MAX_DEPTH 7
#define MAX_WORKERS 5

// A number that depends on a stack's frames and their order.
static uint64_t extend_signature(uint64_t signature, uint64_t image, uint64_t offset)
{
	return signature * 1000003 + image * 101 + offset + 1;
}

// Returns the sum of each sample's period times its stack's signature.
static uint64_t add_samples(struct pm_profile *profile, struct pm_tally *tallies, uint32_t workers)
{
	uint64_t seed = 3, sharing_seed = workers, checksum = 0;
	for (size_t i = 0; i < SAMPLES; i++) {
		struct pm_tally *tally = &tallies[random_below(&sharing_seed, workers)];
		uint32_t sites[MAX_DEPTH], depth = 1 + random_below(&seed, MAX_DEPTH);
		uint64_t signature = 0, period = random_below(&seed, 100);
		for (uint32_t level = 0; level < depth; level++) {
			uint32_t image = random_below(&seed, 2), offset = random_below(&seed, 2);
			sites[level] = pm_tally_site(tally, image, offset);
			signature = extend_signature(signature, image, offset);
		}
		const char *comm =
			pm_intern_format(&profile->strings, "t%u", random_below(&seed, 3));
		struct pm_row_key key = { .stack = pm_tree_path(&tally->stacks, sites, depth),
					  .thread = pm_tally_thread(
						  tally, (struct pm_thread){ .comm = comm,
									     .labels = pm_empty,
									     .pid = -1,
									     .tid = -1,
									     .cpu = -1 }) };
		key.event = random_below(&seed, 2);
		pm_tally_add(tally, key, 1, period);
		checksum += period * signature;
	}
	return checksum;
}

static struct pm_profile *merged(uint32_t workers)
{
	struct pm_profile *profile = pm_profile_create();
	struct pm_pool *pool = pm_pool_create(workers);
	struct pm_tally tallies[MAX_WORKERS];
	for (uint32_t i = 0; i < workers; i++)
		assert_true(pm_tally_init(&tallies[i]));
	uint64_t checksum = add_samples(profile, tallies, workers);
	pm_tallies_merge(profile, pool, tallies, workers);
	PM_EACH(row, &profile->rows) {
		uint64_t signature = 0;
		for (uint32_t stack = row->key.stack; stack;
		     stack = profile->stacks.at[stack].parent)
			signature = extend_signature(signature, pm_leaf(profile, stack)->image->id,
						     pm_leaf(profile, stack)->offset);
		checksum -= row->period * signature;
	}
	assert_int_equal(checksum, 0);
	for (uint32_t i = 0; i < workers; i++)
		pm_tally_deinit(&tallies[i]);
	pm_pool_destroy(pool);
	return profile;
}

TEST(the_result_does_not_depend_on_how_samples_were_shared_out)
{
	struct pm_profile *alone = merged(1);
	for (uint32_t workers = 2; workers <= MAX_WORKERS; workers++) {
		struct pm_profile *shared = merged(workers);
		assert_int_equal(shared->stacks.count, alone->stacks.count);
		assert_memory_equal(shared->stacks.at, alone->stacks.at,
				    alone->stacks.count * sizeof(struct pm_stack));
		assert_int_equal(shared->rows.count, alone->rows.count);
		assert_memory_equal(shared->rows.at, alone->rows.at,
				    alone->rows.count * sizeof(struct pm_row));
		pm_profile_destroy(shared);
	}
	pm_profile_destroy(alone);
}

RUN_TESTS(cmocka_unit_test(the_result_does_not_depend_on_how_samples_were_shared_out))
