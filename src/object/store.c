#include "object/store.h"

#include "base/output.h"
#include "base/text.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <xxhash.h>

// The scan may have no more of a large sample.
#define IDENTIFYING_BYTES 48
// Where a stored kernel's symbols start, so that the store gives away no host's random offset.
#define KERNEL_START_64 0xffffffff81000000
#define KERNEL_START_32 0xc1000000

uint64_t pm_store_identity(const char *hostname, struct pm_cursor first_sample)
{
	return XXH3_64bits_withSeed(first_sample.at,
				    PM_MIN(pm_left(&first_sample), IDENTIFYING_BYTES),
				    XXH3_64bits(hostname, strlen(hostname)));
}

static char *entry_path(const char *root, const struct pm_source *source,
			const struct pm_image_key *key, const char *ending)
{
	const uint64_t numbers[] = { htole64(key->inode.number), htole64(key->inode.generation),
				     htole64(key->born), htole64(key->overwritten) };
	uint64_t name = XXH3_64bits_withSeed(numbers, sizeof numbers,
					     XXH3_64bits(key->path, strlen(key->path)));
	if (!source || !source->identity)
		return NULL;
	return pm_sprintf("%s/recordings/%016" PRIx64 "/%016" PRIx64 ".%s", root, source->identity,
			  name, ending);
}

char *pm_store_find(const struct pm_finder *finder, const struct pm_source *source,
		    const struct pm_image_key *key, const char *ending)
{
	for (const char *const *dir = finder->symbol_dirs; *dir; dir++) {
		char *path = entry_path(*dir, source, key, ending);
		if (pm_is_regular_file(path))
			return path;
		free(path);
	}
	return NULL;
}

bool pm_is_stored(const struct pm_elf *elf)
{
	const char *path = elf->path ?: "";
	return (strstr(path, "/.build-id/") &&
		(pm_ends_with(path, "/elf") || pm_ends_with(path, "/debug"))) ||
	       (strstr(path, "/recordings/") && (pm_ends_with(path, "." PM_STORED_CODE) ||
						 pm_ends_with(path, "." PM_STORED_DEBUG)));
}

void pm_flatten_name(char *name)
{
	while ((name = strchr(name, '/')))
		*name = '_';
}

static struct pm_error *make_folders(char *path)
{
	struct pm_error *err = NULL;
	for (char *slash = path; !err && (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = 0;
		if (mkdir(path, ACCESSPERMS) != 0 && errno != EEXIST)
			err = pm_error_system(path, "create");
	}
	return err;
}

// Of two files of one name, the longer has symbols that the other lacks, or has grown since. One
// that another user keeps private is of no use, and the attempt to replace it says so.
static bool is_worth_writing(const char *path, size_t size)
{
	struct stat status;
	return stat(path, &status) != 0 || (uint64_t)status.st_size < size ||
	       access(path, R_OK) != 0;
}

// The file's status, less the permissions of those who cannot get to it through its folders. The
// way to a deleted file or into a container is open to its owner alone.
static struct stat as_reachable(const char *path, const struct stat *file)
{
	struct stat like = *file, step;
	PM_AUTO_FREE char *real = realpath(path, NULL);
	if (!real || stat(real, &step) != 0 || step.st_dev != file->st_dev ||
	    step.st_ino != file->st_ino)
		like.st_mode &= ~(mode_t)(S_IRWXG | S_IRWXO);
	for (char *slash; real && (slash = strrchr(real, '/')) && slash > real;) {
		*slash = 0;
		mode_t mode = stat(real, &step) == 0 ? step.st_mode : 0;
		bool admits_all = mode & S_IXOTH && mode & S_IXGRP;
		if (!admits_all)
			like.st_mode &= ~(mode_t)S_IRWXO;
		if (!admits_all && !(mode & S_IXGRP && step.st_gid == file->st_gid))
			like.st_mode &= ~(mode_t)S_IRWXG;
	}
	return like;
}

// Frees path, which may be NULL. Only those who may read the original may read the copy; it has
// that status, or is NULL for what is no secret.
static void put(struct pm_finder *finder, char *path, struct pm_text content, const char *original,
		const struct stat *status)
{
	PM_AUTO_FREE char *owned = path;
	if (!owned || !is_worth_writing(owned, content.length))
		return;
	const struct stat like = original ? as_reachable(original, status) : (struct stat){ 0 };
	PM_CLEANUP(pm_output_deinit) struct pm_output output = { 0 };
	struct pm_error *err =
		make_folders(owned) ?: pm_output_open_like(&output, owned, original ? &like : NULL);
	if (!err) {
		pm_output_write(&output, content.at, content.length);
		err = pm_output_commit(&output);
	}
	pthread_mutex_lock(&finder->profile->lock);
	finder->profile->summary.archived_files++;
	finder->profile->summary.archived_bytes += content.length;
	pthread_mutex_unlock(&finder->profile->lock);
	pm_finder_fail(finder, err);
}

static void put_elf(struct pm_finder *finder, char *path, const struct pm_elf *elf)
{
	put(finder, path, (struct pm_text){ (char *)elf->bytes, elf->size }, elf->path,
	    &elf->status);
}

static void put_id(struct pm_finder *finder, const struct pm_source *source,
		   const struct pm_image_key *key, const struct pm_build_id *id)
{
	char text[PM_BUILD_ID_TEXT_SIZE];
	put(finder, entry_path(finder->archive, source, key, PM_STORED_ID),
	    (struct pm_text){ text, strlen(pm_build_id_text(id, text)) }, NULL, NULL);
}

bool pm_store_find_id(struct pm_finder *finder, const struct pm_source *source,
		      struct pm_image_key *key)
{
	PM_AUTO_FREE char *path = pm_store_find(finder, source, key, PM_STORED_ID);
	PM_AUTO_FREE struct pm_buffer text = { 0 };
	if (!path || !pm_read_file(path, &text) ||
	    !pm_build_id_parse((struct pm_text){ (char *)text.at, text.count }, &key->build_id))
		return false;
	if (finder->archive)
		put_id(finder, source, key, &key->build_id);
	return true;
}

static char *own_path(const struct pm_finder *finder, const struct pm_image *image,
		      const char *ending)
{
	return image ? entry_path(finder->archive, image->source, &image->key, ending) : NULL;
}

static char *elf_path(const struct pm_finder *finder, const struct pm_image *image,
		      const struct pm_elf *elf, const char *ending)
{
	return pm_build_id_path(finder->archive, &elf->build_id,
				strcmp(ending, PM_STORED_CODE) == 0 ? "/elf" : "/debug")
		       ?: own_path(finder, image, ending);
}

void pm_store_elf(struct pm_finder *finder, const struct pm_image *image, const struct pm_elf *elf,
		  const char *ending)
{
	if (!finder->archive || !elf)
		return;
	put_elf(finder, elf_path(finder, image, elf, ending), elf);
	if (!image || image->key.build_id.size || !elf->build_id.size)
		return;
	if (pm_image_in_kernel(image))
		put_elf(finder, own_path(finder, image, ending), elf);
	else
		put_id(finder, image->source, &image->key, &elf->build_id);
}

void pm_store_split_dwarf(struct pm_finder *finder, const struct pm_image *image,
			  const struct pm_elf *elf, const char *path, const char *name)
{
	PM_AUTO_CLOSE int fd = finder->archive ? pm_open_regular(path, NULL) : -1;
	PM_CLEANUP(pm_elf_drop) struct pm_elf *part = fd < 0 ? NULL : pm_elf_map(fd, path);
	PM_AUTO_FREE char *whole =
		part ? elf_path(finder, image, elf,
				pm_elf_has_code(elf) ? PM_STORED_CODE : PM_STORED_DEBUG)
		     : NULL;
	if (!whole)
		return;
	int folder = (int)(pm_base_name(whole) - whole);
	char *target =
		name ? pm_sprintf("%.*s%s", folder, whole, name) : pm_sprintf("%s.dwp", whole);
	if (target)
		pm_flatten_name(target + folder);
	put_elf(finder, target, part);
}

void pm_store_file(struct pm_finder *finder, const struct pm_image *image, int fd,
		   const char *ending)
{
	struct stat status;
	if (!finder->archive || fstat(fd, &status) != 0 || !status.st_size)
		return;
	size_t size = (size_t)status.st_size;
	void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (!pm_allocated(bytes == MAP_FAILED ? NULL : bytes))
		return;
	PM_AUTO_FREE char *original = pm_sprintf("/proc/self/fd/%d", fd);
	if (original)
		put(finder, own_path(finder, image, ending), (struct pm_text){ bytes, size },
		    original, &status);
	munmap(bytes, size);
}

// rest is what follows a line's address: " T name", or " t name\t[module]".
static bool is_of_module(struct pm_text rest, const char *module)
{
	rest = pm_trim(rest);
	if (!*module)
		return !pm_take_suffix(&rest, "]");
	return pm_take_suffix(&rest, "]") && pm_take_suffix(&rest, module) &&
	       pm_take_suffix(&rest, "[");
}

static void copy_lines(struct pm_text text, const char *module, bool moves, struct pm_buffer *copy)
{
	uint64_t start = 0;
	for (struct pm_text line; text.length;) {
		uint64_t address;
		line = pm_take_until(&text, '\n');
		if (!pm_take_hex(&line, &address) || !is_of_module(line, module))
			continue;
		line = pm_trim(line);
		// What comes before the first function is the offsets of per-CPU data.
		if (!start && line.length && (*line.at == 'T' || *line.at == 't'))
			start = address;
		if (!start || (moves && address < start))
			continue;
		if (moves)
			address += (start > UINT32_MAX ? KERNEL_START_64 : KERNEL_START_32) - start;
		char digits[24];
		snprintf(digits, sizeof digits, "%" PRIx64 " ", address);
		pm_append_text(copy, digits);
		pm_append(copy, line.at, line.length);
		pm_append_text(copy, "\n");
	}
}

void pm_store_kallsyms(struct pm_finder *finder, const struct pm_image *image, const char *path,
		       const char *module, bool is_public)
{
	if (!finder->archive || image->source->kallsyms)
		return;
	// A module lies elsewhere after each boot, and only an anchor says where a kernel lay.
	bool is_shared = !*module && image->key.build_id.size && image->key.anchor;
	PM_AUTO_FREE char *target =
		is_shared ? pm_build_id_path(finder->archive, &image->key.build_id, "/kallsyms")
			  : own_path(finder, image, PM_STORED_SYMBOLS);
	PM_AUTO_FREE struct pm_buffer text = { 0 };
	PM_AUTO_FREE struct pm_buffer copy = { 0 };
	if (!target || pm_is_regular_file(target) || !pm_read_file(path, &text))
		return;
	copy_lines((struct pm_text){ (char *)text.at, text.count }, module, is_shared, &copy);
	// True addresses are no more public than the recording that has them.
	const char *original = is_shared ? path : image->source->name;
	struct stat status = { .st_mode = S_IFREG | S_IRUSR | S_IWUSR };
	stat(original, &status);
	if (!pm_starved)
		put(finder, PM_TAKE(target), (struct pm_text){ (char *)copy.at, copy.count },
		    is_shared && is_public ? NULL : original, &status);
}
