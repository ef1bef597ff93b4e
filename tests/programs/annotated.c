// A function with a loop, inlined code two levels deep, a call, a library call and a cold part.
#include "cpu_time.h"

#include <stdlib.h>

#define INLINED static inline __attribute__((always_inline))

volatile unsigned sink;

INLINED unsigned twist(unsigned value)
{
	return value / (sink | 1) + sink; // in twist
}

INLINED unsigned knead(unsigned value)
{
	return twist(value) ^ sink; // calls twist
}

__attribute__((noipa)) void rest(void)
{
	for (unsigned i = 0; i < 50; i++)
		sink = knead(i);
}

__attribute__((noipa, cold)) void burn(void)
{
	sink = 0;
}

__attribute__((noipa)) void bake(unsigned loaves)
{
	for (unsigned i = 0; i < loaves; i++) {
		sink = knead(i); // calls knead
		if (i % 64 == 0)
			rest(); // calls rest
		if (i == 1U << 30) {
			burn(); // is cold
			abort();
		}
	}
	srand(sink);
	sink = 1;
}

int main(void)
{
	while (thread_milliseconds() < 200)
		bake(100000);
	return 0;
}
