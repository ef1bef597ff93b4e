#include "object/perf_clock.h"

#include "base/cursor.h"
#include "base/file.h"

#include <linux/perf_event.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>

// Time synchronization bends the other clocks by less than one part in this many.
#define DRIFT_DIVISOR 1000
// Files are stamped by a clock that ticks this coarsely.
#define TICK_NS 10000000

static int64_t read_clock(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return pm_nanoseconds(now);
}

struct pm_boot_time pm_boot_time(void)
{
	int64_t uptime = read_clock(CLOCK_MONOTONIC), boot = read_clock(CLOCK_REALTIME) - uptime;
	// perf's clock also starts a little before the monotonic one.
	return (struct pm_boot_time){ boot - uptime / DRIFT_DIVISOR - PM_NS_PER_SECOND,
				      boot + uptime / DRIFT_DIVISOR };
}

static struct {
	uint64_t time; // 0 if the kernel will not say
	int64_t unix_ns;
} reading;

// No call reads this clock, but it stamps the record that mapping a page makes, as its last word.
static void read_perf_clock(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof attr,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.sample_id_all = 1,
		.mmap_data = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
	size_t page = (size_t)getpagesize();
	PM_AUTO_CLOSE int fd =
		(int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	struct perf_event_mmap_page *ring =
		mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (ring == MAP_FAILED)
		return;
	void *mapped = mmap(NULL, page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	reading.unix_ns = read_clock(CLOCK_REALTIME);
	if (ring->data_head >= sizeof reading.time && ring->data_head <= page)
		reading.time = pm_load_u64(
			(uint8_t *)ring + page + ring->data_head - sizeof reading.time, false);
	if (mapped != MAP_FAILED)
		munmap(mapped, page);
	munmap(ring, 2 * page);
}

int64_t pm_perf_clock_latest(uint64_t time, struct pm_boot_time boot)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, read_perf_clock);
	if (!reading.time)
		return (int64_t)((uint64_t)boot.latest + time);
	int64_t ago = (int64_t)(reading.time - PM_MIN(time, INT64_MAX / 2));
	return reading.unix_ns - ago + (ago < 0 ? -ago : ago) / DRIFT_DIVISOR + TICK_NS;
}
