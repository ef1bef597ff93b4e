// The steps of pm_abbreviate(), for a picture whose script takes the last one itself.
#ifndef PM_ANALYSIS_ABBREVIATE_H
#define PM_ANALYSIS_ABBREVIATE_H

#include "perfmill.h"

// Roughly what a character of UTF-8 takes: 1 or 2 at its first byte, and 0 at the others.
size_t pm_columns_of(const char *character);
// A copy, to free, with empty brackets and no arguments. NULL if memory ran out.
char *pm_brief_name(const char *name);
// What follows the first scope of "std::vector<…>::size" or folder of "net/http.Get", or NULL.
const char *pm_past_scope(const char *name);

#endif
