// Shorter forms of function names.
#ifndef PM_PROFILE_NAMES_H
#define PM_PROFILE_NAMES_H

#include <stddef.h>

// How much of name comes before its argument list. Parentheses that are part of the name stay:
// "(anonymous namespace)::f", "f(int)::{lambda()#1}::g", "f<(E)0>", "pkg.(*T).M".
size_t pm_length_without_arguments(const char *name);

#endif
