// The loop lies in the part of inner that GCC moves away as unlikely to run.
#include "phase.h"

static volatile int always = 1;

__attribute__((cold)) FRAME static void rarely(void)
{
	ESCAPE(1);
}

FRAME static void inner(void)
{
	if (always) {
		rarely();
		SPIN_AS(PHASE);
	}
	ESCAPE(2);
}

FRAME void middle(void)
{
	inner();
}
