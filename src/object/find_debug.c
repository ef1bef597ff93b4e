// Where separate debug files may be. They are known by build id, or by checksum without one.
#include "base/file.h"
#include "object/finder.h"
#include "object/store.h"

#include <libdeflate.h>

#define DEBUG_ROOT "/usr/lib/debug"

struct search {
	struct pm_finder *finder;
	const struct pm_build_id *id;
	bool by_checksum;
	uint32_t checksum;
	bool is_supplement;
	struct pm_elf *best;
};

static bool is_done(const struct search *search)
{
	return search->best &&
	       (search->is_supplement || pm_elf_debug_section(search->best, "info"));
}

static bool belongs(const struct search *search, const struct pm_elf *elf)
{
	if (search->id->size)
		return pm_build_id_equal(search->id, &elf->build_id);
	return search->by_checksum &&
	       libdeflate_crc32(0, elf->bytes, elf->size) == search->checksum;
}

// Frees path, which may be NULL. A file with only a symbol table serves until a better one turns
// up.
static void try_path(struct search *search, char *path)
{
	PM_AUTO_CLOSE int fd = is_done(search) ? -1 : pm_open_regular(path, NULL);
	PM_CLEANUP(pm_elf_drop) struct pm_elf *elf = fd < 0 ? NULL : pm_elf_map(fd, path);
	free(path);
	if (!elf)
		return;
	bool better = search->is_supplement || pm_elf_debug_section(elf, "info") ||
		      (!search->best && (pm_elf_section_of_type(elf, SHT_SYMTAB) ||
					 pm_elf_debug_section(elf, "frame")));
	if (better && belongs(search, elf)) {
		pm_elf_destroy(search->best);
		search->best = PM_TAKE(elf);
	}
}

static void try_build_id_tree(struct search *search, const char *root)
{
	static const char *const endings[] = { ".debug", "/debug", "/elf" };
	for (size_t i = 0; i < PM_COUNT(endings); i++)
		try_path(search, pm_build_id_path(root, search->id, endings[i]));
}

static void try_build_id_trees(struct search *search)
{
	const struct pm_finder *finder = search->finder;
	for (const char *const *dir = finder->symbol_dirs; *dir; dir++)
		try_build_id_tree(search, *dir);
	if (finder->sysroot) {
		PM_AUTO_FREE char *root = pm_sprintf("%s" DEBUG_ROOT, finder->sysroot);
		try_build_id_tree(search, root);
	}
	try_build_id_tree(search, DEBUG_ROOT);
	try_build_id_tree(search, finder->cache);
}

static void try_beside(struct search *search, const char *root, const char *path, const char *name)
{
	if (!root || !path)
		return;
	int folder = (int)(pm_base_name(path) - path);
	try_path(search, pm_sprintf("%s%.*s%s", root, folder, path, name));
	try_path(search, pm_sprintf("%s%.*s.debug/%s", root, folder, path, name));
	try_path(search, pm_sprintf("%s" DEBUG_ROOT "/%.*s%s", root, folder, path, name));
}

static void try_symbol_dirs(struct search *search, const char *name, const char *ending)
{
	for (const char *const *dir = search->finder->symbol_dirs; *dir; dir++)
		try_path(search, pm_sprintf("%s/%s%s", *dir, pm_base_name(name), ending));
}

static void try_debuglink(struct search *search, const struct pm_image *image,
			  const struct pm_elf *code)
{
	struct pm_cursor link = pm_elf_content(code, pm_elf_section(code, ".gnu_debuglink"));
	struct pm_text name = pm_take_terminated(&link);
	pm_take(&link, 3 - name.length % 4, 1);
	search->checksum = pm_take_u32(&link);
	search->by_checksum = !link.overrun;
	if (link.overrun)
		return;
	try_path(search,
		 pm_store_find(search->finder, image->key.source, &image->key, PM_STORED_DEBUG));
	try_symbol_dirs(search, name.at, "");
	try_beside(search, "", code->path, name.at);
	try_beside(search, search->finder->sysroot, image->key.path, name.at);
	try_beside(search, "", image->key.path, name.at);
}

static struct pm_elf *finish(struct search *search, const struct pm_image *image)
{
	if (!is_done(search))
		try_path(search, pm_debuginfod_fetch(&search->finder->debuginfod, search->id,
						     PM_FETCH_DEBUG));
	pm_store_elf(search->finder, search->id->size ? NULL : image, search->best,
		     PM_STORED_DEBUG);
	return search->best;
}

struct pm_elf *pm_find_debug_file(struct pm_finder *finder, const struct pm_image *image,
				  const struct pm_elf *code)
{
	struct search search = { .finder = finder, .id = &code->build_id };
	try_build_id_trees(&search);
	try_debuglink(&search, image, code);
	try_symbol_dirs(&search, image->key.path, ".debug");
	try_symbol_dirs(&search, image->key.path, "");
	return finish(&search, image);
}

struct pm_elf *pm_find_supplement(struct pm_finder *finder, const struct pm_elf *debug,
				  const char *path, const struct pm_build_id *id)
{
	struct search search = { .finder = finder, .id = id, .is_supplement = true };
	if (path[0] == '/') {
		try_beside(&search, finder->sysroot, "/", path);
		try_path(&search, pm_sprintf("%s", path));
	} else if (debug->path) {
		// Relative to where the debug file really is, which a build-id tree only links to.
		PM_AUTO_FREE char *real = realpath(debug->path, NULL);
		try_beside(&search, "", real, path);
	}
	try_symbol_dirs(&search, path, "");
	try_build_id_trees(&search);
	return finish(&search, NULL);
}
