// Debug info that -gsplit-dwarf left in .dwo files or a .dwp package. libdw looks for them.
#ifndef PM_OBJECT_SPLIT_DWARF_H
#define PM_OBJECT_SPLIT_DWARF_H

#include "object/dwarf_file.h"
#include "object/queries.h"

// Whether libdw should be given the file on disk, to look beside it.
bool pm_split_dwarf_needs_path(const struct pm_dwarf_file *file);
// The entry whose children are a unit's functions: unit itself, or split, which is filled in.
// NULL, with a warning, if the split part cannot be read.
Dwarf_Die *pm_unit_entries(const struct pm_queries *queries, const struct pm_elf *elf,
			   Dwarf_Die *unit, Dwarf_Die *split);

#endif
