// Replaces the program's code by an anonymous copy, as those do who want it on huge pages.
#define _GNU_SOURCE
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

extern char _init[], etext[];

__attribute__((constructor)) static void move_text(void)
{
	const uintptr_t page = 4096;
	char *text = (char *)((uintptr_t)_init & -page);
	size_t size = (etext - text + page - 1) & -page;
	int anything = PROT_READ | PROT_WRITE | PROT_EXEC;
	char *copy = mmap(NULL, size, anything, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (copy == MAP_FAILED)
		abort();
	memcpy(copy, text, size);
	if (mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, text) != text ||
	    mprotect(text, size, PROT_READ | PROT_EXEC))
		abort();
}
