// middle calls generated code, which has a frame pointer and no other unwind data, and calls inner.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "jit.h"
#include "phase.h"

// push %rbp; mov %rsp, %rbp; sub $48, %rsp; call *%rsi; leave; ret
static const char machine_code[] = "\x55\x48\x89\xe5\x48\x83\xec\x30\xff\xd6\xc9\xc3";
typedef void generated(const char *phase, void (*callee)(const char *phase));

FRAME static void inner(const char *phase)
{
	SPIN_AS(phase);
}

static generated *generate(void *place, const char *name, unsigned line)
{
	memcpy(place, machine_code, sizeof machine_code);
	announce_code(name, place, sizeof machine_code, line);
	return place;
}

FRAME void middle(void)
{
	int anything = PROT_READ | PROT_WRITE | PROT_EXEC;
	char *page = mmap(NULL, 4096, anything, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (page == MAP_FAILED)
		abort();
	generate(page + 64, "first_code", 11)("first", inner);
	generate(page + (REUSE ? 64 : 128), "second_code", 22)("second", inner);
}
