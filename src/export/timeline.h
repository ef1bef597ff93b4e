// What the formats with a timeline do alike.
#ifndef PM_EXPORT_TIMELINE_H
#define PM_EXPORT_TIMELINE_H

#include "profile/profile.h"

// Viewers size a sample by the time to the next. Samples without a time are set this far apart.
#define PM_UNTIMED_STEP_NS 1000000

// Rows in order of time lie all over memory, so each is fetched this many turns before its own.
#define PM_ROWS_AHEAD 8

static inline bool pm_has_times(const struct pm_profile *profile)
{
	PM_EACH(row, &profile->rows)
		if (row->key.time)
			return true;
	return false;
}

#endif
