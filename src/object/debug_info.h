// Files, lines and inlined frames from DWARF.
#ifndef PM_OBJECT_DEBUG_INFO_H
#define PM_OBJECT_DEBUG_INFO_H

#include "object/queries.h"

// Adds to locations that have their symbols already. Returns false if the debug info is unusable,
// and leaves a warning that says why.
bool pm_debug_info_answer(struct pm_queries *queries, const struct pm_elf *elf);

#endif
