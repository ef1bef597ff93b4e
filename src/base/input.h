// An input that the user named: a file, a pipe or standard input.
//
// Files are read, not mapped. Copying a piece into the CPU's cache costs about what faulting in
// its pages would, memory stays flat, and a file that shrinks is an error rather than a crash.
#ifndef PM_BASE_INPUT_H
#define PM_BASE_INPUT_H

#include "base/error.h"
#include "base/file.h"

struct pm_input {
	const char *name; // borrowed
	int fd;
	bool seekable;
	struct stat status;
	uint64_t size;	   // if seekable
	uint64_t position; // otherwise: how much has been read
};

// "-" is standard input. Close it even after a failure.
struct pm_error *pm_input_open(struct pm_input *input, const char *path);
void pm_input_close(struct pm_input *input);

// Reads size bytes, or fewer at the end. An input that is not seekable only moves forward.
struct pm_error *pm_input_read(struct pm_input *input, uint64_t offset, void *bytes, size_t size,
			       size_t *got);
// Makes the input seekable by copying it to a scratch file. read has what was read so far.
struct pm_error *pm_input_spool(struct pm_input *input, const void *read);

#endif
