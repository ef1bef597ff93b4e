// The features of a HiPerf recording that differ from perf's.
#ifndef PM_PERFDATA_HIPERF_H
#define PM_PERFDATA_HIPERF_H

#include "perfdata/metadata.h"

enum pm_hiperf_feature {
	PM_HIPERF_FILES = 192,
	PM_HIPERF_WORKLOAD = 193,
	PM_HIPERF_UNIQUE_STACKS = 197,
	PM_HIPERF_LAST_FEATURE = 198,
};

// NULL if HiPerf has no reader of its own for the feature.
pm_feature_reader *pm_hiperf_feature_reader(unsigned feature);

#endif
