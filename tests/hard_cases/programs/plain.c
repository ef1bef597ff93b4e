// middle calls inner, which spins.
#include "phase.h"

#ifndef INNER
#define INNER inner
#endif

#ifdef FAR_SECTION
__attribute__((section(".far")))
#endif
FRAME static void
INNER(void)
{
	SPIN_AS(PHASE);
}

FRAME void middle(void)
{
	INNER();
}
