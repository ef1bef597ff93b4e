// An output file that appears whole or not at all.
//
// It has no name until committed, so not even a killed process leaves a part behind. Where it needs
// a temporary name, as a folder does, signals wait until that is gone (base/interrupt.h). Standard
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
// The same for content from the file source, so that nobody may read it who may not read that.
struct pm_error *pm_output_open_like(struct pm_output *output, const char *path,
				     const struct stat *source);
// A file in $TMPDIR that never gets a name, and that can be read back.
struct pm_error *pm_output_open_scratch(struct pm_output *output);
// A failure is kept for pm_output_commit().
void pm_output_write(struct pm_output *output, const void *bytes, size_t size);
// Says that at least size bytes will follow offset, which saves the file system work on each page.
void pm_output_expect(const struct pm_output *output, uint64_t offset, uint64_t size);
// Replaces bytes of an output that is not written in place.
void pm_output_amend(struct pm_output *output, uint64_t offset, const void *bytes, size_t size);
struct pm_error *pm_output_commit(struct pm_output *output);
// Discards what was not committed.
void pm_output_deinit(struct pm_output *output);

// A folder of outputs that appears whole or not at all. It replaces nothing but an empty folder.
struct pm_output_folder {
	const char *name;
	char *temporary; // its path until committed
};

// source is as for pm_output_open_like(). Deinitialize folder even after a failure.
struct pm_error *pm_output_folder_open(struct pm_output_folder *folder, const char *path,
				       const struct stat *source);
struct pm_error *pm_output_folder_commit(struct pm_output_folder *folder);
void pm_output_folder_deinit(struct pm_output_folder *folder);

#endif
