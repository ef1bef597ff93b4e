// Turns samples into counts, for any number of binaries at once. Each worker has counts of its own.
#ifndef PM_FDO_COUNTER_H
#define PM_FDO_COUNTER_H

#include "fdo/counts.h"
#include "input/reading.h"

#define PM_DUPLICATE_STRIDE 0x1000

// The number of the binary that an image counts for, or PM_NO_ID. Any worker may call it.
typedef uint32_t pm_classifier(const void *context, const struct pm_image *image);

// Set the members above workers, and zero the rest.
struct pm_counter_set {
	pm_classifier *classify;
	const void *context;
	uint64_t duplicate_stride;
	struct pm_count_worker *workers[PM_MAX_THREADS];
};

struct pm_count_totals {
	uint64_t samples;
	bool filtered_branches; // some samples had only calls or the like, which give no ranges
};

// For a struct pm_sample_sink.
void pm_count_sample(struct pm_counter_set *set, const struct pm_sample_record *sample,
		     const struct pm_context *task, const struct pm_spaces *spaces);

// These need the workers to be done.

// Moves all of a binary's counts to into.
void pm_collect_counts(struct pm_counter_set *set, uint32_t binary, struct pm_counts *into);
// Also gives each of the profile's images and events its samples.
struct pm_count_totals pm_collect_totals(const struct pm_counter_set *set,
					 struct pm_profile *profile);
void pm_counter_set_deinit(struct pm_counter_set *set);

#endif
