// Errors are values. A message reads "file: cause; remedy".
#ifndef PM_BASE_ERROR_H
#define PM_BASE_ERROR_H

#include "base/memory.h"
#include "perfmill.h"

#define PM_FAILS __attribute__((returns_nonnull))

PM_FAILS PM_PRINTF(2) struct pm_error *pm_error_new(enum pm_error_code code, const char *format,
						    ...);
// From errno, after failing to do action ("open", "write") to path.
PM_FAILS struct pm_error *pm_error_system(const char *path, const char *action);
// The same for a file from pm_open_scratch().
PM_FAILS struct pm_error *pm_error_scratch(void);
PM_FAILS struct pm_error *pm_error_memory(void);
// The result of a step that returned error: a lack of memory explains whatever else went wrong.
struct pm_error *pm_error_settle(struct pm_error *error);

// Copies a caller's options, which may be NULL or from another version of the header.
struct pm_error *pm_options_copy(void *copy, size_t size, const void *given);

#endif
