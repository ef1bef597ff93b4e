// The root of most programs here: main calls outer, which calls another file's middle.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "phase.h"

void middle(void);

#ifdef REBUILT
// Lies where the first build had its functions.
__attribute__((section(".text.unlikely"))) void decoy(void)
{
	__asm__ volatile(".fill 2048, 1, 0x90");
}
#endif

FRAME void outer(void)
{
	middle();
}

// Gives a recorder the time to attach, and a reader a process that is still alive.
static int next_request(void)
{
	puts("waiting");
	return !fflush(stdout) && getchar() != EOF;
}

int main(int count, char **arguments)
{
	if (count > 1 && !strcmp(arguments[1], "--serve")) {
		while (next_request())
			outer();
		return 0;
	}
	outer();
	return count > 1 ? execv(arguments[1], arguments + 1) : 0;
}
