#include "fdo/target.h"

#include "base/file.h"
#include "base/text.h"
#include "object/symtab.h"

#include <errno.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#define DELETED " (deleted)"

static struct pm_error *open_code(struct pm_target *target, const char *path)
{
	PM_AUTO_CLOSE int fd = pm_open_regular(path, NULL);
	if (fd < 0 && errno != ENODEV && errno != EISDIR)
		return pm_error_system(path, "open");
	if (!(target->path = pm_sprintf("%s", path)))
		return pm_error_memory();
	if (fd < 0 || !(target->code = pm_elf_map(fd, path)))
		return pm_error_new(PM_ERROR_UNSUPPORTED,
				    "%s: is not an ELF file; give the program or library that ran",
				    path);
	target->image.key.path = target->image.object.path = target->path;
	const GElf_Phdr *first = target->code->code.at;
	target->kernel_start = first ? first->p_vaddr : 0;
	// Only a kernel is linked for the upper half of a 64-bit address space.
	target->is_kernel =
		target->kernel_start >> 63 || (pm_starts_with(pm_base_name(path), "vmlinux") &&
					       pm_elf_section(target->code, ".init.text"));
	return NULL;
}

struct pm_error *pm_target_init(struct pm_target *target, const char *path, const char *pattern)
{
	*target = (struct pm_target){ 0 };
	int code;
	PCRE2_SIZE offset;
	if (pattern && !(target->pattern = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
							 0, &code, &offset, NULL)))
		return pm_error_new(
			PM_ERROR_ARGUMENT,
			"%s: is not a regular expression; put \\ before a literal ( or [", pattern);
	return path ? open_code(target, path) : NULL;
}

void pm_target_deinit(struct pm_target *target)
{
	pcre2_code_free(target->pattern);
	pm_elf_destroy(target->code);
	pm_elf_destroy(target->debug_file);
	free(target->path);
}

static bool matches(const pcre2_code *pattern, const char *path)
{
	pcre2_match_data *match = pm_allocated(pcre2_match_data_create(1, NULL));
	bool found = match && pcre2_match(pattern, (PCRE2_SPTR)path, PCRE2_ZERO_TERMINATED, 0, 0,
					  match, NULL) >= 0;
	pcre2_match_data_free(match);
	return found;
}

static struct pm_text name_of(const char *path)
{
	struct pm_text name = { pm_base_name(path), strlen(pm_base_name(path)) };
	pm_take_suffix(&name, DELETED);
	pm_take_suffix(&name, ".unstripped");
	return name;
}

static bool has_name_of(const struct pm_target *target, const struct pm_image *image)
{
	if (image->key.kind == PM_IMAGE_KERNEL)
		return target->is_kernel;
	struct pm_text own = name_of(target->path), recorded = name_of(image->key.path);
	return own.length == recorded.length && memcmp(own.at, recorded.at, own.length) == 0;
}

enum pm_likeness pm_target_likeness(const struct pm_target *target, const struct pm_image *image)
{
	enum pm_image_kind kind = image->key.kind;
	if (kind != PM_IMAGE_FILE && kind != PM_IMAGE_VDSO && kind != PM_IMAGE_KERNEL &&
	    kind != PM_IMAGE_MODULE)
		return PM_UNRELATED;
	if (target->pattern)
		return matches(target->pattern, image->key.path) ? PM_SAME_BUILD : PM_UNRELATED;
	if (!target->code)
		return PM_UNRELATED;
	const struct pm_build_id *id = &image->key.build_id;
	if (id->size && pm_build_id_equal(id, &target->code->build_id))
		return PM_SAME_BUILD;
	if (!has_name_of(target, image))
		return PM_UNRELATED;
	// An upgrade leaves running processes with the old file.
	bool replaced = image->key.overwritten || pm_ends_with(image->key.path, DELETED);
	return id->size || replaced ? PM_OTHER_BUILD : PM_SAME_NAME;
}

void pm_target_prepare(struct pm_target *target, struct pm_finder *finder)
{
	if (!target->debug_file && !pm_elf_debug_section(target->code, "info"))
		target->debug_file = pm_find_debug_file(finder, &target->image, target->code);
	PM_EACH(entry, &finder->profile->images) {
		if (entry->key.kind != PM_IMAGE_KERNEL ||
		    pm_target_likeness(target, entry->image) < PM_SAME_NAME)
			continue;
		target->is_kernel = true;
		if (entry->image->anchor_symbol)
			pm_symtab_address(pm_target_debug_file(target), entry->image->anchor_symbol,
					  &target->kernel_start);
		return;
	}
}

bool pm_target_address(const struct pm_target *target, uint64_t offset, uint64_t *address)
{
	if (!target->is_kernel && target->code->header.e_type != ET_REL)
		return pm_elf_address(target->code, offset, address);
	*address = target->kernel_start + offset;
	return *address >= offset;
}
