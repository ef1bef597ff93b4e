// Which maps, names and forks a slice needs: those of its threads, and those that these inherited.
//
// A pid and a tid are both ids here. Each needed id has a window of time, from its last birth
// before the slice to the last moment at which it matters. Ids are reused, and other lives stay
// out.
//
// A few more records are pinned, as they speak against a binary or a JIT map being the recorded
// one.
#ifndef PM_SLICE_NEEDS_H
#define PM_SLICE_NEEDS_H

#include "perfdata/history.h"
#include "slice/item.h"

// When a thread did something that is selected but for its time and name, between two births.
struct pm_activity {
	int32_t pid, tid;
	struct pm_range times;
};

struct pm_id_needs {
	int32_t key;
	uint32_t activity; // the latest, plus 1
	bool needed, generates_code;
	uint64_t first_use;
	struct pm_range window;
	uint64_t last_birth; // by fork or exec
	uint64_t last_chain; // the time of its first deferred chain after the slice, or 0
};

struct pm_birth {
	int32_t tid, parent_pid, parent_tid;
	uint64_t time;
};

struct pm_pin {
	uint64_t key; // the record's fingerprint
	uint64_t moment;
};

// Set files, and zero the rest.
struct pm_needs {
	const struct pm_files *files;
	PM_TABLE(struct pm_id_needs) ids;
	PM_VECTOR(struct pm_activity) activities;

	PM_VECTOR(struct pm_birth) births;
	PM_VECTOR(struct pm_pin) last_maps; // by file
	PM_TABLE(struct pm_pin) pins;

	// From pm_needs_settle().
	bool timed;
	uint64_t horizon; // no later record is needed
};

void pm_needs_note_activity(struct pm_needs *needs, const struct pm_item *item,
			    struct pm_range times);
void pm_needs_note_change(struct pm_needs *needs, const struct pm_record *record,
			  const struct pm_change *change);
// Works out the windows for a slice of these times. names is complete if selection has any.
void pm_needs_settle(struct pm_needs *needs, struct pm_range times,
		     const struct pm_selection *selection, const struct pm_history *names);

// These are for afterwards. chain is later than the slice.
void pm_needs_note_late_chain(struct pm_needs *needs, const struct pm_item *chain);
bool pm_needs_chain(const struct pm_needs *needs, const struct pm_item *chain,
		    struct pm_range times);
bool pm_needs_change(const struct pm_needs *needs, const struct pm_record *record,
		     const struct pm_item *item);
void pm_needs_deinit(struct pm_needs *needs);

// Whether selection has the name that a thread has in context.
bool pm_selects_name(const struct pm_selection *selection, const struct pm_context *context,
		     int32_t tid);

#endif
