// A slice's features: its recording's, with those corrected that describe the records.
#ifndef PM_SLICE_FEATURES_H
#define PM_SLICE_FEATURES_H

#include "slice/cut.h"

// Writes the table and the bodies once all streams are cut. The file starts at base in the writer's
// output. Sets present for the features that it has.
void pm_put_features(const struct pm_cut *cut, struct pm_writer *writer, uint64_t base,
		     bool present[PM_FEATURE_COUNT]);
// Makes the feature's body say how the slice is compressed.
void pm_amend_compression(const struct pm_cut *cut, uint8_t *body, size_t size);

#endif
