// inner has three names, and a label without a size in the middle of it.
#include "phase.h"

FRAME void inner(void)
{
	__asm__ volatile("nop; decoy_label:");
	SPIN_AS(PHASE);
}

void inner_alias(void) __attribute__((alias("inner")));
void inner_weak(void) __attribute__((weak, alias("inner")));

FRAME void middle(void)
{
	inner_weak();
}
