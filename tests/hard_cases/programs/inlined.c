// As plain.c, with inlined functions around the call and around the loop.
#include "phase.h"

INLINED void kernel(void)
{
	SPIN_AS(PHASE);
}

INLINED void shell(void)
{
	kernel();
	ESCAPE(1);
}

FRAME static void inner(void)
{
	shell();
	ESCAPE(2);
}

INLINED void relay(void)
{
	inner();
	ESCAPE(3);
}

FRAME void middle(void)
{
	relay();
	ESCAPE(4);
}
