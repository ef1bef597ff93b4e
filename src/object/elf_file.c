#include "object/elf_file.h"

#include "base/input.h"
#include "base/intern.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <sys/mman.h>

static void start_libelf(void)
{
	elf_version(EV_CURRENT);
}

Elf *pm_elf_handle(const struct pm_elf *elf)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, start_libelf);
	return elf_memory((char *)elf->bytes, elf->size);
}

static void read_sections(struct pm_elf *elf)
{
	size_t count, names;
	if (elf_getshdrnum(elf->parsed, &count) != 0 || elf_getshdrstrndx(elf->parsed, &names) != 0)
		return;
	for (size_t i = 0; i < count; i++) {
		struct pm_section section;
		if (!gelf_getshdr(elf_getscn(elf->parsed, i), &section.header))
			return;
		section.name = elf_strptr(elf->parsed, names, section.header.sh_name) ?: "";
		pm_push(&elf->sections, section);
	}
}

static bool is_code(const struct pm_section *section)
{
	return section->header.sh_flags & SHF_EXECINSTR;
}

static void read_segments(struct pm_elf *elf)
{
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(elf->parsed, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			pm_push(&elf->code, segment);
	// The files that older versions of `perf inject` write for generated code have no segments.
	const struct pm_section *text = pm_elf_section(elf, ".text");
	if (!elf->code.count && text)
		pm_push(&elf->code, (GElf_Phdr){ .p_offset = text->header.sh_offset,
						 .p_vaddr = text->header.sh_addr,
						 .p_filesz = text->header.sh_size });
}

// Takes over elf, whose bytes are set.
// DWARF 5's link, which the supplement has too, with the same checksum in place of a build id.
static struct pm_supplement_link read_debug_sup(const struct pm_elf *elf, bool of_supplement)
{
	struct pm_cursor c = pm_elf_content(elf, pm_elf_section(elf, ".debug_sup"));
	pm_take_u16(&c); // version
	bool is_supplement = pm_take_u8(&c);
	const char *path = pm_take_terminated(&c).at;
	struct pm_cursor sum = pm_take_part(&c, pm_take_varint(&c, false));
	if (c.overrun || is_supplement != of_supplement)
		return (struct pm_supplement_link){ 0 };
	return (struct pm_supplement_link){ path, pm_build_id(sum.at, pm_left(&sum)) };
}

struct pm_supplement_link pm_elf_supplement_link(const struct pm_elf *elf)
{
	struct pm_cursor c = pm_elf_content(elf, pm_elf_section(elf, ".gnu_debugaltlink"));
	const char *path = pm_take_terminated(&c).at;
	return c.overrun ? read_debug_sup(elf, false)
			 : (struct pm_supplement_link){ path, pm_build_id(c.at, pm_left(&c)) };
}

static struct pm_elf *parse(struct pm_elf *elf)
{
	elf->parsed = pm_elf_handle(elf);
	if (!gelf_getehdr(elf->parsed, &elf->header)) {
		pm_elf_destroy(elf);
		return NULL;
	}
	elf->swap = (elf->header.e_ident[EI_DATA] == ELFDATA2LSB) != (BYTE_ORDER == LITTLE_ENDIAN);
	read_sections(elf);
	read_segments(elf);
	const void *id;
	ssize_t id_size = dwelf_elf_gnu_build_id(elf->parsed, &id);
	if (id_size > 0)
		elf->build_id = pm_build_id(id, (size_t)id_size);
	struct pm_supplement_link own = read_debug_sup(elf, true);
	if (id_size <= 0 && own.path)
		elf->build_id = own.id;
	return elf;
}

struct pm_elf *pm_elf_map(int fd, const char *path)
{
	PM_CLEANUP(pm_elf_drop) struct pm_elf *elf = PM_NEW(struct pm_elf, 1);
	if (!elf || !(elf->path = pm_sprintf("%s", path)) || fstat(fd, &elf->status) != 0)
		return NULL;
	elf->size = (size_t)elf->status.st_size;
	// libelf takes memory that it is given to be writable.
	void *bytes =
		mmap(NULL, elf->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, fd, 0);
	if (bytes == MAP_FAILED) {
		pm_starved |= errno == ENOMEM;
		return NULL;
	}
	elf->bytes = bytes;
	return parse(PM_TAKE(elf));
}

struct pm_elf *pm_elf_adopt(void *bytes, size_t size)
{
	struct pm_elf *elf = bytes ? PM_NEW(struct pm_elf, 1) : NULL;
	if (!elf) {
		free(bytes);
		return NULL;
	}
	elf->bytes = bytes;
	elf->size = size;
	return parse(elf);
}

void pm_elf_destroy(struct pm_elf *elf)
{
	if (!elf)
		return;
	elf_end(elf->parsed);
	if (!elf->path)
		pm_free(elf->bytes);
	else if (elf->bytes)
		munmap(elf->bytes, elf->size);
	free(elf->path);
	free(elf->sections.at);
	free(elf->code.at);
	free(elf);
}

struct pm_error *pm_elf_check_unchanged(const struct pm_elf *elf)
{
	return elf && pm_was_rewritten(elf->path, &elf->status) ? pm_error_changed(elf->path)
								: NULL;
}

static bool has_content(const struct pm_section *section)
{
	return section->header.sh_type != SHT_NOBITS && section->header.sh_size;
}

static const struct pm_section *find_section(const struct pm_elf *elf, const char *prefix,
					     const char *rest)
{
	if (elf)
		PM_EACH(section, &elf->sections)
			if (has_content(section) && pm_starts_with(section->name, prefix) &&
			    strcmp(section->name + strlen(prefix), rest) == 0)
				return section;
	return NULL;
}

const struct pm_section *pm_elf_section(const struct pm_elf *elf, const char *name)
{
	return find_section(elf, "", name);
}

const struct pm_section *pm_elf_debug_section(const struct pm_elf *elf, const char *name)
{
	return find_section(elf, ".debug_", name) ?: find_section(elf, ".zdebug_", name);
}

const struct pm_section *pm_elf_section_of_type(const struct pm_elf *elf, GElf_Word type)
{
	if (elf)
		PM_EACH(section, &elf->sections)
			if (has_content(section) && section->header.sh_type == type)
				return section;
	return NULL;
}

const struct pm_section *pm_elf_code_section(const struct pm_elf *elf, uint64_t address)
{
	PM_EACH(section, &elf->sections)
		if (is_code(section) && address - section->header.sh_addr < section->header.sh_size)
			return section;
	return NULL;
}

static struct pm_cursor part_of_file(const struct pm_elf *elf, uint64_t offset, uint64_t size)
{
	struct pm_cursor file = pm_cursor(elf->bytes, elf->size, elf->swap);
	pm_take(&file, offset, 1);
	return pm_take_part(&file, size);
}

struct pm_cursor pm_elf_content(const struct pm_elf *elf, const struct pm_section *section)
{
	if (!section || !has_content(section))
		return pm_cursor(NULL, 0, false);
	return part_of_file(elf, section->header.sh_offset, section->header.sh_size);
}

struct pm_cursor pm_elf_code(const struct pm_elf *elf, uint64_t address)
{
	PM_EACH(segment, &elf->code) {
		uint64_t into = address - segment->p_vaddr;
		if (into < segment->p_filesz)
			return part_of_file(elf, segment->p_offset + into,
					    segment->p_filesz - into);
	}
	return pm_cursor(NULL, 0, false);
}

bool pm_elf_address(const struct pm_elf *elf, uint64_t offset, uint64_t *address)
{
	PM_EACH(segment, &elf->code)
		if (offset - segment->p_offset < segment->p_filesz) {
			*address = offset - segment->p_offset + segment->p_vaddr;
			return true;
		}
	return false;
}

bool pm_elf_has_code(const struct pm_elf *elf)
{
	PM_EACH(section, &elf->sections)
		if (is_code(section) && section->header.sh_size)
			return has_content(section);
	return elf->code.count;
}
