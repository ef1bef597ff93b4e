#include "base/file.h"

#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>

bool pm_note_shortage(void)
{
	bool is_short = errno == EMFILE || errno == ENFILE;
	pm_starved |= is_short ? PM_NO_DESCRIPTORS : 0;
	return is_short;
}

bool pm_was_rewritten(const char *path, const struct stat *status)
{
	struct stat now;
	return path && stat(path, &now) == 0 && now.st_dev == status->st_dev &&
	       now.st_ino == status->st_ino &&
	       (now.st_size != status->st_size ||
		pm_nanoseconds(now.st_mtim) != pm_nanoseconds(status->st_mtim));
}

int pm_open_regular(const char *path, struct stat *status)
{
	struct stat own;
	status = status ? status : &own;
	errno = ENOENT;
	if (!path || stat(path, status) != 0)
		return -1;
	int fd = -1;
	errno = S_ISDIR(status->st_mode) ? EISDIR : ENODEV;
	if (S_ISREG(status->st_mode))
		fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		pm_note_shortage();
	// The path may have changed hands in between.
	if (fd >= 0 && (fstat(fd, status) != 0 || !S_ISREG(status->st_mode))) {
		close(fd);
		errno = ENODEV;
		return -1;
	}
	return fd;
}

bool pm_is_regular_file(const char *path)
{
	struct stat status;
	return path && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

const char *pm_scratch_folder(void)
{
	const char *folder = secure_getenv("TMPDIR");
	return folder && *folder ? folder : "/tmp";
}

int pm_open_scratch(void)
{
	PM_AUTO_FREE char *path = pm_sprintf("%s/perfmill-XXXXXX", pm_scratch_folder());
	pm_hold_signals();
	int fd = path ? mkostemp(path, O_CLOEXEC) : -1;
	if (fd >= 0)
		unlink(path);
	pm_release_signals();
	return fd;
}

// After a failed read or write. Whoever shares a pipe with us may have made it non-blocking.
static bool can_try_again(int fd, short event)
{
	struct stat status;
	if (errno == EAGAIN && fstat(fd, &status) == 0 && !S_ISREG(status.st_mode) &&
	    poll(&(struct pollfd){ .fd = fd, .events = event }, 1, -1) > 0)
		return true;
	return errno == EINTR;
}

ssize_t pm_read_fully(int fd, void *bytes, size_t size, uint64_t offset)
{
	if (pm_is_interrupted())
		return -1;
	size_t done = 0;
	while (done < size) {
		uint8_t *rest = (uint8_t *)bytes + done;
		ssize_t got = offset == PM_HERE
				      ? read(fd, rest, size - done)
				      : pread(fd, rest, size - done, (off_t)(offset + done));
		if (got == 0)
			break;
		if (got < 0 && !can_try_again(fd, POLLIN))
			return -1;
		done += got < 0 ? 0 : (size_t)got;
	}
	return (ssize_t)done;
}

bool pm_read_rest(int fd, struct pm_buffer *content)
{
	while (pm_reserve(content, 16 * PM_KIB)) {
		size_t room = content->capacity - content->count;
		ssize_t got = pm_read_fully(fd, content->at + content->count, room, PM_HERE);
		if (got < 0)
			return false;
		content->count += (size_t)got;
		if ((size_t)got < room) {
			content->at[content->count] = 0;
			return true;
		}
	}
	return false;
}

bool pm_read_file(const char *path, struct pm_buffer *content)
{
	PM_AUTO_CLOSE int fd = pm_open_regular(path, NULL);
	return fd >= 0 && pm_read_rest(fd, content);
}

bool pm_write_fully(int fd, const void *bytes, size_t size)
{
	if (pm_is_interrupted())
		return false;
	for (size_t done = 0; done < size;) {
		ssize_t wrote = write(fd, (const uint8_t *)bytes + done, size - done);
		if (wrote < 0 && !can_try_again(fd, POLLOUT))
			return false;
		done += wrote < 0 ? 0 : (size_t)wrote;
	}
	return true;
}
