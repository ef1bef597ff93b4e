// Functions' names as compilers look them up.
#ifndef PM_FDO_NAMES_H
#define PM_FDO_NAMES_H

#include "base/cursor.h"
#include "base/intern.h"
#include "perfmill.h"

// Interned, without the suffixes, and for GCC with constructors as its symbols have them.
const char *pm_profile_name(struct pm_strings *strings, struct pm_text symbol,
			    enum pm_fdo_suffixes suffixes, bool for_gcc);
// Whether a symbol is code that was moved out of a function, which is jumped to and not called.
bool pm_is_split_part(struct pm_text symbol);
// Whether a symbol is the constructor or destructor that compilers make an alias of base.
bool pm_is_complete_variant(struct pm_text symbol, struct pm_text base);

#endif
