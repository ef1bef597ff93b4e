// left and right take turns to call one helper, whose stack soon outgrows a dump of 8 KiB.
// With equal frames, a short dump from deep inside the helper looks the same under both.
#include "phase.h"

#define WORK 20000

INLINED void work(void)
{
	unsigned value = 3;
	for (int step = 0; step < WORK; step++)
		__asm__ volatile("imul %0, %0; inc %0" : "+r"(value));
}

FRAME static void helper(int levels)
{
	char ballast[1000];
	work();
	if (levels > 1)
		helper(levels - 1);
	ESCAPE(ballast);
}

FRAME static void left(void)
{
	char ballast[64];
	ESCAPE("left");
	helper(24);
	ESCAPE(ballast);
}

FRAME static void right(void)
{
	char ballast[RIGHT_BALLAST];
	ESCAPE("right");
	helper(24);
	ESCAPE(ballast);
}

// The turns are irregular, so that the last caller says nothing about the next.
FRAME void middle(void)
{
	unsigned random = 1;
	for (int turn = 0; turn < 400; turn++) {
		random = random * 1103515245 + 12345;
		if (random >> 16 & 1)
			left();
		else
			right();
	}
}
