// What a recording tells of each thread's comings and goings, gathered for a wall-clock profile.
//
// The scan marks forks, exits and switches; workers mark samples. Nothing is put in order before
// the recording has been read.
#ifndef PM_PERFDATA_WALL_MARKS_H
#define PM_PERFDATA_WALL_MARKS_H

#include "perfdata/metadata.h"
#include "perfdata/sample.h"
#include "perfdata/slice_mark.h"

enum pm_mark_kind {
	PM_MARK_NONE,
	// Of samples. An attr's wall_role is one of these.
	PM_MARK_SAMPLE,	 // it was running
	PM_MARK_LEAVING, // sched_switch or context-switches: the stack where it stops
	PM_MARK_WAKE,
	PM_MARK_WAITED, // perf's off-CPU sample, at the end of the wait

	PM_MARK_FORK,
	PM_MARK_EXEC,
	PM_MARK_IN,
	PM_MARK_OUT,
	PM_MARK_CHOSEN, // another thread's sched_switch names it as the next
	PM_MARK_EXIT,
};

enum pm_thread_state {
	PM_RUNNING,
	PM_RUNNABLE,
	PM_BLOCKED,
	PM_STATE_UNKNOWN,
};

#define PM_WOKEN_BY_INTERRUPT 0
// The kernel reports a switch a little before it happens, so a wake-up or a sample that is this
// close may lie on the wrong side of it.
#define PM_SWITCH_NS 20000

struct pm_mark {
	uint64_t time;
	union {
		uint64_t length; // of a wait; of a sample's period if it is a time, else 0
		struct {
			int32_t pid, tid;
		} waker;
	};
	int32_t pid, tid; // a tracepoint that names a thread gives no pid, and the kernel's own tid
	uint32_t order;	  // in the file, for marks of one time
	uint32_t stack;	  // in the tally of worker, or 0
	uint16_t worker, inferred;
	int16_t cpu;
	uint8_t kind;
	uint8_t state; // that it leaves for
};

struct pm_tid_pair {
	int32_t key; // as the kernel has it
	int32_t tid; // in the recorder's pid namespace
};

// The marks of the scan or of one worker.
struct pm_marks {
	PM_VECTOR(struct pm_mark) list;
	PM_TABLE(struct pm_tid_pair) renumbered;
	bool skips_switches; // some LEAVING sample stands for several
	char gap[64];	     // they lie side by side, and must not share a cache line
};

struct pm_trace_field {
	uint32_t offset, size; // a size of 0 if it is not known
};

struct pm_wall {
	struct pm_trace_field flags, current, left_state, next, woken;
	const struct pm_attr *attr; // the one that the profile's event takes after
	uint32_t roles;		    // a bit for each that some attr has
	bool has_switches;	    // IN and OUT marks
	bool is_cpu_wide;	    // they are of all threads
	struct pm_range span;	    // of the scan's marks
	struct pm_marks *marks;	    // by worker, and last the scan's
	size_t count;
};

// Deinitialize it even after a failure.
bool pm_wall_init(struct pm_wall *wall, size_t worker_count);
void pm_wall_deinit(struct pm_wall *wall);
// Gives the attrs their roles. event names the one that samples running threads, or is NULL.
void pm_wall_choose_roles(struct pm_wall *wall, struct pm_metadata *metadata, const char *event);

// PM_MARK_NONE for a sample, whose attr has its role.
enum pm_mark_kind pm_mark_kind_of(const struct pm_record *record);
// position counts the samples before.
void pm_wall_mark_record(struct pm_wall *wall, const struct pm_attrs *attrs,
			 const struct pm_slice_mark *slice, struct pm_record record,
			 uint64_t position);
// Returns the calling worker's new mark if it needs the sample's stack, or else NULL.
struct pm_mark *pm_wall_mark_sample(const struct pm_wall *wall,
				    const struct pm_sample_record *sample, uint64_t position);

#endif
