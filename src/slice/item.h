// What a record is to a slice: its role, whose it is, and when it happened.
#ifndef PM_SLICE_ITEM_H
#define PM_SLICE_ITEM_H

#include "perfdata/metadata.h"
#include "perfdata/sample.h"
#include "profile/selection.h"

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

PM_INLINE struct pm_item pm_sample_item(const struct pm_attrs *attrs, struct pm_cursor body,
					struct pm_progress *progress)
{
	struct pm_item item = { .attr = pm_attr_of_sample(attrs, body), .body = body };
	progress->samples++;
	if (PM_UNLIKELY(!item.attr))
		return item;
	struct pm_sample_record fields;
	pm_take_sample_start(&body, item.attr->sample_type, &fields);
	item.pid = fields.pid;
	item.tid = fields.tid;
	item.cpu = fields.cpu;
	item.time = progress->time = fields.time;
	return item;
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

PM_INLINE bool pm_range_has(struct pm_range range, uint64_t time)
{
	return range.first <= time && time <= range.last;
}

static inline bool pm_ranges_meet(struct pm_range a, struct pm_range b)
{
	return PM_MAX(a.first, b.first) <= PM_MIN(a.last, b.last);
}

#endif
