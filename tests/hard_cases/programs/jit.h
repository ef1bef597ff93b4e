// jit.c generates code. One of the jit_*.c files tells profilers about it.
#ifndef JIT_H
#define JIT_H

#include <stddef.h>

void announce_code(const char *name, const void *code, size_t size, unsigned line);

#endif
