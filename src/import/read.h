// Reading for those who need raw samples. pm_profile_read() is in perfmill.h.
#ifndef PM_IMPORT_READ_H
#define PM_IMPORT_READ_H

#include "input/reading.h"

// Hands the selected samples to sink. The profile gets only their events, images and warnings.
struct pm_error *pm_read_samples(const char *const *paths, size_t count,
				 const struct pm_read_options *options,
				 const struct pm_sample_sink *sink, struct pm_profile **out);

#endif
