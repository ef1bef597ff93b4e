// Two threads with inlined calls, recursion and a callback from libc. Usage: call_tree MILLISECONDS
#include "cpu_time.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>

#define INLINED static inline __attribute__((always_inline))
#define CALLED static __attribute__((noipa))

static long milliseconds;
static _Thread_local volatile unsigned sink;

INLINED void stir(unsigned value)
{
	sink = sink * 31 + value;
}

INLINED void stir_often(unsigned times)
{
	for (unsigned i = 0; i < times; i++)
		stir(i);
}

CALLED void spin(void)
{
	stir_often(100000);
}

CALLED void recurse(int depth)
{
	if (depth)
		recurse(depth - 1);
	else
		spin();
	stir(depth); // keeps the calls from becoming jumps
}

CALLED int compare(const void *left, const void *right)
{
	stir_often(100);
	return *(const char *)left - *(const char *)right;
}

INLINED void sort_letters(void)
{
	char letters[128];
	for (size_t i = 0; i < sizeof letters; i++)
		letters[i] = (char)(i * 37);
	qsort(letters, sizeof letters, 1, compare);
}

CALLED void *sorter(void *unused)
{
	prctl(PR_SET_NAME, "sorter");
	while (thread_milliseconds() < milliseconds)
		sort_letters();
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;
	if (argc != 2)
		return 2;
	milliseconds = strtol(argv[1], NULL, 10);
	if (pthread_create(&thread, NULL, sorter, NULL))
		return 1;
	while (thread_milliseconds() < milliseconds)
		recurse(3);
	pthread_join(thread, NULL);
	return 0;
}
