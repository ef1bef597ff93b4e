// What a record is to a slice: its role, whose it is, and when it happened.
#ifndef PM_SLICE_ITEM_H
#define PM_SLICE_ITEM_H

#include "perfdata/metadata.h"
#include "perfdata/sample.h"
#include "profile/selection.h"

// Keeps a rare path from costing the usual one its registers.
#define PM_OUT_OF_LINE __attribute__((noinline))

enum pm_role {
	// These are kept if the selection has them.
	PM_ROLE_SAMPLE,
	PM_ROLE_EVENT, // of a thread, such as a switch
	PM_ROLE_LOSS,  // of a CPU's buffer, whichever thread was the next to write to it
	// These are kept if what is selected depends on them.
	PM_ROLE_CHAIN,	 // a deferred call chain
	PM_ROLE_MAP,	 // of a process
	PM_ROLE_TASK,	 // a thread's birth, name or death
	PM_ROLE_MACHINE, // the kernel's code, a guest's, a cgroup
	// These have rules of their own.
	PM_ROLE_LOSS_TOTAL, // as perf counts at its exit
	PM_ROLE_ROUND,
	PM_ROLE_DESCRIPTION, // whatever else the recorder wrote
};

struct pm_item {
	enum pm_role role;
	const struct pm_attr *attr; // NULL for a sample of no known event
	int32_t pid, tid;	    // -1 if not recorded
	uint32_t cpu;
	bool has_time;
	uint64_t time;
	struct pm_cursor body; // less its trailer
};

// How far a walk through the records has come.
struct pm_progress {
	uint64_t samples;
	uint64_t time; // of the last, which stands for that of an event without one
};

// Samples come in long runs from one event, thread and CPU. Three words tell whether the next one
// goes on with the run, and then only its time is new. All zeros is no run.
struct pm_sample_run {
	struct pm_item item; // its first
	size_t least_size;   // of a body with these words, or 0 if the samples lack them
	size_t time_offset;
	struct {
		size_t offset;
		uint64_t value;
	} words[3];
};

void pm_run_start(struct pm_sample_run *run, const struct pm_attrs *attrs,
		  const struct pm_cursor *body);

// If so, sets *time.
PM_INLINE bool pm_run_goes_on(const struct pm_sample_run *run, const struct pm_cursor *body,
			      uint64_t *time)
{
	if (!run->least_size || pm_left(body) < run->least_size)
		return false;
	uint64_t differences = 0;
#pragma GCC unroll 3
	for (size_t i = 0; i < PM_COUNT(run->words); i++)
		differences |=
			pm_load_u64(body->at + run->words[i].offset, false) ^ run->words[i].value;
	*time = pm_load_u64(body->at + run->time_offset, body->swap);
	return !differences;
}

// For any record but a sample.
struct pm_item pm_other_item(const struct pm_attrs *attrs, const struct pm_record *record,
			     const struct pm_progress *progress);

// All of the selection but time and names, which are known only when all has been read.
PM_INLINE bool pm_selects_origin(const struct pm_selection *selection, const struct pm_item *item)
{
	return pm_ranges_pass(&selection->cpus, item->cpu) &&
	       pm_ranges_pass(&selection->pids, (uint32_t)item->pid) &&
	       pm_ranges_pass(&selection->tids, (uint32_t)item->tid);
}

// With its header.
static inline struct pm_cursor pm_stored_bytes(const struct pm_record *record)
{
	struct pm_cursor bytes = record->body;
	bytes.at -= PM_RECORD_HEADER_SIZE;
	return bytes;
}

// Tells a record from all others, in each walk.
uint64_t pm_fingerprint(const struct pm_record *record);

#define PM_NO_TIMES ((struct pm_range){ UINT64_MAX, 0 })

PM_INLINE void pm_range_add(struct pm_range *range, uint64_t time)
{
	range->first = PM_MIN(range->first, time);
	range->last = PM_MAX(range->last, time);
}

static inline void pm_range_join(struct pm_range *range, struct pm_range other)
{
	range->first = PM_MIN(range->first, other.first);
	range->last = PM_MAX(range->last, other.last);
}

PM_INLINE bool pm_range_has(struct pm_range range, uint64_t time)
{
	return range.first <= time && time <= range.last;
}

static inline bool pm_ranges_meet(struct pm_range a, struct pm_range b)
{
	return PM_MAX(a.first, b.first) <= PM_MIN(a.last, b.last);
}

#endif
