// Every thread's name and every process's maps at every moment.
//
// Samples are never sorted: each looks up its own moment, wherever it lies in the file. Changes
// wait until all earlier ones have come, and are then applied in order. Any thread may look up
// while none is being applied.
#ifndef PM_PERFDATA_HISTORY_H
#define PM_PERFDATA_HISTORY_H

#include "perfdata/changes.h"
#include "perfdata/process.h"

struct pm_name_version {
	uint64_t since;
	const char *comm; // NULL if unknown
};

struct pm_task {
	int32_t key; // tid
	PM_VECTOR(struct pm_name_version) names;
};

// Set files and zero the rest.
struct pm_history {
	struct pm_files *files;
	bool moments_are_times;
	PM_VECTOR(struct pm_change) waiting;
	uint64_t settled; // no change takes effect before this moment any more
	struct pm_spaces spaces;
	struct pm_process kernel;
	PM_TABLE(struct pm_process) processes;
	PM_TABLE(struct pm_task) tasks;
};

// What holds for a thread from since to last.
struct pm_context {
	uint64_t since, last;
	const char *comm; // NULL if unknown
	pm_space kernel, user, before_exec;
	uint64_t run_start;
	uint32_t main_mapping;
};

// Applies the waiting changes up to horizon. Samples up to there may be resolved at any time from
// now on, so a change that comes late takes effect only after it.
void pm_history_advance(struct pm_history *history, uint64_t horizon);
struct pm_context pm_history_at(const struct pm_history *history, int32_t pid, int32_t tid,
				uint64_t moment);
void pm_history_deinit(struct pm_history *history);

#endif
