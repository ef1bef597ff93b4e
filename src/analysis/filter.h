// The selection options that look at a stack's frames.
#ifndef PM_ANALYSIS_FILTER_H
#define PM_ANALYSIS_FILTER_H

#include "base/error.h"
#include "profile/profile.h"

enum pm_filter_part {
	PM_FOCUS,
	PM_IGNORE,
	PM_HIDE,
	PM_FILTER_PARTS
};

struct pm_filter {
	struct pcre2_real_code_8 *patterns[PM_FILTER_PARTS]; // NULL if not given
};

// Deinitialize it even after a failure.
struct pm_error *pm_filter_init(struct pm_filter *filter, const struct pm_read_options *options);
void pm_filter_deinit(struct pm_filter *filter);
// The profile must be symbolized, and not yet totalled.
struct pm_error *pm_filter_apply(const struct pm_filter *filter, struct pm_profile *profile);

#endif
