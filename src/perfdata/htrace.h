// OpenHarmony's htrace: a run of sections, one of which may be a whole HiPerf recording.
#ifndef PM_PERFDATA_HTRACE_H
#define PM_PERFDATA_HTRACE_H

#include "base/input.h"

// A section's header, which is little-endian.
#define PM_HTRACE_HEADER_SIZE 1024
#define PM_HTRACE_LENGTH_OFFSET 8  // with the header
#define PM_HTRACE_DIGEST_OFFSET 24 // SHA-256 of the payload

struct pm_payload {
	uint64_t offset, size;
};

// One more than CLOCK_BOOTTIME.
#define PM_CLOCK_IDS 8

// The clocks at one instant, by their Linux id. 0 where not read.
struct pm_snapshot {
	uint64_t times[PM_CLOCK_IDS];
};

struct pm_snapshots {
	struct pm_snapshot *at;
	size_t count, capacity;
};

bool pm_is_htrace(struct pm_cursor start);
// input is seekable. The range is cut to what it has.
struct pm_error *pm_htrace_find_recording(struct pm_input *input, struct pm_payload *recording);
// Adds the first that a header has, and those of the ftrace plugin.
struct pm_error *pm_htrace_read_snapshots(struct pm_input *input, struct pm_snapshots *snapshots);

#endif
