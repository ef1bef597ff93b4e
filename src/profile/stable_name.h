// Function names that stay the same from one build or run of a program to the next.
#ifndef PM_PROFILE_STABLE_NAME_H
#define PM_PROFILE_STABLE_NAME_H

#include "base/intern.h"

// Drops the suffixes of a compiler's clones, hashes, symbol versions, the tiers and folders of
// generated code, addresses and process ids. Both strings are interned, and name is demangled.
const char *pm_stable_name(struct pm_strings *strings, const char *name);

#endif
