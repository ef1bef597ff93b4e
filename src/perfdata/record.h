// The records of a perf.data stream, and the values that linux/perf_event.h lacks or gained lately.
#ifndef PM_PERFDATA_RECORD_H
#define PM_PERFDATA_RECORD_H

#include "base/cursor.h"

#include <linux/perf_event.h>

#define PM_RECORD_HEADER_SIZE 8
#define PM_MAX_RECORD_SIZE (64 * PM_KIB)

enum pm_record_type {
	PM_RECORD_CALLCHAIN_DEFERRED = 22,
	// From here on they are perf's own, and have no trailer.
	PM_RECORD_ATTR = 64,
	PM_RECORD_EVENT_TYPE = 65,
	PM_RECORD_TRACING_DATA = 66,
	PM_RECORD_BUILD_ID = 67,
	PM_RECORD_FINISHED_ROUND = 68,
	PM_RECORD_AUXTRACE = 71,
	PM_RECORD_EVENT_UPDATE = 78,
	PM_RECORD_FEATURE = 80,
	PM_RECORD_COMPRESSED = 81,
	PM_RECORD_COMPRESSED2 = 83,
	// From here on they are simpleperf's, and misc is the upper half of their size.
	PM_RECORD_SIMPLEPERF = 32768,
};

#define PM_MISC_BUILD_ID_SIZE (1 << 15)
#define PM_MISC_LOST_TO_FILTER (1 << 15)
#define PM_BRANCH_COUNTERS (1 << 19)
#define PM_CONTEXT_USER_DEFERRED ((uint64_t)-640)
#define PM_KNOWN_SAMPLE_FIELDS ((1 << 25) - 1)
#define PM_SAMPLE_SERVER_PIDS (1U << 31) // only on HongMeng, the kernel of HarmonyOS
#define PM_KERNEL_PATH "[kernel.kallsyms]"

struct pm_record {
	uint32_t type;
	uint16_t misc;
	struct pm_cursor body;
};

// Takes the next record if all of it is there. Otherwise leaves c as it is.
PM_INLINE bool pm_take_record(struct pm_cursor *c, struct pm_record *record)
{
	if (pm_left(c) < PM_RECORD_HEADER_SIZE)
		return false;
	size_t size = pm_load_u16(c->at + 6, c->swap);
	if (size < PM_RECORD_HEADER_SIZE || size > pm_left(c))
		return false;
	*record = (struct pm_record){
		.type = pm_load_u32(c->at, c->swap),
		.misc = pm_load_u16(c->at + 4, c->swap),
		.body = { c->at + PM_RECORD_HEADER_SIZE, c->at + size, c->swap, false },
	};
	c->at += size;
	return true;
}

static inline unsigned pm_cpu_mode(const struct pm_record *record)
{
	return record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

static inline bool pm_is_from_guest(const struct pm_record *record)
{
	return pm_cpu_mode(record) == PERF_RECORD_MISC_GUEST_KERNEL ||
	       pm_cpu_mode(record) == PERF_RECORD_MISC_GUEST_USER;
}

#endif
