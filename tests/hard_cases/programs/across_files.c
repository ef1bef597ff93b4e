// With link-time optimisation, this middle is inlined into main.c's outer.
#include "phase.h"

FRAME static void inner(void)
{
	SPIN_AS(PHASE);
}

#ifdef __clang__
__attribute__((always_inline))
#endif
void middle(void)
{
	inner();
	ESCAPE(1);
}
