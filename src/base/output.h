// An output file that appears whole or not at all.
//
// It has no name until committed, so not even a killed process leaves a part behind. Standard
// output ("-"), devices and FIFOs are written in place.
#ifndef PM_BASE_OUTPUT_H
#define PM_BASE_OUTPUT_H

#include "base/error.h"
#include "base/file.h"

struct pm_output {
	const char *name; // for messages
	int fd;
	bool owned;
	char *target;	 // the path to take on commit, or NULL when writing in place
	char *temporary; // the path that it has until then, if any
	int failure;	 // errno of the first failed write
};

// Deinitialize output even after a failure.
struct pm_error *pm_output_open(struct pm_output *output, const char *path);
// A failure is kept for pm_output_commit().
void pm_output_write(struct pm_output *output, const void *bytes, size_t size);
struct pm_error *pm_output_commit(struct pm_output *output);
// Discards what was not committed.
void pm_output_deinit(struct pm_output *output);

#endif
