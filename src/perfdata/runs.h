// Which programs have samples, and when, for a profile that is laid out by process.
#ifndef PM_PERFDATA_RUNS_H
#define PM_PERFDATA_RUNS_H

#include "perfdata/history.h"

struct pm_run_sample {
	uint64_t time, moment, position;
	bool in_kernel;
};

struct pm_seen_run {
	struct pm_run_key key;
	struct pm_run_sample first;
	uint64_t last_time;
	bool seen;
};

// All zeros is empty.
struct pm_seen_runs {
	PM_TABLE(struct pm_seen_run) table;
};

void pm_runs_note(struct pm_seen_runs *runs, struct pm_run_key key, struct pm_run_sample sample);
void pm_runs_join(struct pm_seen_runs *all, const struct pm_seen_runs *part);
// Adds them to the profile, each with the main mapping that it had at its first sample.
void pm_runs_publish(const struct pm_seen_runs *runs, const struct pm_history *history);

#endif
