// Reads records from a file, leaving out the bulk of large samples.
//
// The scan needs only the start of a sample. With a stack dump behind it, one small read for each
// costs less than copying them all.
#ifndef PM_PERFDATA_SKIM_H
#define PM_PERFDATA_SKIM_H

#include "perfdata/container.h"

// Has a sample's header and all up to its period, whichever fields it has.
#define PM_SAMPLE_START_SIZE 80
// Smaller samples are copied faster than they are skipped.
#define PM_LARGE_SAMPLE (12 * PM_KIB)

// bytes stands for the input from offset on, starts with a record, and is filled up to *filled.
// This fills it on to end, or to the input's, but only the starts of large samples are valid.
struct pm_error *pm_skim(struct pm_stream *stream, uint64_t offset, uint8_t *bytes, size_t *filled,
			 size_t end);
// Copies each sample's start, as a record of its own. Returns their size, or 0 if they do not fit.
size_t pm_copy_sample_starts(struct pm_cursor records, uint8_t *to, size_t room);

#endif
