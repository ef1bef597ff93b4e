#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/random.h>

static char *folder_of(const char *path)
{
	PM_AUTO_FREE char *copy = pm_sprintf("%s", path);
	return copy ? pm_sprintf("%s", dirname(copy)) : NULL;
}

static char *temporary_path(const char *target)
{
	uint64_t unique;
	PM_AUTO_FREE char *folder = folder_of(target);
	if (!folder || getrandom(&unique, sizeof unique, 0) < 0)
		return NULL;
	return pm_sprintf("%s/.perfmill-%016" PRIx64, folder, unique);
}

static int open_unnamed(struct pm_output *output)
{
	PM_AUTO_FREE char *folder = folder_of(output->target);
	if (!folder)
		return -1;
	// Giving the file its name takes /proc, and some file systems have no unnamed files.
	if (access("/proc/self/fd", F_OK) == 0) {
		int fd = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
		if (fd >= 0 || errno != EOPNOTSUPP)
			return fd;
	}
	PM_AUTO_FREE char *path = temporary_path(output->target);
	int fd = path ? open(path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666) : -1;
	if (fd >= 0)
		output->temporary = PM_TAKE(path);
	return fd;
}

struct pm_error *pm_output_open(struct pm_output *output, const char *path)
{
	if (strcmp(path, "-") == 0) {
		*output = (struct pm_output){ .name = "standard output", .fd = STDOUT_FILENO };
		return NULL;
	}
	*output = (struct pm_output){ .name = path, .fd = -1 };
	struct stat old;
	bool exists = stat(path, &old) == 0;
	if (exists && !S_ISREG(old.st_mode)) {
		output->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	} else if (!exists || access(path, W_OK) == 0) {
		// Replace what a link points to, and keep the old file's permissions.
		output->target = exists ? realpath(path, NULL) : pm_sprintf("%s", path);
		output->fd = output->target ? open_unnamed(output) : -1;
		if (exists && output->fd >= 0)
			fchmod(output->fd, old.st_mode & ACCESSPERMS);
	}
	output->owned = output->fd >= 0;
	return output->owned ? NULL : pm_error_system(path, "create");
}

void pm_output_write(struct pm_output *output, const void *bytes, size_t size)
{
	if (!output->failure && !pm_write_fully(output->fd, bytes, size))
		output->failure = errno;
}

static bool link_as(const struct pm_output *output, const char *path)
{
	char handle[32];
	snprintf(handle, sizeof handle, "/proc/self/fd/%d", output->fd);
	return path && linkat(AT_FDCWD, handle, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

// A link cannot replace a file, so the unnamed one then goes by way of a temporary name.
static bool give_temporary_name(struct pm_output *output)
{
	PM_AUTO_FREE char *path = temporary_path(output->target);
	if (!link_as(output, path))
		return false;
	output->temporary = PM_TAKE(path);
	return true;
}

struct pm_error *pm_output_commit(struct pm_output *output)
{
	if (output->failure) {
		errno = output->failure;
		return pm_error_system(output->name, "write");
	}
	if (!output->target || (!output->temporary && link_as(output, output->target)))
		return NULL;
	if (!output->temporary && !give_temporary_name(output))
		return pm_error_system(output->name, "create");
	output->owned = false;
	if (close(output->fd) != 0 || rename(output->temporary, output->target) != 0)
		return pm_error_system(output->name, "write");
	free(PM_TAKE(output->temporary));
	return NULL;
}

void pm_output_deinit(struct pm_output *output)
{
	if (output->owned)
		close(output->fd);
	if (output->temporary)
		unlink(output->temporary);
	free(output->temporary);
	free(output->target);
}
