// Which compilation unit holds each address.
#ifndef PM_OBJECT_UNITS_H
#define PM_OBJECT_UNITS_H

#include "base/memory.h"

#include <elfutils/libdw.h>

// Stores the offset of each sorted address's unit entry in units, which start zeroed. Addresses
// that are not wanted are looked up only where that is cheap; NULL wants all.
void pm_units_find(Dwarf *dwarf, const uint64_t *addresses, const bool *wanted, size_t count,
		   Dwarf_Off *units);

#endif
