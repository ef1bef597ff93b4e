// A file's debug sections made ready for libdw, once, for all threads to share.
#ifndef PM_OBJECT_DWARF_FILE_H
#define PM_OBJECT_DWARF_FILE_H

#include "base/pool.h"
#include "object/elf_file.h"

#include <elfutils/libdw.h>

struct pm_dwarf_file {
	const struct pm_elf *original;
	const struct pm_elf *plain; // has the sections uncompressed; NULL if they are damaged
	struct pm_elf *inflated;
};

// One thread's handle. All zeros is closed.
struct pm_dwarf {
	Elf *elf;
	Dwarf *dwarf;
	bool owns_fd;
	int fd;
};

// Borrows elf. sections are those that will be read: "info", "line", NULL.
void pm_dwarf_file_init(struct pm_dwarf_file *file, const struct pm_elf *elf,
			const char *const *sections, struct pm_pool *pool);
void pm_dwarf_file_deinit(struct pm_dwarf_file *file);

// Leaves handle->dwarf NULL on failure. Close it either way.
void pm_dwarf_open(struct pm_dwarf *handle, const struct pm_dwarf_file *file);
// The same from the file on disk, so that libdw can find split debug info beside it.
void pm_dwarf_open_in_place(struct pm_dwarf *handle, const struct pm_dwarf_file *file);
void pm_dwarf_close(struct pm_dwarf *handle);

#endif
