// One worker's share of the samples, with ids of its own, and their merging into a profile.
#ifndef PM_PROFILE_TALLY_H
#define PM_PROFILE_TALLY_H

#include "base/pool.h"
#include "profile/profile.h"
#include "profile/tree.h"

// A location before the merge.
struct pm_site_key {
	uint64_t offset;
	uint32_t image;
	uint32_t names; // from pm_profile_names() if the input gives them, else 0
};

struct pm_site {
	struct pm_site_key key;
};

struct pm_thread_entry {
	struct pm_thread key;
};

// The site of every address outside known code.
#define PM_UNKNOWN_SITE 0

// A sample whose innermost frame has not been looked up. Those vary far more than callers do.
struct pm_leaf {
	struct pm_site_key site;
	uint32_t callers; // their stack
};

struct pm_queued_sample {
	struct pm_leaf leaf;
	struct pm_row_key row; // but for its stack
	uint64_t period, count;
};

#define PM_TALLY_QUEUE 64

struct pm_tally {
	struct pm_queued_sample queue[PM_TALLY_QUEUE];
	size_t queued;
	PM_TABLE(struct pm_site) sites;
	PM_TABLE(struct pm_thread_entry) threads;
	struct pm_tree stacks; // labelled with sites
	PM_TABLE(struct pm_row) rows;
};

// Deinitialize it even after a failure.
bool pm_tally_init(struct pm_tally *tally);
void pm_tally_deinit(struct pm_tally *tally);

uint32_t pm_tally_site(struct pm_tally *tally, uint32_t image, uint64_t offset);
// A site that keeps its run-time address has a mapping in place of its image.
#define PM_MAPPED (1U << 31)

static inline uint32_t pm_mapped_image(size_t position)
{
	return PM_MAPPED | (uint32_t)(position + 1);
}

// As a location has it.
static inline uint32_t pm_site_mapping(struct pm_site_key site)
{
	return site.image & PM_MAPPED ? site.image & ~PM_MAPPED : 0;
}

static inline const struct pm_image *pm_site_image(const struct pm_profile *profile,
						   struct pm_site_key site)
{
	return site.image & PM_MAPPED ? profile->mappings.at[pm_site_mapping(site) - 1].image
				      : pm_image_with_id(profile, site.image);
}

static inline struct pm_site_key pm_site_of(const struct pm_location *location)
{
	uint32_t image = location->mapping ? PM_MAPPED | location->mapping : location->image->id;
	return (struct pm_site_key){ location->offset, image, location->names };
}

uint32_t pm_tally_thread(struct pm_tally *tally, struct pm_thread thread);
void pm_tally_add(struct pm_tally *tally, struct pm_row_key key, uint64_t count, uint64_t period);

uint32_t pm_tally_stack(struct pm_tally *tally, struct pm_leaf leaf);
// Adds the queued samples, with their cache misses overlapping.
void pm_tally_flush(struct pm_tally *tally);

// Adds a sample, at the latest at the next flush.
PM_INLINE void pm_tally_queue(struct pm_tally *tally, struct pm_queued_sample sample)
{
	tally->queue[tally->queued++] = sample;
	if (tally->queued == PM_TALLY_QUEUE)
		pm_tally_flush(tally);
}

// Replaces the profile's locations, stacks, threads and rows, and empties the tallies. Locations
// that the profile had before keep their lines.
void pm_tallies_merge(struct pm_profile *profile, struct pm_pool *pool, struct pm_tally *tallies,
		      size_t count);

#endif
