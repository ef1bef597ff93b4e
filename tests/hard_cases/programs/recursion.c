// Spins under 50 frames of over 256 bytes each.
#include "phase.h"

FRAME static void inner(void)
{
	SPIN_AS(PHASE);
}

FRAME static void descend(int levels)
{
	char ballast[256];
	if (levels > 1)
		descend(levels - 1);
	else
		inner();
	ESCAPE(ballast);
}

FRAME void middle(void)
{
	descend(50);
}
