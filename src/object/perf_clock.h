// Where the clock of perf's samples stands against Unix time on this boot.
#ifndef PM_OBJECT_PERF_CLOCK_H
#define PM_OBJECT_PERF_CLOCK_H

#include <stdint.h>

// The Unix times between which that clock was 0, judging by the monotonic one.
struct pm_boot_time {
	int64_t earliest, latest;
};

struct pm_boot_time pm_boot_time(void);
// The latest Unix time that a sample's time can stand for. It asks the kernel, which takes a while.
int64_t pm_perf_clock_latest(uint64_t time, struct pm_boot_time boot);

#endif
