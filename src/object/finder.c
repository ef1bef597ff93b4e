// The finder's settings and what it knows of this machine.
#include "object/finder.h"

#include "base/file.h"

#include <errno.h>

struct pm_build_id pm_build_id_in_notes(const char *path)
{
	PM_AUTO_FREE struct pm_buffer notes = { 0 };
	struct pm_cursor c = pm_cursor(NULL, 0, false);
	if (pm_read_file(path, &notes))
		c = pm_cursor(notes.at, notes.count, false);
	while (pm_left(&c)) {
		uint64_t name_size = pm_take_u32(&c), size = pm_take_u32(&c);
		uint32_t type = pm_take_u32(&c);
		const uint8_t *name = pm_take(&c, (name_size + 3) / 4, 4);
		const uint8_t *content = pm_take(&c, (size + 3) / 4, 4);
		if (!c.overrun && type == NT_GNU_BUILD_ID && name_size == sizeof ELF_NOTE_GNU &&
		    memcmp(name, ELF_NOTE_GNU, name_size) == 0)
			return pm_build_id(content, size);
	}
	return pm_build_id(NULL, 0);
}

char *pm_build_id_path(const char *root, const struct pm_build_id *id, const char *ending)
{
	char text[PM_BUILD_ID_TEXT_SIZE];
	if (!root || !id->size)
		return NULL;
	pm_build_id_text(id, text);
	return pm_sprintf("%s/.build-id/%.2s/%s%s", root, text, text + 2, ending);
}

struct pm_error *pm_check_folder(const char *path)
{
	struct stat status;
	errno = ENOTDIR;
	if (!path || (stat(path, &status) == 0 && S_ISDIR(status.st_mode)))
		return NULL;
	return pm_error_system(path, "search");
}

static struct pm_error *check_file(const char *path)
{
	PM_AUTO_CLOSE int fd = pm_open_regular(path, NULL);
	if (path && fd < 0 && errno == ENODEV)
		return pm_error_new(PM_ERROR_SYSTEM, "%s: is not a regular file; save it as one",
				    path);
	return path && fd < 0 ? pm_error_system(path, "open") : NULL;
}

// path may be NULL.
static const char *kept(struct pm_profile *profile, const char *path)
{
	return path ? pm_intern_bytes(&profile->strings, path, strlen(path)) : NULL;
}

// Annotations and source text are sought once the caller's options are gone.
static void keep_places(const struct pm_finder *finder, const struct pm_read_options *options)
{
	struct pm_profile *profile = finder->profile;
	size_t count = 0;
	while (finder->symbol_dirs[count])
		count++;
	const char **dirs = pm_profile_alloc(profile, (count + 1) * sizeof *dirs);
	for (size_t i = 0; dirs && i < count; i++)
		dirs[i] = kept(profile, finder->symbol_dirs[i]);
	profile->places =
		(struct pm_read_options){ .threads = options->threads,
					  .symbol_dirs = dirs,
					  .sysroot = kept(profile, finder->sysroot),
					  .buildid_dir = kept(profile, options->buildid_dir),
					  .vmlinux = kept(profile, finder->vmlinux) };
}

static const char *default_cache(struct pm_profile *profile)
{
	const char *set = secure_getenv("PERF_BUILDID_DIR"), *home = secure_getenv("HOME");
	if (set && *set)
		return set;
	PM_AUTO_FREE char *path = home ? pm_sprintf("%s/.debug", home) : NULL;
	return kept(profile, path);
}

struct pm_error *pm_finder_init(struct pm_finder *finder, struct pm_profile *profile,
				const struct pm_read_options *options)
{
	static const char *const no_dirs[] = { NULL };
	*finder = (struct pm_finder){
		.profile = profile,
		.symbol_dirs = options->symbol_dirs ?: no_dirs,
		.sysroot = options->sysroot,
		.cache = options->buildid_dir ?: default_cache(profile),
		.kallsyms = options->kallsyms,
		.vmlinux = options->vmlinux,
		.archive = options->archive,
		.running_kernel = pm_build_id_in_notes("/sys/kernel/notes"),
	};
	keep_places(finder, options);
	uname(&finder->host);
	finder->boot = pm_boot_time();
	struct pm_error *err =
		pm_check_folder(options->sysroot) ?: pm_check_folder(options->buildid_dir);
	if (!err && options->archive) {
		if (mkdir(options->archive, ACCESSPERMS) != 0 && errno != EEXIST)
			return pm_error_system(options->archive, "create");
		err = pm_check_folder(options->archive);
	}
	for (const char *const *dir = finder->symbol_dirs; !err && *dir; dir++)
		err = pm_check_folder(*dir);
	return err ?: check_file(options->kallsyms) ?: check_file(options->vmlinux);
}

void pm_finder_deinit(struct pm_finder *finder)
{
	pm_debuginfod_deinit(&finder->debuginfod);
	pm_table_deinit(&finder->identified);
	pm_error_destroy(finder->error);
}

void pm_finder_fail(struct pm_finder *finder, struct pm_error *error)
{
	pthread_mutex_lock(&finder->profile->lock);
	if (!finder->error)
		finder->error = PM_TAKE(error);
	pthread_mutex_unlock(&finder->profile->lock);
	pm_error_destroy(error);
}

bool pm_is_other_host(const struct pm_finder *finder, const struct pm_source *source)
{
	return *source->hostname && strcmp(source->hostname, finder->host.nodename) != 0;
}

bool pm_is_running_kernel(const struct pm_finder *finder, const struct pm_source *source)
{
	if (source->kernel_build_id.size && finder->running_kernel.size)
		return pm_build_id_equal(&source->kernel_build_id, &finder->running_kernel);
	return !pm_is_other_host(finder, source) &&
	       strcmp(source->kernel_release, finder->host.release) == 0;
}
