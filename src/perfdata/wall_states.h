// Turns the marks of one thread into intervals, which leave no gap from its start to its end.
#ifndef PM_PERFDATA_WALL_STATES_H
#define PM_PERFDATA_WALL_STATES_H

#include "perfdata/wall_marks.h"
#include "profile/selection.h"

struct pm_interval {
	uint64_t start, end;
	enum pm_thread_state state;
	int32_t pid, tid, cpu;
	const struct pm_mark *stack; // the one that has it, or NULL
	const struct pm_mark *wake;  // that ended it, or NULL
};

struct pm_timekeeper {
	struct pm_range recorded;
	bool has_switches;
	bool has_only_waits; // perf's off-CPU samples are all that tells of stopped threads
	bool skips_switches; // only some of them were sampled
	bool is_of_slice;    // which has the births of threads that it is not about
	void (*take)(void *context, struct pm_interval interval);
	void *context;
	PM_VECTOR(struct pm_interval) unsampled; // running time since the last sample; free it
};

// The marks are of one tid, in order of time.
void pm_keep_time(struct pm_timekeeper *keeper, const struct pm_mark *const *marks, size_t count);

#endif
