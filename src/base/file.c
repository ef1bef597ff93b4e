#include "base/file.h"

#include <errno.h>
#include <fcntl.h>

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
	int fd = path ? mkostemp(path, O_CLOEXEC) : -1;
	if (fd >= 0)
		unlink(path);
	return fd;
}

ssize_t pm_read_fully(int fd, void *bytes, size_t size, uint64_t offset)
{
	size_t done = 0;
	while (done < size) {
		uint8_t *rest = (uint8_t *)bytes + done;
		ssize_t got = offset == PM_HERE
				      ? read(fd, rest, size - done)
				      : pread(fd, rest, size - done, (off_t)(offset + done));
		if (got == 0)
			break;
		if (got < 0 && errno != EINTR)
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
	for (size_t done = 0; done < size;) {
		ssize_t wrote = write(fd, (const uint8_t *)bytes + done, size - done);
		if (wrote < 0 && errno != EINTR)
			return false;
		done += wrote < 0 ? 0 : (size_t)wrote;
	}
	return true;
}
