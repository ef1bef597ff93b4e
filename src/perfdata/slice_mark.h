// The record by which a slice remembers when the recording that it came from ended.
//
// A file's modification time is tied to the samples' clock by the last sample, and tells which
// binaries and JIT maps belong to it. A slice keeps that time, so it must keep that sample's too.
// The mark is an EVENT_UPDATE of a kind of our own, which other readers pass over.
#ifndef PM_PERFDATA_SLICE_MARK_H
#define PM_PERFDATA_SLICE_MARK_H

#include "perfdata/record.h"

// The body is this kind, the id 0, which perf takes for the first event's, and the time.
#define PM_SLICE_MARK 0x4543494c532d4d50 // "PM-SLICE"

// Also sets *end if it is one.
static inline bool pm_take_slice_mark(struct pm_record record, uint64_t *end)
{
	if (record.type != PM_RECORD_EVENT_UPDATE || pm_take_u64(&record.body) != PM_SLICE_MARK)
		return false;
	pm_take_u64(&record.body);
	*end = pm_take_u64(&record.body);
	return true;
}

#endif
