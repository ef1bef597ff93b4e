// A pprof file's drop_frames: functions that reports leave out, with all that they called.
#ifndef PM_ANALYSIS_PRUNE_H
#define PM_ANALYSIS_PRUNE_H

#include "profile/profile.h"

// The profile must be symbolized, and not yet totalled.
void pm_prune(struct pm_profile *profile);

#endif
