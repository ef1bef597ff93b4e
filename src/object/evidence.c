#include "object/evidence.h"

#include "base/file.h"
#include "object/perf_clock.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>

// How long perf may take to finish a recording after its last sample: usually, and at most.
#define USUAL_FINISH_NS (2LL * PM_NS_PER_SECOND)
#define LONGEST_FINISH_NS (300LL * PM_NS_PER_SECOND)

struct file_times {
	int64_t born, written, changed; // born is 0 if unknown
};

static int64_t plus(int64_t offset, uint64_t time)
{
	return (int64_t)((uint64_t)offset + time);
}

static int64_t nanoseconds(struct statx_timestamp time)
{
	return pm_nanoseconds((struct timespec){ time.tv_sec, time.tv_nsec });
}

// Package managers replace these, and never write over them.
static bool is_packaged(const char *path)
{
	return pm_starts_with(path, "/usr/") && !pm_starts_with(path, "/usr/local/");
}

// cp -p and package managers set the modification time back. A link that comes or goes, such as one
// from perf's cache, moves the change time on.
static struct file_times times_of(int fd, const char *path)
{
	struct statx status = { 0 };
	statx(fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &status);
	struct file_times times = { .born = status.stx_mask & STATX_BTIME
						    ? nanoseconds(status.stx_btime)
						    : 0 };
	times.written = PM_MAX(times.born, nanoseconds(status.stx_mtime));
	bool is_as_installed = times.written == times.born && is_packaged(path);
	times.changed = status.stx_nlink == 1 && !is_as_installed ? nanoseconds(status.stx_ctime)
								  : times.written;
	return times;
}

bool pm_is_on_device(const struct pm_inode *inode, const struct stat *status)
{
	return makedev(inode->major, inode->minor) == status->st_dev;
}

// Maps that perf lists at its start have the generation 0, and those that perf inject adds have 1.
static bool has_generation(const struct pm_inode *inode)
{
	return inode->generation > 1;
}

// Overlays and btrfs show stat() another device than they show perf, so that alone rules nothing
// out.
bool pm_is_recorded_inode(const struct pm_finder *finder, const struct pm_source *source,
			  const struct pm_inode *inode, int fd, const struct stat *status)
{
	bool other_host = pm_is_other_host(finder, source);
	if (!inode->number)
		return *source->hostname && !other_host;
	if (inode->number != status->st_ino)
		return false;
	long generation = 0;
	if (has_generation(inode) && ioctl(fd, FS_IOC_GETVERSION, &generation) == 0 && generation)
		return (uint32_t)generation == (uint32_t)inode->generation;
	return !other_host || pm_is_on_device(inode, status);
}

static bool is_on_our_clock(const struct pm_finder *finder, const struct pm_source *source)
{
	return source->perf_clock && !pm_is_other_host(finder, source) &&
	       pm_is_running_kernel(finder, source);
}

// A copy of a recording is newer than the recording, and a pipe has no time at all. But the samples
// of this machine cannot be later than their time on this boot.
bool pm_is_after(const struct pm_finder *finder, const struct pm_source *source, int64_t unix_ns,
		 uint64_t time)
{
	if (source->clock_offset_ns && unix_ns > plus(source->clock_offset_ns, time))
		return true;
	return is_on_our_clock(finder, source) && unix_ns > plus(finder->boot.earliest, time) &&
	       unix_ns > pm_perf_clock_latest(time, finder->boot);
}

int64_t pm_time_before(const struct pm_finder *finder, const struct pm_source *source,
		       uint64_t time)
{
	int64_t offset = source->clock_offset_ns;
	if (offset && !pm_is_other_host(finder, source))
		offset = PM_MIN(offset, finder->boot.earliest);
	return offset ? PM_MAX(plus(offset, time - USUAL_FINISH_NS), 0) : 0;
}

bool pm_changed_since_recording(const struct pm_finder *finder, const struct pm_source *source,
				const struct pm_inode *inode, int fd, const char *path)
{
	int64_t changed = times_of(fd, path).changed;
	if (source->saved_unix_ns && changed > source->saved_unix_ns)
		return true;
	// perf inject writes its files after the last sample.
	return inode->number && inode->generation != 1 &&
	       pm_is_after(finder, source, changed, source->last_time);
}

// Inodes mean something only on the machine that has them, which its name alone does not prove.
static bool is_from_this_boot(const struct pm_finder *finder, const struct pm_source *source)
{
	return !pm_is_other_host(finder, source) && pm_is_running_kernel(finder, source) &&
	       (uint64_t)source->clock_offset_ns - (uint64_t)finder->boot.earliest <
		       (uint64_t)(finder->boot.latest - finder->boot.earliest + LONGEST_FINISH_NS);
}

static bool has_id(int fd, const char *path, const struct pm_build_id *id)
{
	PM_CLEANUP(pm_elf_drop) struct pm_elf *elf = pm_elf_map(fd, path);
	return elf && pm_build_id_equal(&elf->build_id, id);
}

struct pm_listed_file pm_examine_listed_file(const struct pm_finder *finder,
					     const struct pm_source *source, const char *path,
					     const struct pm_inode *inode,
					     const struct pm_build_id *id)
{
	struct pm_listed_file file = { 0 };
	struct stat status;
	PM_AUTO_CLOSE int fd = inode->number && !pm_is_other_host(finder, source)
				       ? pm_open_regular(path, &status)
				       : -1;
	if (fd < 0)
		return file;
	struct file_times times = times_of(fd, path);
	if (pm_is_recorded_inode(finder, source, inode, fd, &status)) {
		bool suspect =
			has_generation(inode) && pm_is_after(finder, source, times.written, 0);
		file.written_ns =
			suspect && (!id->size || has_id(fd, path, id)) ? times.written : 0;
	} else {
		// A later file is not the one that perf read, and an overlay may have inodes of its
		// own.
		file.namesake = id->size && is_from_this_boot(finder, source) && times.born &&
				times.born < source->saved_unix_ns && major(status.st_dev) &&
				has_id(fd, path, id);
	}
	// Writing a file again with the same build, after the recording, changes nothing.
	if (id->size && source->saved_unix_ns &&
	    pm_is_after(finder, source, file.written_ns, source->last_time))
		file.written_ns = 0;
	return file;
}

bool pm_identify_recorded_file(struct pm_finder *finder, const struct pm_source *source,
			       const char *path, const struct pm_inode *inode,
			       struct pm_build_id *id)
{
	struct stat status;
	PM_AUTO_CLOSE int fd = *path == '/' ? pm_open_regular(path, &status) : -1;
	if (fd < 0 || !pm_is_recorded_inode(finder, source, inode, fd, &status) ||
	    pm_changed_since_recording(finder, source, inode, fd, path))
		return false;
	pthread_mutex_lock(&finder->identified_lock);
	size_t known = finder->identified.count;
	struct pm_identified_file *file = pm_table_get(
		&finder->identified, (struct pm_file_id){ status.st_dev, status.st_ino });
	PM_CLEANUP(pm_elf_drop)
	struct pm_elf *elf = finder->identified.count > known ? pm_elf_map(fd, path) : NULL;
	if (elf)
		file->id = elf->build_id;
	if (file)
		*id = file->id;
	pthread_mutex_unlock(&finder->identified_lock);
	return true;
}
