// The features and records that simpleperf adds to perf's.
#ifndef PM_PERFDATA_SIMPLEPERF_H
#define PM_PERFDATA_SIMPLEPERF_H

#include "perfdata/metadata.h"

enum pm_simpleperf_feature {
	PM_SIMPLEPERF_FILES = 128,
	PM_SIMPLEPERF_META_INFO = 129,
	PM_SIMPLEPERF_PROTOBUF_FILES = 132,
	PM_SIMPLEPERF_FIRST_MAPS = 134,
};

// NULL if simpleperf has no reader of its own for the feature.
pm_feature_reader *pm_simpleperf_feature_reader(unsigned feature);
// Ignores records of other types.
struct pm_error *pm_simpleperf_add_record(struct pm_metadata *metadata, struct pm_record record);

// simpleperf_files.c
pm_feature_reader pm_simpleperf_read_files, pm_simpleperf_read_protobuf_files;

#endif
