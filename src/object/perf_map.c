#include "object/perf_map.h"

#include "base/file.h"
#include "base/text.h"
#include "object/evidence.h"
#include "object/store.h"

// A runtime may write its map as it exits, this long after its last sample.
#define EXIT_NS PM_NS_PER_SECOND

struct search {
	struct pm_queries *queries;
	struct pm_finder *finder;
	int64_t born_unix_ns; // before the process started; 0 if unknown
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
	if (pm_nanoseconds(status.st_mtim) < search->born_unix_ns) {
		search->stale = true; // left by an earlier process with the same pid
	} else if (pm_read_rest(fd, &map)) {
		offer_entries(&map, &search->queries->matcher);
		pm_queries_take_names(search->queries);
		pm_store_file(search->finder, search->queries->image, fd, PM_STORED_SYMBOLS);
		search->used = pm_intern(&search->finder->profile->strings, owned);
	}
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

// A namespace counts its pids from 1. Our neighbours outside it have pids close to ours.
static bool is_of_inner_pid(const char *path, int32_t outer_pid)
{
	return strtol(pm_base_name(path) + strlen("perf-"), NULL, 10) < outer_pid / 10;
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

static bool could_be_its_map(const struct search *search, const char *path)
{
	const struct pm_image *image = search->queries->image;
	struct stat status;
	PM_AUTO_CLOSE int fd =
		is_of_inner_pid(path, image->pid) ? pm_open_regular(path, &status) : -1;
	int64_t written = fd < 0 ? 0 : pm_nanoseconds(status.st_mtim);
	return written >= search->born_unix_ns &&
	       !pm_is_after(search->finder, image->source, written - EXIT_NS,
			    image->source->last_time) &&
	       names_nearly_all(search->queries, fd) &&
	       !is_own_map_of_another(search->finder->profile, path);
}

// A process in a pid namespace names its map after a pid that the recording lacks. The map is known
// by being the only one that was last written during the process's life and that has its code.
static void try_by_content(struct search *search, const char *folder,
			   struct pm_map_listing *listing)
{
	const struct pm_image *image = search->queries->image;
	if (search->used || !search->born_unix_ns || !image->key.born)
		return;
	pthread_mutex_lock(&listing->lock);
	PM_AUTO_FREE char *pattern =
		listing->listed ? NULL : pm_sprintf("%s/perf-[0-9]*.map", folder);
	if (pattern)
		glob(pattern, 0, NULL, &listing->maps);
	listing->listed = true;
	pthread_mutex_unlock(&listing->lock);
	const char *only = NULL;
	for (size_t i = 0; i < listing->maps.gl_pathc; i++) {
		if (!could_be_its_map(search, listing->maps.gl_pathv[i]))
			continue;
		if (only)
			return;
		only = listing->maps.gl_pathv[i];
	}
	if (!only)
		return;
	try_map(search, pm_sprintf("%s", only));
	pm_profile_warn(
		search->finder->profile,
		"%s: is taken as the map of process %d, in a pid namespace, by its time and addresses",
		only, image->pid);
}

enum pm_object_status pm_perf_map_answer(struct pm_queries *queries,
					 struct pm_map_listing listings[2], const char **file)
{
	struct pm_finder *finder = queries->symbolizer->finder;
	const struct pm_image *image = queries->image;
	if (image->has_successor)
		return PM_OBJECT_MISMATCH;
	struct search search = { .queries = queries, .finder = finder };
	try_map(&search, pm_store_find(finder, image->key.source, &image->key, PM_STORED_SYMBOLS));
	for (const char *const *dir = finder->symbol_dirs; *dir; dir++)
		try_map(&search, pm_sprintf("%s/%s", *dir, pm_base_name(image->key.path)));

	search.born_unix_ns = pm_time_before(finder, image->source, image->key.born);
	if (finder->sysroot) {
		PM_AUTO_FREE char *folder = pm_sprintf("%s/tmp", finder->sysroot);
		try_map(&search, pm_sprintf("%s%s", finder->sysroot, image->key.path));
		try_by_content(&search, folder ?: "", &listings[0]);
	}
	// A pprof file names neither its host nor its processes, so a map here may be a stranger's.
	if (!search.used && image->pid >= 0 && !pm_is_other_host(finder, image->source)) {
		long pid = inner_pid(image->pid);
		if (pid && pid != image->pid)
			try_map(&search,
				pm_sprintf("/proc/%d/root/tmp/perf-%ld.map", image->pid, pid));
		try_map(&search, pm_sprintf("%s", image->key.path));
		try_map(&search, pm_sprintf("/proc/%d/root%s", image->pid, image->key.path));
		try_by_content(&search, "/tmp", &listings[1]);
	}
	*file = search.used ?: pm_empty;
	return search.used ? PM_OBJECT_OK : search.stale ? PM_OBJECT_MISMATCH : PM_OBJECT_MISSING;
}
