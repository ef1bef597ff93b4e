#include "analysis/source.h"

#include "base/file.h"
#include "base/text.h"
#include "object/finder.h"

#include <limits.h>

// libiberty has this, but does not install its header.
void *md5_buffer(const char *bytes, size_t size, void *sum);

// Scripts are told apart as they double as files of settings, and no compiler names them.
enum language {
	NO_LANGUAGE,
	SCRIPT,
	COMPILED
};

struct search {
	struct pm_source_files *files;
	const struct pm_location *location;
	struct pm_source_file best;
};

static bool has_ending_among(const char *path, struct pm_text endings)
{
	const char *dot = strrchr(pm_base_name(path), '.');
	while (dot && endings.length)
		if (pm_text_is(pm_take_word(&endings), dot + 1))
			return true;
	return false;
}

static enum language language_of(const char *path)
{
	const struct pm_text compiled = PM_TEXT(
		"c h cc hh cpp hpp cxx hxx c++ h++ C H cp tcc tpp ipp ixx inl inc def cppm cu cuh hip "
		"cl ispc m mm s S asm rs go zig d swift f for f77 f90 f95 f03 f08 F F90 adb ads pas "
		"pp ml mli hs nim cr odin v vala pyx pxd pxi y yy l ll rl re xs mojo");
	const struct pm_text scripts = PM_TEXT(
		"js mjs cjs jsx ts mts cts tsx py rb php pl pm lua jl java kt kts scala groovy clj cs "
		"fs dart erl ex exs r R ets wat");
	// The headers of C++'s library have no ending.
	bool is_header = strstr(path, "/include/") && !strchr(pm_base_name(path), '.');
	return is_header || has_ending_among(path, compiled) ? COMPILED
	       : has_ending_among(path, scripts)	     ? SCRIPT
							     : NO_LANGUAGE;
}

// Hidden folders and files do not count as within. path has no links.
static bool lies_within(const char *path, const char *folder)
{
	PM_AUTO_FREE char *real = realpath(folder, NULL);
	if (!real || !pm_starts_with(path, real))
		return false;
	const char *rest = path + strlen(real);
	return *rest == '/' && !strstr(rest, "/.");
}

static bool is_home(const char *folder)
{
	PM_AUTO_FREE char *real = realpath(folder, NULL);
	PM_AUTO_FREE char *home = realpath(secure_getenv("HOME") ?: "/", NULL);
	return real && home && strcmp(real, home) == 0;
}

static bool may_share(const struct search *search, const char *path)
{
	enum pm_image_kind kind = search->location->image->key.kind;
	if (!search->location->names && (kind == PM_IMAGE_FILE || kind == PM_IMAGE_KERNEL) &&
	    language_of(path) == COMPILED)
		return true;
	for (const char *const *folder = search->files->folders; folder && *folder; folder++)
		if (lies_within(path, *folder))
			return true;
	return lies_within(path, ".") && !is_home(".");
}

// When the code was built or, failing that, recorded. 0 if neither is known.
static int64_t time_of_code(const struct search *search)
{
	const struct pm_image *image = search->location->image;
	struct stat status;
	if (!pm_image_is_generated(image) && stat(image->object.file, &status) == 0)
		return pm_nanoseconds(status.st_mtim);
	return search->files->profile->summary.start_unix_ns;
}

static bool has_checksum(const struct search *search, const uint8_t *sum)
{
	return pm_table_find(&search->files->profile->checksums,
			     pm_checksum_key(search->location->image, search->best.key.name, sum));
}

static enum pm_source_status read_source(const struct search *search, const char *path,
					 struct pm_buffer *content)
{
	if (!path || !pm_is_regular_file(path))
		return PM_SOURCE_MISSING;
	if (!language_of(path))
		return PM_SOURCE_NOT_SOURCE;
	if (search->files->to_share && !may_share(search, path))
		return PM_SOURCE_PRIVATE;
	struct stat status;
	PM_AUTO_CLOSE int fd = pm_open_regular(path, &status);
	if (fd >= 0 && (uint64_t)status.st_size > PM_MAX_SOURCE_SIZE)
		return PM_SOURCE_NOT_SOURCE;
	if (fd < 0 || !pm_read_rest(fd, content))
		return PM_SOURCE_MISSING;
	if (strlen((char *)content->at) != content->count)
		return PM_SOURCE_NOT_SOURCE;
	if (has_checksum(search, NULL)) {
		uint32_t sum[PM_CHECKSUM_SIZE / sizeof(uint32_t)];
		md5_buffer((char *)content->at, content->count, sum);
		return has_checksum(search, (uint8_t *)sum) ? PM_SOURCE_OK : PM_SOURCE_MISMATCH;
	}
	int64_t built = time_of_code(search);
	return built && pm_nanoseconds(status.st_mtim) > built ? PM_SOURCE_NEWER : PM_SOURCE_OK;
}

static const char *note_on(struct pm_strings *strings, const char *path,
			   enum pm_source_status status)
{
	static const char *const notes[] = {
		[PM_SOURCE_MISSING] = "cannot be found or read; name its folder with --source-dir",
		[PM_SOURCE_NOT_SOURCE] = "is not shown, as it does not look like source code; "
					 "only text of up to 16 MiB with a source file's ending is",
		[PM_SOURCE_PRIVATE] = "is left out, as it lies outside the current folder; "
				      "allow its folder with --source-dir",
		[PM_SOURCE_MISMATCH] = "is not shown, as its checksum is not that of the compiled "
				       "file; name that version's folder with --source-dir",
		[PM_SOURCE_NEWER] = "is newer than the recorded code, so its lines may have moved; "
				    "if it was edited, build and record again",
	};
	return status == PM_SOURCE_OK ? NULL
				      : pm_intern_format(strings, "%s: %s", path, notes[status]);
}

// Takes a file that is better than the best so far or, with wins_ties, as good. folder may be NULL.
static void try_path(struct search *search, const char *folder, const char *name, bool wins_ties)
{
	if (search->best.status == PM_SOURCE_OK)
		return;
	PM_AUTO_FREE char *path = pm_sprintf("%s%s%s", folder ?: "", folder ? "/" : "", name);
	PM_AUTO_FREE char *real = path ? realpath(path, NULL) : NULL;
	PM_AUTO_FREE struct pm_buffer content = { 0 };
	enum pm_source_status status = read_source(search, real, &content);
	if (status == PM_SOURCE_MISSING || status + wins_ties <= search->best.status)
		return;
	struct pm_strings *strings = &search->files->strings;
	struct pm_text text = { (char *)content.at, content.count };
	search->best.status = status;
	search->best.note = note_on(strings, path, status);
	if (status >= PM_SOURCE_NEWER) {
		pm_take_prefix(&text, "\uFEFF");
		search->best.text = pm_intern_text(strings, text.at, text.length);
	}
}

static void try_everywhere(struct search *search, const char *name)
{
	const char *const *folders = search->files->folders, *base = pm_base_name(name);
	const char *sysroot = search->files->profile->places.sysroot;
	for (const char *end = name; end < base; end = strchr(end, '/') + 1)
		for (const char *const *folder = folders; folder && *folder && *end != '/';
		     folder++)
			try_path(search, *folder, end, false);
	bool in_folder = search->best.status != PM_SOURCE_MISSING;
	if (sysroot)
		try_path(search, sysroot, name, false);
	try_path(search, NULL, name, false);
	// A bare file name comes last, or a project's string.h would stand in for the system's.
	for (const char *const *folder = folders; folder && *folder; folder++)
		try_path(search, *folder, base, !in_folder && folder == folders);
}

struct pm_error *pm_source_files_check(const struct pm_source_files *files)
{
	struct pm_error *err = NULL;
	for (const char *const *folder = files->folders; !err && folder && *folder; folder++)
		err = pm_check_folder(*folder);
	return err;
}

struct pm_source_file pm_source_file_find(struct pm_source_files *files,
					  const struct pm_location *location, const char *name)
{
	struct search search = { files, location, { .key = { location->image, name } } };
	struct pm_source_file *known = pm_table_find(&files->known, search.best.key);
	if (known)
		return *known;
	search.best.note = note_on(&files->strings, name, PM_SOURCE_MISSING);
	if (strlen(name) < PATH_MAX)
		try_everywhere(&search, name);
	if ((known = pm_table_get(&files->known, search.best.key)))
		*known = search.best;
	return search.best;
}

void pm_source_files_deinit(struct pm_source_files *files)
{
	pm_strings_deinit(&files->strings);
	pm_table_deinit(&files->known);
}
