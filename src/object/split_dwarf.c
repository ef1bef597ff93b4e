#include "object/split_dwarf.h"

#include "object/store.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#define FIRST_VERSION_WITH_PACKAGES "0.191"

enum presence {
	ABSENT,
	REGULAR,
	SPECIAL
};

// Frees path.
static enum presence look_at(char *path)
{
	struct stat status;
	bool exists = path && stat(path, &status) == 0;
	free(path);
	return !exists ? ABSENT : S_ISREG(status.st_mode) ? REGULAR : SPECIAL;
}

// libdw starts from the file's real path. Free the result.
static char *path_beside(const struct pm_elf *elf, const char *folder, const char *name)
{
	PM_AUTO_FREE char *real = elf->path ? realpath(elf->path, NULL) : NULL;
	int length = real ? (int)(pm_base_name(real) - real) : 0;
	if (!name)
		return real ? pm_sprintf("%s.dwp", real) : NULL;
	if (name[0] == '/')
		return pm_sprintf("%s", name);
	return pm_sprintf("%.*s%s/%s", folder[0] == '/' ? 0 : length, real ?: "", folder, name);
}

static enum presence look_beside(const struct pm_elf *elf, const char *folder, const char *name)
{
	return look_at(path_beside(elf, folder, name));
}

// libdw takes no other name than the unit's own, so that is changed, in our private mapping.
static void point_to_store(const struct pm_elf *elf, const char *name)
{
	PM_AUTO_FREE char *flat = pm_is_stored(elf) ? pm_sprintf("%s", name) : NULL;
	if (!flat)
		return;
	pm_flatten_name(flat);
	if (look_beside(elf, ".", flat) == REGULAR)
		pm_flatten_name((char *)name);
}

static void archive(const struct pm_queries *queries, const struct pm_elf *elf, const char *folder,
		    const char *name)
{
	struct pm_finder *finder = queries->symbolizer->finder;
	if (!finder->archive)
		return;
	name = look_beside(elf, NULL, NULL) == REGULAR ? NULL : name;
	PM_AUTO_FREE char *path =
		path_beside(elf, look_beside(elf, ".", name) == REGULAR ? "." : folder, name);
	pm_store_split_dwarf(finder, queries->image, elf, path, name);
}

bool pm_split_dwarf_needs_path(const struct pm_dwarf_file *file)
{
	if (!file->original->path || !pm_elf_debug_section(file->original, "addr"))
		return false;
	// In place, libdw inflates all sections again, which only a package makes worth while.
	return !file->inflated || pm_is_stored(file->original) ||
	       look_beside(file->original, NULL, NULL) == REGULAR;
}

static void warn_of_missing_part(const struct pm_queries *queries, bool has_package)
{
	struct pm_profile *profile = queries->symbolizer->profile;
	const char *path = queries->image->object.path, *version = dwfl_version(NULL);
	if (has_package && strverscmp(version, FIRST_VERSION_WITH_PACKAGES) < 0)
		pm_profile_warn(profile,
				"%s: no inlined frames, as elfutils %s cannot read its .dwp file; "
				"install elfutils " FIRST_VERSION_WITH_PACKAGES " or later",
				path, version);
	else
		pm_profile_warn(
			profile,
			"%s: inlined frames are missing, as its .dwo files are gone or from "
			"another build; restore them, or put its .dwp file beside it",
			path);
}

Dwarf_Die *pm_unit_entries(const struct pm_queries *queries, const struct pm_elf *elf,
			   Dwarf_Die *unit, Dwarf_Die *split)
{
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(dwarf_attr(unit, DW_AT_dwo_name, &attribute)
					 ?: dwarf_attr(unit, DW_AT_GNU_dwo_name, &attribute));
	if (!name)
		return unit;
	const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute)) ?: ".";
	point_to_store(elf, name);
	// libdw would open whatever is there, and wait for ever on a FIFO.
	enum presence package = look_beside(elf, NULL, NULL);
	if (package != SPECIAL && look_beside(elf, ".", name) != SPECIAL &&
	    look_beside(elf, folder, name) != SPECIAL &&
	    dwarf_cu_info(unit->cu, NULL, NULL, NULL, split, NULL, NULL, NULL) == 0 &&
	    split->addr) {
		archive(queries, elf, folder, name);
		return split;
	}
	if (package == REGULAR) // the store's readers may have a newer libdw
		archive(queries, elf, folder, name);
	warn_of_missing_part(queries, package == REGULAR);
	return NULL;
}
