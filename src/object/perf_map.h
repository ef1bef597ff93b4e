// Names for a process's generated code from its /tmp/perf-PID.map.
#ifndef PM_OBJECT_PERF_MAP_H
#define PM_OBJECT_PERF_MAP_H

#include "object/queries.h"

#include <glob.h>

// The maps in a folder, listed on first use. All zeros is ready; release maps with globfree().
struct pm_map_listing {
	pthread_mutex_t lock;
	bool listed;
	glob_t maps;
};

// listings are for the /tmp of --sysroot and for our own. Returns the image's status, and sets
// *file to the map that was used.
enum pm_object_status pm_perf_map_answer(struct pm_queries *queries,
					 struct pm_map_listing listings[2], const char **file);

#endif
