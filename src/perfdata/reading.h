// What all inputs of one profile share while they are read.
#ifndef PM_PERFDATA_READING_H
#define PM_PERFDATA_READING_H

#include "object/binary.h"
#include "object/kernel.h"
#include "profile/selection.h"
#include "profile/tally.h"

struct pm_reading {
	struct pm_read_options options;
	struct pm_selection selection;
	struct pm_profile *profile;
	struct pm_pool *pool;
	struct pm_tally *tallies; // by worker
	struct pm_finder finder;
	struct pm_binaries binaries;
	struct pm_kernels kernels;
	struct pm_buffer unselected_events; // their names, for a message
};

// Adds a recording's samples to the tallies, and its description to the profile.
struct pm_error *pm_perfdata_read(struct pm_reading *reading, const char *path);

#endif
