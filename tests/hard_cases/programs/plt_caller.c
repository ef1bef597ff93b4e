// Calls into a library so often that the stub in between gets samples.
#include "phase.h"

void first_neighbour(void);
void callee(void);
void last_neighbour(void);

FRAME void middle(void)
{
	first_neighbour();
	callee();
	last_neighbour();
	REPEAT_AS(PHASE, CALLS, callee());
}
