// middle ends with its call. Without padding, the return address is the decoy's first byte.
#include <unistd.h>

#include "phase.h"

__attribute__((noreturn)) FRAME void inner(void)
{
	SPIN_AS(PHASE);
	_exit(0);
}

FRAME void middle(void)
{
	inner();
}

FRAME void decoy(void)
{
	ESCAPE(1);
}
