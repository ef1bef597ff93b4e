// The input formats. Each has a file of its own and an entry in formats.c.
#ifndef PM_IMPORT_FORMATS_H
#define PM_IMPORT_FORMATS_H

#include "input/reading.h"

// Whether an input is of a format. start has all of it, or its first PM_PEEK_SIZE bytes.
typedef bool pm_detector(struct pm_cursor start);

pm_detector pm_is_quipper, pm_is_pprof, pm_is_script, pm_is_folded;
pm_reader pm_sqlite_read, pm_quipper_read, pm_pprof_read, pm_script_read, pm_folded_read;

PM_FAILS struct pm_error *pm_error_unknown_format(const char *name);

// Adds the input at path, whatever its format.
struct pm_error *pm_import(struct pm_reading *reading, const char *path);
struct pm_error *pm_import_memory(struct pm_reading *reading, const char *name, const void *bytes,
				  size_t size);

// An empty file has only its name to say whether it is text without samples or a failed recording.
bool pm_is_named_as_text(const char *path);

#endif
