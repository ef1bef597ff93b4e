// One worker's share of the samples, with ids of its own, and their merging into a profile.
#ifndef PM_PROFILE_TALLY_H
#define PM_PROFILE_TALLY_H

#include "base/pool.h"
#include "profile/profile.h"
#include "profile/tree.h"

// A location before the merge.
struct pm_site_key {
	uint64_t offset, image;
};

struct pm_site {
	struct pm_site_key key;
};

struct pm_thread_entry {
	struct pm_thread key;
};

// The site of every address outside known code.
#define PM_UNKNOWN_SITE 0

struct pm_tally {
	PM_TABLE(struct pm_site) sites;
	PM_TABLE(struct pm_thread_entry) threads;
	struct pm_tree stacks; // labelled with sites
	PM_TABLE(struct pm_row) rows;
	char gap[64]; // tallies lie side by side, and must not share a cache line
};

// Deinitialize it even after a failure.
bool pm_tally_init(struct pm_tally *tally);
void pm_tally_deinit(struct pm_tally *tally);

uint32_t pm_tally_site(struct pm_tally *tally, uint32_t image, uint64_t offset);
uint32_t pm_tally_thread(struct pm_tally *tally, struct pm_thread thread);
void pm_tally_add(struct pm_tally *tally, struct pm_row_key key, uint64_t count, uint64_t period);

// Replaces the profile's locations, stacks, threads and rows, and empties the tallies. Locations
// that the profile had before keep their lines.
void pm_tallies_merge(struct pm_profile *profile, struct pm_pool *pool, struct pm_tally *tallies,
		      size_t count);

#endif
