#include "object/perf_map.h"

#include "base/file.h"
#include "base/text.h"

#include <glob.h>

// Covers what perf takes to finish a recording, and the gap between its clock and ours.
#define CLOCK_SLACK_NS (2 * (int64_t)PM_NS_PER_SECOND)

struct search {
	struct pm_queries *queries;
	const struct pm_finder *finder;
	int64_t born_unix_ns; // no earlier than the process started; 0 if unknown
	bool stale;
	const char *used;
};

// START SIZE NAME. Addresses get reused, and with no times to go by the latest entry wins.
static void offer_entries(const struct pm_buffer *map, struct pm_matcher *matcher)
{
	struct pm_text rest = { (const char *)map->at, map->count }, line;
	for (uint64_t rank = 1; rest.length; rank++) {
		if (!pm_take_line(&rest, &line)) {
			line = rest;
			rest.length = 0;
		}
		uint64_t start, size;
		if (pm_take_hex(&line, &start) && pm_take_hex(&line, &size))
			pm_matcher_offer(matcher, pm_matcher_position(matcher, start),
					 (struct pm_candidate){ line, rank, start, start + size });
	}
}

// Frees path.
static void try_map(struct search *search, char *path)
{
	PM_AUTO_FREE char *owned = path;
	PM_AUTO_FREE struct pm_buffer map = { 0 };
	struct stat status;
	PM_AUTO_CLOSE int fd = search->used ? -1 : pm_open_regular(owned, &status);
	if (fd < 0)
		return;
	if (pm_nanoseconds(status.st_mtim) < search->born_unix_ns - CLOCK_SLACK_NS) {
		search->stale = true; // left by an earlier process with the same pid
	} else if (pm_read_rest(fd, &map)) {
		offer_entries(&map, &search->queries->matcher);
		pm_queries_take_names(search->queries);
		search->used = pm_intern(&search->finder->profile->strings, owned);
	}
}

// Each way to place the recording's clock can only be too late, so the earliest is the best.
static int64_t birth_time(const struct pm_finder *finder, const struct pm_image *image)
{
	int64_t offset = image->source->clock_offset_ns;
	if (offset && !pm_is_other_host(finder, image->source))
		offset = PM_MIN(offset, finder->boot_unix_ns);
	return offset ? PM_MAX((int64_t)((uint64_t)offset + image->key.born), 0) : 0;
}

// The pid that a running process has in its own namespace, or 0.
static long inner_pid(int32_t pid)
{
	PM_AUTO_FREE char *path = pm_sprintf("/proc/%d/status", pid);
	PM_AUTO_FREE struct pm_buffer status = { 0 };
	const char *line =
		pm_read_file(path, &status) ? strstr((char *)status.at, "\nNSpid:") : NULL;
	const char *last = line ? memrchr(line, '\t', strcspn(line + 1, "\n")) : NULL;
	return last ? strtol(last, NULL, 10) : 0;
}

static bool is_own_map_of_another(const struct pm_profile *profile, const char *path)
{
	PM_EACH(entry, &profile->images)
		if (entry->key.kind == PM_IMAGE_JIT &&
		    strcmp(pm_base_name(entry->key.path), pm_base_name(path)) == 0)
			return true;
	return false;
}

static bool names_nearly_all(const struct pm_queries *queries, int fd)
{
	PM_AUTO_FREE struct pm_buffer map = { 0 };
	PM_CLEANUP(pm_matcher_deinit) struct pm_matcher matcher;
	if (!pm_matcher_init(&matcher, queries->addresses, queries->count) ||
	    !pm_read_rest(fd, &map))
		return false;
	offer_entries(&map, &matcher);
	size_t named = 0;
	for (size_t i = 0; i < matcher.count; i++)
		named += matcher.holders[i].rank != 0;
	return named >= matcher.count - matcher.count / 10;
}

// A process in a pid namespace names its map after a pid that the recording lacks. The map is known
// by being the only one that was last written during the process's life and that has its code.
static void try_by_content(struct search *search, const char *folder)
{
	const struct pm_image *image = search->queries->image;
	PM_AUTO_FREE char *pattern = pm_sprintf("%s/perf-*.map", folder);
	PM_CLEANUP(globfree) glob_t maps = { 0 };
	if (search->used || !search->born_unix_ns || !image->key.born || !pattern ||
	    glob(pattern, 0, NULL, &maps) != 0)
		return;
	const char *only = NULL;
	for (size_t i = 0; i < maps.gl_pathc; i++) {
		struct stat status;
		PM_AUTO_CLOSE int fd = pm_open_regular(maps.gl_pathv[i], &status);
		if (fd < 0 ||
		    pm_nanoseconds(status.st_mtim) < search->born_unix_ns - CLOCK_SLACK_NS ||
		    pm_nanoseconds(status.st_mtim) > image->source->saved_unix_ns ||
		    is_own_map_of_another(search->finder->profile, maps.gl_pathv[i]) ||
		    !names_nearly_all(search->queries, fd))
			continue;
		if (only)
			return;
		only = maps.gl_pathv[i];
	}
	if (only)
		try_map(search, pm_sprintf("%s", only));
}

// Of the processes that had a pid, only the last can have its map.
static bool has_successor(const struct pm_profile *profile, const struct pm_image *image)
{
	PM_EACH(entry, &profile->images)
		if (entry->key.path == image->key.path && entry->key.source == image->key.source &&
		    entry->key.born > image->key.born)
			return true;
	return false;
}

enum pm_object_status pm_perf_map_answer(struct pm_queries *queries, const char **file)
{
	const struct pm_finder *finder = queries->symbolizer->finder;
	const struct pm_image *image = queries->image;
	if (has_successor(finder->profile, image))
		return PM_OBJECT_MISMATCH;
	struct search search = { .queries = queries, .finder = finder };
	for (const char *const *dir = finder->symbol_dirs; *dir; dir++)
		try_map(&search, pm_sprintf("%s/%s", *dir, pm_base_name(image->key.path)));

	search.born_unix_ns = image->key.born ? birth_time(finder, image) : 0;
	if (finder->sysroot) {
		PM_AUTO_FREE char *folder = pm_sprintf("%s/tmp", finder->sysroot);
		try_map(&search, pm_sprintf("%s%s", finder->sysroot, image->key.path));
		try_by_content(&search, folder ?: "");
	}
	if (!search.used && !pm_is_other_host(finder, image->source)) {
		long pid = inner_pid(image->pid);
		if (pid && pid != image->pid)
			try_map(&search,
				pm_sprintf("/proc/%d/root/tmp/perf-%ld.map", image->pid, pid));
		try_map(&search, pm_sprintf("%s", image->key.path));
		try_map(&search, pm_sprintf("/proc/%d/root%s", image->pid, image->key.path));
		try_by_content(&search, "/tmp");
	}
	*file = search.used ?: pm_empty;
	return search.used ? PM_OBJECT_OK : search.stale ? PM_OBJECT_MISMATCH : PM_OBJECT_MISSING;
}
