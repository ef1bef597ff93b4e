// C++ and Rust symbols as their authors wrote them. Any thread may use a demangler.
#ifndef PM_OBJECT_DEMANGLE_H
#define PM_OBJECT_DEMANGLE_H

#include "base/intern.h"

// Set strings and zero the rest.
struct pm_demangler {
	struct pm_strings *strings;
	pthread_mutex_t lock;
	PM_VECTOR(const char *) known; // by the symbol's id
};

// Both strings are interned. Argument types stay, as they tell overloads apart; return types and
// Rust's hashes go. A symbol that is not mangled, or is too long, comes back as it is.
const char *pm_demangle(struct pm_demangler *demangler, const char *symbol);
void pm_demangler_deinit(struct pm_demangler *demangler);

#endif
