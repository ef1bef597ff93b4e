// Preloaded, it lets a test act at an exact moment: after the call MEDDLE_CALL on a file whose path
// matches MEDDLE_FILE, and MEDDLE_SKIP such calls before it, the shell runs MEDDLE_COMMAND.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static long meddle(const char *call, int fd, long result)
{
	static atomic_long calls;
	if (fd <= STDERR_FILENO || result == -1 || strcmp(call, getenv("MEDDLE_CALL") ?: "") != 0)
		return result;
	char handle[32], path[PATH_MAX] = "";
	snprintf(handle, sizeof handle, "/proc/self/fd/%d", fd);
	if (readlink(handle, path, sizeof path - 1) < 0 ||
	    fnmatch(getenv("MEDDLE_FILE") ?: "", path, 0) != 0 ||
	    calls++ != strtol(getenv("MEDDLE_SKIP") ?: "0", NULL, 10))
		return result;
	char *arguments[] = { "sh", "-c", getenv("MEDDLE_COMMAND"), NULL };
	char *environment[] = { "PATH=/usr/bin:/bin", NULL };
	pid_t child;
	if (posix_spawn(&child, "/bin/sh", NULL, NULL, arguments, environment) != 0)
		abort();
	waitpid(child, NULL, 0);
	return result;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, performance-no-int-to-ptr)
ssize_t write(int fd, const void *bytes, size_t size)
{
	return meddle("write", fd, syscall(SYS_write, fd, bytes, size));
}

ssize_t pwrite64(int fd, const void *bytes, size_t size, off64_t offset)
{
	return meddle("write", fd, syscall(SYS_pwrite64, fd, bytes, size, offset));
}

ssize_t pread64(int fd, void *bytes, size_t size, off64_t offset)
{
	return meddle("read", fd, syscall(SYS_pread64, fd, bytes, size, offset));
}

void *mmap64(void *at, size_t size, int protection, int flags, int fd, off64_t offset)
{
	return (void *)meddle("map", fd,
			      syscall(SYS_mmap, at, size, protection, flags, fd, offset));
}

// With MEDDLE_NFS, no file system has unnamed files.
int open64(const char *path, int flags, ...)
{
	va_list rest;
	va_start(rest, flags);
	mode_t mode = va_arg(rest, mode_t);
	va_end(rest);
	if ((flags & O_TMPFILE) != O_TMPFILE || !getenv("MEDDLE_NFS"))
		return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
	errno = EOPNOTSUPP;
	return -1;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, performance-no-int-to-ptr)
