#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

// Each worker has tables of its own, which cost more to merge than further workers gain.
#define MAX_DEFAULT_THREADS 16

struct pm_pool {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct pm_job *newest;
	bool closing;
	unsigned size, numbered;
	pthread_t threads[];
};

static _Thread_local unsigned this_worker;

// The newest job with an index waiting, going back no further than oldest.
static struct pm_job *find_work(const struct pm_pool *pool, const struct pm_job *oldest)
{
	for (struct pm_job *job = pool->newest; job; job = job == oldest ? NULL : job->older)
		if (job->next < job->count)
			return job;
	return NULL;
}

// Called with the lock held.
static void run_one(struct pm_pool *pool, struct pm_job *job)
{
	size_t index = job->next++;
	pthread_mutex_unlock(&pool->lock);
	job->run(job->context, index);
	pthread_mutex_lock(&pool->lock);
	job->starved |= pm_starved;
	if (++job->done == job->count)
		pthread_cond_broadcast(&pool->changed);
}

static void *work(void *argument)
{
	struct pm_pool *pool = argument;
	pthread_mutex_lock(&pool->lock);
	this_worker = ++pool->numbered;
	while (!pool->closing) {
		struct pm_job *job = find_work(pool, NULL);
		if (job)
			run_one(pool, job);
		else
			pthread_cond_wait(&pool->changed, &pool->lock);
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

static unsigned default_threads(void)
{
	cpu_set_t allowed;
	if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
		return MAX_DEFAULT_THREADS; // more CPUs than the set holds
	return (unsigned)PM_MIN(CPU_COUNT(&allowed), MAX_DEFAULT_THREADS);
}

struct pm_pool *pm_pool_create(unsigned threads)
{
	threads = threads ? PM_MIN(threads, PM_MAX_THREADS) : default_threads();
	struct pm_pool *pool = pm_alloc(1, sizeof *pool + threads * sizeof(pthread_t));
	if (!pool)
		return NULL;
	pthread_mutex_init(&pool->lock, NULL);
	pthread_cond_init(&pool->changed, NULL);

	// The program's signals are not for our threads, which inherit this mask.
	sigset_t all, previous;
	sigfillset(&all);
	sigdelset(&all, SIGBUS); // a fault that is blocked would bypass the program's handler
	sigdelset(&all, SIGSEGV);
	pthread_sigmask(SIG_SETMASK, &all, &previous);
	// If the system refuses a thread, those we have do its share.
	for (pool->size = 1; pool->size < threads; pool->size++)
		if (pthread_create(&pool->threads[pool->size], NULL, work, pool) != 0)
			break;
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	return pool;
}

void pm_pool_destroy(struct pm_pool *pool)
{
	if (!pool)
		return;
	pthread_mutex_lock(&pool->lock);
	pool->closing = true;
	pthread_cond_broadcast(&pool->changed);
	pthread_mutex_unlock(&pool->lock);
	for (unsigned i = 1; i < pool->size; i++)
		pthread_join(pool->threads[i], NULL);
	pthread_cond_destroy(&pool->changed);
	pthread_mutex_destroy(&pool->lock);
	free(pool);
}

unsigned pm_pool_size(const struct pm_pool *pool)
{
	return pool ? pool->size : 1;
}

unsigned pm_worker(void)
{
	return this_worker;
}

void pm_job_add(struct pm_pool *pool, struct pm_job *job, size_t count)
{
	pthread_mutex_lock(&pool->lock);
	if (!job->listed) {
		job->listed = true;
		job->older = pool->newest;
		pool->newest = job;
	}
	job->count += count;
	pthread_mutex_unlock(&pool->lock);
	pthread_cond_broadcast(&pool->changed);
}

bool pm_job_help(struct pm_pool *pool, struct pm_job *job)
{
	pthread_mutex_lock(&pool->lock);
	bool waiting = job->next < job->count;
	if (waiting)
		run_one(pool, job);
	pthread_mutex_unlock(&pool->lock);
	return waiting;
}

void pm_job_wait(struct pm_pool *pool, struct pm_job *job)
{
	if (!job->listed)
		return;
	pthread_mutex_lock(&pool->lock);
	while (job->done < job->count) {
		// Newer jobs include those that this one's indexes are waiting for.
		struct pm_job *other = job->next < job->count ? job : find_work(pool, job);
		if (other)
			run_one(pool, other);
		else
			pthread_cond_wait(&pool->changed, &pool->lock);
	}
	struct pm_job **link = &pool->newest;
	while (*link != job)
		link = &(*link)->older;
	*link = job->older;
	job->listed = false;
	pm_starved |= job->starved;
	pthread_mutex_unlock(&pool->lock);
}

void pm_pool_help_until(struct pm_pool *pool, const struct pm_job *job,
			const atomic_size_t *counter, size_t goal)
{
	pthread_mutex_lock(&pool->lock);
	while (*counter < goal) {
		struct pm_job *other = find_work(pool, job);
		if (other && other != job)
			run_one(pool, other);
		else
			pthread_cond_wait(&pool->changed, &pool->lock);
	}
	pthread_mutex_unlock(&pool->lock);
}

void pm_pool_wake(struct pm_pool *pool)
{
	if (!pool)
		return;
	pthread_mutex_lock(&pool->lock);
	pthread_cond_broadcast(&pool->changed);
	pthread_mutex_unlock(&pool->lock);
}

void pm_parallel(struct pm_pool *pool, size_t count, pm_job_function *run, void *context)
{
	if (!pool || count <= 1) {
		for (size_t i = 0; i < count; i++)
			run(context, i);
		return;
	}
	struct pm_job job = { .run = run, .context = context };
	pm_job_add(pool, &job, count);
	pm_job_wait(pool, &job);
}
