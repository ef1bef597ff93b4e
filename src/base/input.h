// An input that the user named: a file, a pipe or standard input, perhaps compressed.
//
// Files are read, not mapped. Copying a piece into the CPU's cache costs about what faulting in
// its pages would, memory stays flat, and a file that shrinks is an error rather than a crash.
#ifndef PM_BASE_INPUT_H
#define PM_BASE_INPUT_H

#include "base/decoder.h"
#include "base/error.h"
#include "base/file.h"

// Enough to tell any format by.
#define PM_PEEK_SIZE (64 * PM_KIB)

struct pm_input {
	const char *name; // borrowed
	int fd;
	bool seekable;
	struct stat status;
	uint64_t size;		// if seekable
	uint64_t position;	// otherwise: how much has been read
	struct pm_buffer start; // what pm_input_peek() has read
	struct pm_compressed *compressed;
};

// "-" is standard input. Close it even after a failure.
struct pm_error *pm_input_open(struct pm_input *input, const char *path);
// Takes a copy of the bytes.
struct pm_error *pm_input_open_memory(struct pm_input *input, const char *name, const void *bytes,
				      size_t size);
void pm_input_close(struct pm_input *input);

// Reads size bytes, or fewer at the end. An input that is not seekable only moves forward. A file
// ends where it did when it was opened.
struct pm_error *pm_input_read(struct pm_input *input, uint64_t offset, void *bytes, size_t size,
			       size_t *got);
// The start of the content, which can still be read afterwards. Call this first. If the input is
// compressed, this and all later reads give what is inside, and it is not seekable.
struct pm_error *pm_input_peek(struct pm_input *input, struct pm_cursor *start);
// The whole content. Nothing but pm_input_peek() may have come before, as also for the next call.
struct pm_error *pm_input_load(struct pm_input *input, size_t limit, struct pm_buffer *content);
// Makes the input seekable by copying it to a scratch file.
struct pm_error *pm_input_spool(struct pm_input *input);

PM_FAILS struct pm_error *pm_error_damaged(const char *name, const char *what);
PM_FAILS struct pm_error *pm_error_changed(const char *name);
// Fails if compressed data has given far more than any recording or profile would.
struct pm_error *pm_check_expansion(const char *name, uint64_t taken, uint64_t given);

#endif
