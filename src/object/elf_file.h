// An ELF file in memory, with its headers parsed. Once open it is read-only and any thread may use
// it. libelf has no locks, so whoever needs a handle makes one of their own.
#ifndef PM_OBJECT_ELF_FILE_H
#define PM_OBJECT_ELF_FILE_H

#include "base/cursor.h"
#include "profile/image.h"

#include <gelf.h>
#include <sys/stat.h>

struct pm_section {
	const char *name;
	GElf_Shdr header;
};

struct pm_elf {
	char *path; // NULL if it was not read from a file
	struct stat status;
	uint8_t *bytes;
	size_t size;
	GElf_Ehdr header;
	bool swap;
	struct pm_build_id build_id;
	PM_VECTOR(struct pm_section) sections; // by index
	PM_VECTOR(GElf_Phdr) code;	       // the executable segments
	Elf *parsed;			       // owns the sections' names
};

// Both return NULL for what is not ELF. pm_elf_adopt() takes over bytes, which are from malloc().
struct pm_elf *pm_elf_map(int fd, const char *path);
struct pm_elf *pm_elf_adopt(void *bytes, size_t size);
void pm_elf_destroy(struct pm_elf *elf);

// Fails if the file was rewritten since it was mapped, as what was read may then be of either
// version. elf may be NULL.
struct pm_error *pm_elf_check_unchanged(const struct pm_elf *elf);

static inline void pm_elf_drop(struct pm_elf **slot)
{
	pm_elf_destroy(*slot);
}

// The file that dwz moved shared debug info to. path is NULL if there is none.
struct pm_supplement_link {
	const char *path;
	struct pm_build_id id;
};

struct pm_supplement_link pm_elf_supplement_link(const struct pm_elf *elf);

// Release it with elf_end().
Elf *pm_elf_handle(const struct pm_elf *elf);

static inline void pm_elf_handle_drop(Elf **slot)
{
	elf_end(*slot);
}

// These find only sections with content. elf may be NULL.
const struct pm_section *pm_elf_section(const struct pm_elf *elf, const char *name);
const struct pm_section *pm_elf_section_of_type(const struct pm_elf *elf, GElf_Word type);
// ".debug_NAME", or the same under its older compressed name.
const struct pm_section *pm_elf_debug_section(const struct pm_elf *elf, const char *name);
const struct pm_section *pm_elf_code_section(const struct pm_elf *elf, uint64_t address);

// Empty if section is NULL or lies outside the file.
struct pm_cursor pm_elf_content(const struct pm_elf *elf, const struct pm_section *section);
// The instructions from address to the end of their segment.
struct pm_cursor pm_elf_code(const struct pm_elf *elf, uint64_t address);
// The link-time address of the code at an offset in the file.
bool pm_elf_address(const struct pm_elf *elf, uint64_t offset, uint64_t *address);
// False for a separate debug file.
bool pm_elf_has_code(const struct pm_elf *elf);

static inline size_t pm_section_index(const struct pm_elf *elf, const struct pm_section *section)
{
	return (size_t)(section - elf->sections.at);
}

static inline bool pm_is_go(const struct pm_elf *elf)
{
	return pm_elf_section(elf, ".go.buildinfo");
}

static inline bool pm_elf_is_64_bit(const struct pm_elf *elf)
{
	return elf->header.e_ident[EI_CLASS] == ELFCLASS64;
}

#endif
