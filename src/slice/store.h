// Puts a slice where it is wanted: in a file, a directory, a stream or a scratch file.
#ifndef PM_SLICE_STORE_H
#define PM_SLICE_STORE_H

#include "base/output.h"
#include "slice/survey.h"

// What is read back at a time.
#define PM_PIECE_SIZE (256 * PM_KIB)

// These run the survey, which has been opened, and fill in summary. was_gzipped tells of the input.

struct pm_error *pm_store_slice(struct pm_survey *survey, const char *path, bool was_gzipped,
				struct pm_slice_summary *summary);
// Deinitialize scratch even after a failure.
struct pm_error *pm_store_in_scratch(struct pm_survey *survey, struct pm_output *scratch,
				     bool was_gzipped, struct pm_slice_summary *summary);

#endif
