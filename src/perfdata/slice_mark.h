// The record by which a slice remembers the recording that it came from.
//
// It is an EVENT_UPDATE of a kind of our own, which other readers pass over.
#ifndef PM_PERFDATA_SLICE_MARK_H
#define PM_PERFDATA_SLICE_MARK_H

#include "perfdata/record.h"
#include "profile/selection.h"

// The body is this kind, the id 0, which perf takes for the first event's, and the members below.
#define PM_SLICE_MARK 0x4543494c532d4d50 // "PM-SLICE"

// All zeros for a recording that is no slice.
struct pm_slice_mark {
	// A file's modification time is tied to the samples' clock by the last sample, and tells
	// which binaries and JIT maps belong to it. A slice keeps that time, and so this one.
	uint64_t end;
	uint64_t identity;     // in a store
	struct pm_range times; // where it was cut; 0 and UINT64_MAX for the ends that were not
};

// Also fills mark if it is one.
static inline bool pm_take_slice_mark(struct pm_record record, struct pm_slice_mark *mark)
{
	if (record.type != PM_RECORD_EVENT_UPDATE || pm_take_u64(&record.body) != PM_SLICE_MARK)
		return false;
	pm_take_u64(&record.body);
	mark->end = pm_take_u64(&record.body);
	mark->identity = pm_take_u64(&record.body);
	mark->times.first = pm_take_u64(&record.body);
	mark->times.last = pm_take_u64(&record.body);
	return true;
}

// Whether the recording is a slice.
static inline bool pm_is_slice(const struct pm_slice_mark *mark)
{
	return mark->times.last;
}

#endif
