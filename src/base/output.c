#include "base/output.h"

#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/random.h>

static char *folder_of(const char *path)
{
	PM_AUTO_FREE char *copy = pm_sprintf("%s", path);
	return copy ? pm_sprintf("%s", dirname(copy)) : NULL;
}

// Holds signals until forget_temporary().
static char *temporary_path(const char *target)
{
	uint64_t unique;
	PM_AUTO_FREE char *folder = folder_of(target);
	if (!folder || getrandom(&unique, sizeof unique, 0) < 0)
		return NULL;
	char *path = pm_sprintf("%s/.perfmill-%016" PRIx64, folder, unique);
	if (path)
		pm_hold_signals();
	return path;
}

static void forget_temporary(char **path)
{
	if (*path)
		pm_release_signals();
	free(PM_TAKE(*path));
}

static int open_unnamed(struct pm_output *output, mode_t mode)
{
	PM_AUTO_FREE char *folder = folder_of(output->target);
	if (!folder)
		return -1;
	// Giving the file its name takes /proc, and some file systems have no unnamed files.
	if (access("/proc/self/fd", F_OK) == 0) {
		int fd = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
		if (fd >= 0 || errno != EOPNOTSUPP)
			return fd;
	}
	PM_CLEANUP(forget_temporary) char *path = temporary_path(output->target);
	int fd = path ? open(path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode) : -1;
	if (fd >= 0)
		output->temporary = PM_TAKE(path);
	return fd;
}

// The most that a copy of source may allow. What came through a pipe is taken to be private.
static mode_t allowed_by(const struct stat *source)
{
	if (!source)
		return ACCESSPERMS;
	bool is_stored = S_ISREG(source->st_mode) || S_ISDIR(source->st_mode);
	return S_IRWXU | (is_stored ? source->st_mode & ACCESSPERMS : 0);
}

// In another group than source, a member of either may be anyone to the other.
static bool suit_group(int fd, const struct stat *source)
{
	struct stat status;
	if (fstat(fd, &status) != 0)
		return false;
	if (status.st_gid == source->st_gid)
		return true;
	mode_t for_all = source->st_mode & source->st_mode >> 3 & S_IRWXO;
	mode_t mode = status.st_mode & (S_IRWXU | for_all << 3 | for_all);
	// A file system without owners refuses any change.
	return mode == (status.st_mode & ACCESSPERMS) || fchmod(fd, mode) == 0 || errno == EPERM;
}

struct pm_error *pm_output_open(struct pm_output *output, const char *path)
{
	return pm_output_open_like(output, path, NULL);
}

struct pm_error *pm_output_open_like(struct pm_output *output, const char *path,
				     const struct stat *source)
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
		output->fd = output->target ? open_unnamed(output, DEFFILEMODE & allowed_by(source))
					    : -1;
		if (exists && output->fd >= 0)
			fchmod(output->fd, old.st_mode & allowed_by(source));
	}
	output->owned = output->fd >= 0;
	if (!output->owned || (source && output->target && !suit_group(output->fd, source)))
		return pm_error_system(path, "create");
	return NULL;
}

struct pm_error *pm_output_open_scratch(struct pm_output *output)
{
	*output = (struct pm_output){ .name = pm_scratch_folder(), .fd = pm_open_scratch() };
	output->owned = output->fd >= 0;
	return output->owned ? NULL : pm_error_scratch();
}

void pm_output_write(struct pm_output *output, const void *bytes, size_t size)
{
	if (!output->failure && !pm_write_fully(output->fd, bytes, size))
		output->failure = errno;
}

void pm_output_expect(const struct pm_output *output, uint64_t offset, uint64_t size)
{
	fallocate(output->fd, FALLOC_FL_KEEP_SIZE, (off_t)offset, (off_t)size);
}

void pm_output_amend(struct pm_output *output, uint64_t offset, const void *bytes, size_t size)
{
	errno = EIO;
	if (!output->failure && pwrite(output->fd, bytes, size, (off_t)offset) != (ssize_t)size)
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
	PM_CLEANUP(forget_temporary) char *path = temporary_path(output->target);
	if (!link_as(output, path))
		return false;
	output->temporary = PM_TAKE(path);
	return true;
}

struct pm_error *pm_output_commit(struct pm_output *output)
{
	if (!output->failure && pm_is_interrupted())
		output->failure = errno;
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
	forget_temporary(&output->temporary);
	return NULL;
}

void pm_output_deinit(struct pm_output *output)
{
	if (output->owned)
		close(output->fd);
	if (output->temporary)
		unlink(output->temporary);
	forget_temporary(&output->temporary);
	free(output->target);
}

struct pm_error *pm_output_folder_open(struct pm_output_folder *folder, const char *path,
				       const struct stat *source)
{
	*folder = (struct pm_output_folder){ .name = path };
	PM_CLEANUP(forget_temporary) char *temporary = temporary_path(path);
	if (!temporary || mkdir(temporary, allowed_by(source)) != 0)
		return pm_error_system(path, "create");
	folder->temporary = PM_TAKE(temporary);
	PM_AUTO_CLOSE int fd = open(folder->temporary, O_RDONLY | O_CLOEXEC);
	return fd >= 0 && (!source || suit_group(fd, source)) ? NULL
							      : pm_error_system(path, "create");
}

struct pm_error *pm_output_folder_commit(struct pm_output_folder *folder)
{
	if (!pm_is_interrupted() && rename(folder->temporary, folder->name) == 0) {
		forget_temporary(&folder->temporary);
		return NULL;
	}
	if (errno != ENOTEMPTY && errno != EEXIST && errno != ENOTDIR)
		return pm_error_system(folder->name, "create");
	return pm_error_new(
		PM_ERROR_SYSTEM,
		"%s: is in the way of a new directory; remove it or choose another output",
		folder->name);
}

static int remove_entry(const char *path, __attribute__((unused)) const struct stat *status,
			__attribute__((unused)) int kind, __attribute__((unused)) struct FTW *place)
{
	return remove(path);
}

void pm_output_folder_deinit(struct pm_output_folder *folder)
{
	// An empty one goes without a descriptor, of which there may be none left.
	if (folder->temporary && rmdir(folder->temporary) != 0)
		nftw(folder->temporary, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
	forget_temporary(&folder->temporary);
}
