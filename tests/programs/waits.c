// Spins, sleeps and waits for a lock. Prints, as JSON, the nanoseconds that each took by its own
// clocks.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define MS 1000000LL
#define ROUNDS 10

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t locked, done;
static volatile unsigned long work;

static long long now(clockid_t clock)
{
	struct timespec time;
	clock_gettime(clock, &time);
	return time.tv_sec * 1000 * MS + time.tv_nsec;
}

__attribute__((noinline)) static long long spin(long long length)
{
	long long start = now(CLOCK_MONOTONIC), end = start;
	for (; end - start < length; end = now(CLOCK_MONOTONIC))
		for (int i = 0; i < 10000; i++)
			work++;
	return end - start;
}

__attribute__((noinline)) static long long nap(long long length)
{
	long long start = now(CLOCK_MONOTONIC);
	nanosleep(&(struct timespec){ .tv_nsec = length }, NULL);
	return now(CLOCK_MONOTONIC) - start;
}

__attribute__((noinline)) static long long wait_for_lock(void)
{
	long long start = now(CLOCK_MONOTONIC);
	pthread_mutex_lock(&lock);
	pthread_mutex_unlock(&lock);
	return now(CLOCK_MONOTONIC) - start;
}

static void *hold(void *unused)
{
	pthread_setname_np(pthread_self(), "holder");
	for (int round = 0; round < ROUNDS; round++) {
		pthread_mutex_lock(&lock);
		pthread_barrier_wait(&locked);
		usleep(30000);
		pthread_mutex_unlock(&lock);
		pthread_barrier_wait(&done);
	}
	return unused;
}

int main(void)
{
	long long spun = 0, napped = 0, waited = 0;
	pthread_t holder;
	pthread_barrier_init(&locked, NULL, 2);
	pthread_barrier_init(&done, NULL, 2);
	pthread_create(&holder, NULL, hold, NULL);
	for (int round = 0; round < ROUNDS; round++) {
		pthread_barrier_wait(&locked);
		waited += wait_for_lock();
		pthread_barrier_wait(&done);
		spun += spin(40 * MS);
		napped += nap(20 * MS);
	}
	pthread_join(holder, NULL);
	printf("{\"spin\": %lld, \"nap\": %lld, \"wait_for_lock\": %lld}\n", spun, napped, waited);
}
