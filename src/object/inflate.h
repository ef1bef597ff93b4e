// The compressed parts of ELF files.
#ifndef PM_OBJECT_INFLATE_H
#define PM_OBJECT_INFLATE_H

#include "base/pool.h"
#include "object/elf_file.h"

bool pm_elf_has_compressed_sections(const struct pm_elf *elf);
// An ELF file in memory with just the debug sections in names ("info", "line", NULL), uncompressed.
// NULL if one is damaged.
//
// Left to itself libdw would inflate every section, for each handle, with zlib; and only its newer
// versions know zstd.
struct pm_elf *pm_elf_inflate(const struct pm_elf *elf, const char *const *names,
			      struct pm_pool *pool);
// The symbols that a stripped binary keeps in .gnu_debugdata, or NULL.
struct pm_elf *pm_elf_mini_debug_info(const struct pm_elf *elf);

#endif
