// Worker threads.
//
// A job is a function to run once for each index below a count. The thread that starts a job also
// works on it while waiting, so jobs may nest, and a NULL pool runs everything on the caller.
#ifndef PM_BASE_POOL_H
#define PM_BASE_POOL_H

#include "base/memory.h"

#include <stdatomic.h>

#define PM_MAX_THREADS 256

struct pm_pool;

typedef void pm_job_function(void *context, size_t index);

// Set run and context, and zero the rest, which belongs to the pool.
struct pm_job {
	pm_job_function *run;
	void *context;
	size_t count, next, done;
	bool listed;
	uint8_t starved;
	struct pm_job *older;
};

// threads includes the caller; 0 picks a number to suit the machine.
struct pm_pool *pm_pool_create(unsigned threads);
void pm_pool_destroy(struct pm_pool *pool);
unsigned pm_pool_size(const struct pm_pool *pool);
// The calling thread's number in its pool: below pm_pool_size(), and 0 for the creator.
unsigned pm_worker(void);

// Offers count further indexes to the workers. Only one thread may drive a job.
void pm_job_add(struct pm_pool *pool, struct pm_job *job, size_t count);
// Runs one waiting index on this thread, or returns false if none waits.
bool pm_job_help(struct pm_pool *pool, struct pm_job *job);
// Returns when every index offered so far is done. More may be added afterwards.
void pm_job_wait(struct pm_pool *pool, struct pm_job *job);

// Runs indexes of jobs that are newer than job until *counter reaches goal. Whoever raises the
// counter then calls pm_pool_wake().
void pm_pool_help_until(struct pm_pool *pool, const struct pm_job *job,
			const atomic_size_t *counter, size_t goal);
void pm_pool_wake(struct pm_pool *pool);

void pm_parallel(struct pm_pool *pool, size_t count, pm_job_function *run, void *context);

#endif
