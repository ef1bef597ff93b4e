// Calls into a library so that the stub in between gets many of the samples.
#include "phase.h"

void first_neighbour(void);
void callee(void);
void last_neighbour(void);

// A stub in the cache takes so little time that some runs would have no sample in it.
#define EVICT_STUB() \
	__asm__ volatile("lea callee@PLT(%%rip), %%rax; clflush (%%rax); mfence" ::: "rax")

FRAME void middle(void)
{
	first_neighbour();
	callee();
	last_neighbour();
	REPEAT_AS(PHASE, 300000, {
		EVICT_STUB();
		callee();
	});
}
