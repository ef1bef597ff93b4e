// Names for a process's generated code from its /tmp/perf-PID.map.
#ifndef PM_OBJECT_PERF_MAP_H
#define PM_OBJECT_PERF_MAP_H

#include "object/queries.h"

// Returns the image's status, and sets *file to the map that was used.
enum pm_object_status pm_perf_map_answer(struct pm_queries *queries, const char **file);

#endif
