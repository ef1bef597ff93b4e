// Spends its time in the vDSO.
#include <time.h>

#include "phase.h"

FRAME void middle(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	REPEAT_AS(PHASE, STEPS / 20, clock_gettime(CLOCK_MONOTONIC, &now));
}
