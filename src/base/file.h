// Reading and writing files through descriptors. Failures leave their cause in errno.
#ifndef PM_BASE_FILE_H
#define PM_BASE_FILE_H

#include "base/memory.h"

#include <sys/stat.h>
#include <unistd.h>

#define PM_NS_PER_SECOND 1000000000
// In place of an offset: wherever the descriptor stands, as for a pipe.
#define PM_HERE UINT64_MAX

#define PM_AUTO_CLOSE PM_CLEANUP(pm_close_slot)

static inline void pm_close_slot(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

// Hands on a descriptor that the scope owned.
static inline int pm_take_fd(int *slot)
{
	int fd = *slot;
	*slot = -1;
	return fd;
}

static inline int64_t pm_nanoseconds(struct timespec time)
{
	return (int64_t)((uint64_t)time.tv_sec * PM_NS_PER_SECOND + (uint64_t)time.tv_nsec);
}

// Call after failing to open anything. If it was for lack of descriptors, the whole call will fail.
bool pm_note_shortage(void);
// Whether the file that status describes is still at path, but has been written to since.
bool pm_was_rewritten(const char *path, const struct stat *status);

// For paths that an input names: opens only a regular file, as opening a device or a FIFO can act
// or block. path may be NULL, and so may status. Returns -1 on failure.
int pm_open_regular(const char *path, struct stat *status);
bool pm_is_regular_file(const char *path);
// A file in $TMPDIR that has no name and that only we can read.
int pm_open_scratch(void);
const char *pm_scratch_folder(void);

// Reads size bytes, or fewer at the end of the file. Returns -1 on failure.
ssize_t pm_read_fully(int fd, void *bytes, size_t size, uint64_t offset);
// Appends the rest of the file, and a NUL that is not counted.
bool pm_read_rest(int fd, struct pm_buffer *content);
// The same for a regular file's whole content.
bool pm_read_file(const char *path, struct pm_buffer *content);
bool pm_write_fully(int fd, const void *bytes, size_t size);

#endif
