// Where an image's code may be, and whether a file found there is the recorded one.
#include "base/file.h"
#include "object/evidence.h"
#include "object/store.h"

#include <inttypes.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/sysmacros.h>

enum trust {
	FOUND_BY_US,
	GIVEN_BY_USER,
	STORED_FOR_IT,
};

struct search {
	struct pm_finder *finder;
	const struct pm_image *image;
	char *path; // the recorded one, as it was before any deletion
	// Takes the file if it is the right one. Otherwise it may set mismatch.
	bool (*take)(struct search *search, int fd, const char *path, enum trust trust);
	bool done, mismatch;
	struct pm_elf *elf;
	int fd;
};

// Pointing to the folder where the binary was rebuilt says nothing about the new file.
static bool is_at_recorded_path(const struct search *search, const struct stat *status)
{
	struct stat there;
	return !pm_is_other_host(search->finder, search->image->source) &&
	       stat(search->path, &there) == 0 && there.st_dev == status->st_dev &&
	       there.st_ino == status->st_ino;
}

static bool has_code_where_mapped(const struct pm_image *image, const struct pm_elf *elf)
{
	PM_EACH(segment, &elf->code)
		if (segment->p_offset < image->end_offset &&
		    image->first_offset < segment->p_offset + segment->p_filesz)
			return true;
	return image->key.kind != PM_IMAGE_FILE;
}

static bool belongs(const struct search *search, int fd, const struct pm_elf *elf, enum trust trust)
{
	const struct pm_image *image = search->image;
	if (image->key.build_id.size)
		return pm_build_id_equal(&image->key.build_id, &elf->build_id);
	if (trust == STORED_FOR_IT)
		return true;
	if (trust == GIVEN_BY_USER && !is_at_recorded_path(search, &elf->status))
		return has_code_where_mapped(image, elf);
	return !image->key.overwritten &&
	       pm_is_recorded_inode(search->finder, image->source, &image->inode, fd,
				    &elf->status) &&
	       !pm_changed_since_recording(search->finder, image->source, &image->inode, fd,
					   elf->path);
}

// On this machine, a file on another device is not a new version but a container's namesake.
static bool is_namesake(const struct search *search, const struct stat *status)
{
	const struct pm_image *image = search->image;
	return image->inode.number && !pm_is_on_device(&image->inode, status) &&
	       !pm_is_other_host(search->finder, image->source) && major(status->st_dev);
}

static bool take_elf(struct search *search, int fd, const char *path, enum trust trust)
{
	PM_CLEANUP(pm_elf_drop) struct pm_elf *elf = pm_elf_map(fd, path);
	// The kernel's addresses need no file offsets, so its debug file will do.
	if (!elf || !(pm_elf_has_code(elf) || pm_image_in_kernel(search->image)))
		return false;
	if (belongs(search, fd, elf, trust))
		return (search->elf = PM_TAKE(elf));
	// A pprof file without build ids gives nothing to compare with.
	if (!search->image->key.build_id.size && !search->image->inode.number &&
	    !*search->image->source->hostname)
		return false;
	search->mismatch |= trust == GIVEN_BY_USER ||
			    (strcmp(path, search->path) == 0 && !is_namesake(search, &elf->status));
	return false;
}

static bool take_growing_file(struct search *search, int fd, const char *path, enum trust trust)
{
	(void)path;
	struct stat status;
	if (fstat(fd, &status) == 0 &&
	    (trust == STORED_FOR_IT ||
	     (trust == GIVEN_BY_USER && !is_at_recorded_path(search, &status)) ||
	     pm_is_recorded_inode(search->finder, search->image->source, &search->image->inode, fd,
				  &status)))
		search->fd = dup(fd);
	return search->fd >= 0;
}

// Frees path, which may be NULL.
static void try_path(struct search *search, enum trust trust, char *path)
{
	PM_AUTO_CLOSE int fd = search->done ? -1 : pm_open_regular(path, NULL);
	if (fd >= 0)
		search->done = search->take(search, fd, path, trust);
	free(path);
}

static void try_store(struct search *search)
{
	const struct pm_image *image = search->image;
	if (!image->key.build_id.size)
		try_path(search, STORED_FOR_IT,
			 pm_store_find(search->finder, image->key.source, &image->key,
				       PM_STORED_CODE));
}

static void try_build_id_tree(struct search *search, const char *root)
{
	static const char *const endings[] = { "/elf", "/vdso", "", ".debug" };
	for (size_t i = 0; i < PM_COUNT(endings) && !search->done; i++)
		try_path(search, FOUND_BY_US,
			 pm_build_id_path(root, &search->image->key.build_id, endings[i]));
}

static void try_user_folders(struct search *search)
{
	const struct pm_finder *finder = search->finder;
	for (const char *const *dir = finder->symbol_dirs; *dir; dir++) {
		try_build_id_tree(search, *dir);
		try_path(search, GIVEN_BY_USER, pm_sprintf("%s/%s", *dir, search->path));
		try_path(search, GIVEN_BY_USER,
			 pm_sprintf("%s/%s", *dir, pm_base_name(search->path)));
	}
	if (finder->sysroot)
		try_path(search, GIVEN_BY_USER, pm_sprintf("%s/%s", finder->sysroot, search->path));
}

// A process that still runs leads to its deleted files and into its container.
static void try_live_process(struct search *search)
{
	const struct pm_image *image = search->image;
	if (search->done || image->pid <= 0 || pm_is_other_host(search->finder, image->source))
		return;
	try_path(search, FOUND_BY_US, pm_sprintf("/proc/%d/root%s", image->pid, search->path));
	try_path(search, FOUND_BY_US,
		 pm_sprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, image->pid,
			    image->first_offset + image->bias, image->end_offset + image->bias));
	if (image->is_program && image->key.inode.number + image->key.build_id.size)
		try_path(search, FOUND_BY_US, pm_sprintf("/proc/%d/exe", image->pid));
}

static void try_recorded_path(struct search *search)
{
	// The recorded inode is surer than a file that only has its name.
	bool by_inode = !search->image->key.build_id.size && search->image->inode.number;
	if (!by_inode)
		try_user_folders(search);
	if (search->path[0] == '/')
		try_path(search, FOUND_BY_US, pm_sprintf("%s", search->path));
	if (by_inode)
		try_user_folders(search);
	try_build_id_tree(search, search->finder->cache);
	try_live_process(search);
}

// Our own process has the running kernel's vDSO.
static struct pm_elf *own_vdso(void)
{
	// NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes the address as a number
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	size_t size = header ? header->e_shoff + (size_t)header->e_shnum * header->e_shentsize : 0;
	void *copy = size ? pm_alloc_raw(size, 1) : NULL;
	return copy ? pm_elf_adopt(memcpy(copy, header, size), size) : NULL;
}

static void try_vdso(struct search *search)
{
	const struct pm_image *image = search->image;
	const struct pm_finder *finder = search->finder;
	bool running = pm_is_running_kernel(finder, image->source);
	if (search->done)
		return;
	if (strcmp(search->path, "[vdso]") == 0) {
		PM_CLEANUP(pm_elf_drop) struct pm_elf *own = own_vdso();
		if (own && (image->key.build_id.size
				    ? pm_build_id_equal(&image->key.build_id, &own->build_id)
				    : running))
			search->done = (search->elf = PM_TAKE(own));
	} else if (running) {
		try_path(search, GIVEN_BY_USER,
			 pm_sprintf("/lib/modules/%s/vdso/vdso32.so", finder->host.release));
	}
	try_user_folders(search);
	try_build_id_tree(search, finder->cache);
}

static void try_vmlinux(struct search *search)
{
	static const char *const places[][2] = {
		{ "/usr/lib/debug/boot/vmlinux-", "" },
		{ "/usr/lib/debug/lib/modules/", "/vmlinux" },
		{ "/lib/modules/", "/build/vmlinux" },
		{ "/boot/vmlinux-", "" },
	};
	const struct pm_finder *finder = search->finder;
	if (finder->vmlinux)
		try_path(search, GIVEN_BY_USER, pm_sprintf("%s", finder->vmlinux));
	if (!search->image->key.build_id.size)
		return;
	for (const char *const *dir = finder->symbol_dirs; *dir; dir++) {
		try_build_id_tree(search, *dir);
		try_path(search, FOUND_BY_US, pm_sprintf("%s/vmlinux", *dir));
	}
	for (size_t i = 0; i < PM_COUNT(places); i++)
		try_path(search, FOUND_BY_US,
			 pm_sprintf("%s%s%s%s", finder->sysroot ?: "", places[i][0],
				    search->image->source->kernel_release, places[i][1]));
	try_build_id_tree(search, finder->cache);
	try_build_id_tree(search, "/usr/lib/debug");
}

static char *undeleted_path(const struct pm_image *image)
{
	static const char mark[] = " (deleted)";
	char *path = pm_sprintf("%s", image->key.path);
	if (path && pm_ends_with(path, mark))
		path[strlen(path) - strlen(mark)] = 0;
	return path;
}

struct pm_elf *pm_find_code(struct pm_finder *finder, const struct pm_image *image,
			    enum pm_object_status *status)
{
	PM_AUTO_FREE char *path = undeleted_path(image);
	struct search search = { .finder = finder, .image = image, .path = path, .take = take_elf };
	*status = PM_OBJECT_MISSING;
	if (!path)
		return NULL;
	try_store(&search);
	if (image->key.kind == PM_IMAGE_VDSO)
		try_vdso(&search);
	else if (image->key.kind == PM_IMAGE_KERNEL)
		try_vmlinux(&search);
	else
		try_recorded_path(&search);
	// A kernel's image is hundreds of megabytes, where kallsyms usually does.
	if (!search.done && image->key.kind != PM_IMAGE_KERNEL)
		try_path(&search, FOUND_BY_US,
			 pm_debuginfod_fetch(&finder->debuginfod, &image->key.build_id,
					     PM_FETCH_CODE));
	if (search.done || search.mismatch)
		*status = search.done ? PM_OBJECT_OK : PM_OBJECT_MISMATCH;
	pm_store_elf(finder, image, search.elf, PM_STORED_CODE);
	return search.elf;
}

int pm_find_growing_file(struct pm_finder *finder, const struct pm_image *image)
{
	PM_AUTO_FREE char *path = undeleted_path(image);
	struct search search = {
		.finder = finder, .image = image, .path = path, .take = take_growing_file, .fd = -1
	};
	if (!path)
		return -1;
	try_store(&search);
	try_recorded_path(&search);
	return search.fd;
}
