#include "object/dwarf_file.h"

#include "base/file.h"
#include "object/inflate.h"

void pm_dwarf_file_init(struct pm_dwarf_file *file, const struct pm_elf *elf,
			const char *const *sections, struct pm_pool *pool)
{
	*file = (struct pm_dwarf_file){ .original = elf, .plain = elf };
	if (pm_elf_has_compressed_sections(elf))
		file->plain = file->inflated = pm_elf_inflate(elf, sections, pool);
}

void pm_dwarf_file_deinit(struct pm_dwarf_file *file)
{
	pm_elf_destroy(file->inflated);
	*file = (struct pm_dwarf_file){ 0 };
}

static void begin(struct pm_dwarf *handle, Elf *elf)
{
	handle->elf = elf;
	handle->dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
}

void pm_dwarf_open(struct pm_dwarf *handle, const struct pm_dwarf_file *file)
{
	*handle = (struct pm_dwarf){ 0 };
	begin(handle, file->plain ? pm_elf_handle(file->plain) : NULL);
}

void pm_dwarf_open_in_place(struct pm_dwarf *handle, const struct pm_dwarf_file *file)
{
	struct stat status;
	int fd = pm_open_regular(file->original->path, &status);
	*handle = (struct pm_dwarf){ .owns_fd = fd >= 0, .fd = fd };
	if (fd >= 0 && status.st_ino == file->original->status.st_ino)
		begin(handle, elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL));
}

void pm_dwarf_close(struct pm_dwarf *handle)
{
	dwarf_end(handle->dwarf);
	elf_end(handle->elf);
	if (handle->owns_fd)
		close(handle->fd);
	*handle = (struct pm_dwarf){ 0 };
}
