// The records that change what a sample's pid, tid and addresses mean.
#ifndef PM_PERFDATA_CHANGES_H
#define PM_PERFDATA_CHANGES_H

#include "perfdata/files.h"

enum pm_change_kind {
	PM_CHANGE_CODE_MAP,
	PM_CHANGE_DATA_MAP,
	PM_CHANGE_KERNEL_MAP,
	PM_CHANGE_KSYMBOL,
	PM_CHANGE_KSYMBOL_GONE,
	PM_CHANGE_RENAME,
	PM_CHANGE_EXEC,
	PM_CHANGE_FORK,
	PM_CHANGE_LISTED_TASK, // a fork that perf made up for a task that was already running
};

#define PM_ACCESS_SHARED 0x80

// A moment is a time or, in a recording without times, a count of the samples before.
struct pm_change {
	uint64_t moment;
	uint16_t kind;
	uint8_t access; // of a map: PROT_READ and so on, and PM_ACCESS_SHARED
	int32_t pid, tid;
	uint32_t file;
	union {
		struct {
			uint64_t start, end, offset;
		};
		struct {
			int32_t parent_pid, parent_tid;
		};
		const char *comm;
	};
};

bool pm_record_is_change(const struct pm_record *record);
// The record has lost its trailer. Returns false if it is too short.
bool pm_change_decode(struct pm_files *files, struct pm_record record, uint64_t moment,
		      struct pm_change *change);

#endif
