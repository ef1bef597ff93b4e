// The record by which a slice remembers when the recording that it came from ended.
//
// A file's modification time is tied to the samples' clock by the last sample, and tells which
// binaries and JIT maps belong to it. A slice keeps that time, so it must keep that sample's too.
// The mark is a FINISHED_ROUND with a body, which other readers pass over.
#ifndef PM_PERFDATA_SLICE_MARK_H
#define PM_PERFDATA_SLICE_MARK_H

#include "perfdata/record.h"

// The body is this word and then the time.
#define PM_SLICE_MARK 0x4543494c532d4d50 // "PM-SLICE"

// 0 for an ordinary FINISHED_ROUND.
static inline uint64_t pm_marked_end(struct pm_cursor body)
{
	return pm_take_u64(&body) == PM_SLICE_MARK ? pm_take_u64(&body) : 0;
}

#endif
