// Finds the function and the inlined calls around each of a compilation unit's addresses, in one
// walk over the unit.
#ifndef PM_OBJECT_SCOPES_H
#define PM_OBJECT_SCOPES_H

#include "base/memory.h"

#include <elfutils/libdw.h>

// A function, or an inlined call in the scope that is its parent.
struct pm_scope {
	Dwarf_Die die;
	uint32_t parent; // 0 for a function
	uint32_t depth;	 // 1 for a function
};

struct pm_scopes {
	const uint64_t *addresses;
	size_t count, unclaimed;
	uint32_t *innermost;		// by address: its scope, or 0
	PM_VECTOR(struct pm_scope) all; // scope 0 is none
};

// addresses are sorted. unit may be NULL, which has no scopes. Deinitialize even after a failure.
bool pm_scopes_find(struct pm_scopes *scopes, Dwarf_Die *unit, const uint64_t *addresses,
		    size_t count);
void pm_scopes_deinit(struct pm_scopes *scopes);

#endif
