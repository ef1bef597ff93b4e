// Generated code that keeps no frame pointer, under a function that does, as Python's is.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "jit.h"
#include "phase.h"

FRAME static void inner(void)
{
	SPIN_AS(PHASE);
}

FRAME static void relay(void)
{
	// sub $8, %rsp; call *%rdi; add $8, %rsp; ret
	static const char code[] = "\x48\x83\xec\x08\xff\xd7\x48\x83\xc4\x08\xc3";
	void *copy = mmap(NULL, sizeof code, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (copy == MAP_FAILED)
		abort();
	announce_code("trampoline", memcpy(copy, code, sizeof code), sizeof code, 1);
	((void (*)(void (*)(void)))copy)(inner);
}

// Asking for the frame's address makes it keep a frame pointer.
FRAME void middle(void)
{
	__asm__ volatile("" : : "r"(__builtin_frame_address(0)));
	relay();
}
