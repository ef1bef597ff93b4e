// Programs run for an amount of CPU time, so that a busy machine yields as many samples.
#ifndef CPU_TIME_H
#define CPU_TIME_H

#include <time.h>

static inline long thread_milliseconds(void)
{
	struct timespec used;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

#endif
