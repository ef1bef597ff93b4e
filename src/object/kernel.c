#include "object/kernel.h"

#include "base/file.h"
#include "object/store.h"

#define RUNNING_KALLSYMS "/proc/kallsyms"
#define PAGE_SIZE 4096

enum origin {
	GIVEN,
	IN_RECORDING,
	SAVED_WITH_RECORDING,
	STORED_FOR_IMAGE,
	STORED_FOR_BUILD,
	CACHED,
	RUNNING,
	ORIGIN_COUNT
};

static char *stored_for_build(const struct pm_finder *finder, const struct pm_source *source)
{
	for (const char *const *dir = finder->symbol_dirs; *dir; dir++) {
		char *path = pm_build_id_path(*dir, &source->kernel_build_id, "/kallsyms");
		if (pm_is_regular_file(path))
			return path;
		free(path);
	}
	return NULL;
}

// Free the result. key is NULL before any image is known.
static char *path_from(const struct pm_finder *finder, const struct pm_source *source,
		       const struct pm_image_key *key, enum origin origin)
{
	switch (origin) {
	case GIVEN:
		return finder->kallsyms ? pm_sprintf("%s", finder->kallsyms) : NULL;
	case IN_RECORDING:
		return source->kallsyms ? pm_sprintf("%s", source->name) : NULL;
	case SAVED_WITH_RECORDING:
		return *source->directory ? pm_sprintf("%s/kcore_dir/kallsyms", source->directory)
					  : NULL;
	case STORED_FOR_IMAGE:
		return key ? pm_store_find(finder, source, key, PM_STORED_SYMBOLS) : NULL;
	case STORED_FOR_BUILD:
		return stored_for_build(finder, source);
	case CACHED:
		return pm_build_id_path(finder->cache, &source->kernel_build_id, "/kallsyms");
	default:
		// An unfinished recording does not say which kernel it is from.
		return pm_is_running_kernel(finder, source) || !*source->kernel_release
			       ? pm_sprintf(RUNNING_KALLSYMS)
			       : NULL;
	}
}

static struct pm_kernel_symbols open_from(struct pm_kernels *kernels,
					  const struct pm_source *source,
					  const struct pm_image_key *key, enum origin origin)
{
	struct pm_kernel_symbols symbols = { .module = "" };
	PM_AUTO_FREE char *path = path_from(kernels->finder, source, key, origin);
	if (!path)
		return symbols;
	symbols.path = pm_intern_bytes(&kernels->finder->profile->strings, path, strlen(path));
	const char *text = origin == IN_RECORDING ? source->kallsyms : NULL;
	pthread_mutex_lock(&kernels->lock);
	struct pm_kallsyms_entry *entry = pm_table_get(&kernels->opened, text ?: symbols.path);
	if (entry && !entry->kallsyms)
		entry->kallsyms =
			text ? pm_kallsyms_parse((struct pm_text){ text, pm_string_length(text) })
			     : pm_kallsyms_open(path);
	symbols.kallsyms = entry ? entry->kallsyms : NULL;
	pthread_mutex_unlock(&kernels->lock);
	return symbols;
}

static void read_ahead(void *kallsyms, size_t index)
{
	(void)index;
	pm_kallsyms_read_ahead(kallsyms);
}

void pm_kernels_read_ahead(struct pm_kernels *kernels, const struct pm_source *source)
{
	if (atomic_exchange(&kernels->has_read_ahead, true))
		return;
	for (enum origin origin = GIVEN; origin < ORIGIN_COUNT && !kernels->read_ahead.run;
	     origin++) {
		struct pm_kallsyms *kallsyms = open_from(kernels, source, NULL, origin).kallsyms;
		if (kallsyms) {
			kernels->read_ahead =
				(struct pm_job){ .run = read_ahead, .context = kallsyms };
			pm_job_add(kernels->pool, &kernels->read_ahead, 1);
		}
	}
}

// perf ends the kernel's map at _etext or well beyond. Just beside it is another build's end.
static bool is_of_other_size(const struct pm_image *image, const struct pm_kernel_symbols *symbols)
{
	uint64_t end = pm_kallsyms_address(symbols->kallsyms, "_etext"),
		 size = image->text_end - image->key.anchor;
	uint64_t gap = image->text_end - (end - symbols->shift);
	bool rounded = image->text_end % PAGE_SIZE == 0 && gap < 2 * PM_MIB;
	return end && gap && !rounded &&
	       (end - symbols->shift > image->text_end || gap < size / 10);
}

// Returns why a list that the user gave cannot be the recorded kernel's, or NULL.
static const char *fault_of_given(const struct pm_image *image,
				  const struct pm_kernel_symbols *symbols, bool anchored)
{
	if (pm_kallsyms_is_empty(symbols->kallsyms))
		return "it has no addresses; save /proc/kallsyms as root, as plain text";
	if (anchored && is_of_other_size(image, symbols))
		return "its kernel has another size than the recorded one; save it on the recorded machine";
	return NULL;
}

// The list may be from another boot of the same kernel, which then lay elsewhere.
static bool place_kernel(const struct pm_finder *finder, const struct pm_image *image,
			 enum origin origin, struct pm_kernel_symbols *symbols)
{
	uint64_t anchor = image->key.anchor
				  ? pm_kallsyms_address(symbols->kallsyms, image->anchor_symbol)
				  : 0;
	symbols->shift = anchor ? anchor - image->key.anchor : 0;
	if (origin <= SAVED_WITH_RECORDING) {
		const char *fault = fault_of_given(image, symbols, anchor);
		if (fault)
			pm_profile_warn(finder->profile, "%s: is not used, as %s", symbols->path,
					fault);
		return !fault;
	}
	if (anchor && origin == RUNNING && !pm_is_running_kernel(finder, image->source))
		return !symbols->shift &&
		       pm_kallsyms_address(symbols->kallsyms, "_etext") == image->text_end;
	return anchor || origin == STORED_FOR_IMAGE;
}

// "[nf_tables]" or "/lib/modules/.../nf-tables.ko.xz" is nf_tables.
static const char *module_name(struct pm_strings *strings, const char *path)
{
	const char *base = pm_base_name(path) + (path[0] == '[');
	PM_AUTO_FREE char *name = pm_sprintf("%.*s", (int)strcspn(base, ".]"), base);
	for (char *dash = name; dash && (dash = strchr(dash, '-'));)
		*dash = '_';
	return pm_intern(strings, name);
}

static bool place_module(const struct pm_finder *finder, const struct pm_image *image,
			 enum origin origin, struct pm_kernel_symbols *symbols)
{
	symbols->module = module_name(&finder->profile->strings, image->key.path);
	uint64_t start = pm_kallsyms_module_start(symbols->kallsyms, symbols->module);
	symbols->shift = start - image->key.anchor < PAGE_SIZE
				 ? 0
				 : start - start % PAGE_SIZE - image->key.anchor;
	if (!start || !*symbols->module)
		return false;
	if (origin == RUNNING && image->key.build_id.size) {
		PM_AUTO_FREE char *notes =
			pm_sprintf("/sys/module/%s/notes/.note.gnu.build-id", symbols->module);
		struct pm_build_id loaded = pm_build_id_in_notes(notes);
		return pm_build_id_equal(&loaded, &image->key.build_id);
	}
	// Nothing but its address says that the module is the same.
	return !symbols->shift || origin == STORED_FOR_IMAGE;
}

struct pm_kernel_symbols pm_kernels_find(struct pm_kernels *kernels, const struct pm_image *image)
{
	__auto_type place = image->key.kind == PM_IMAGE_KERNEL ? place_kernel : place_module;
	for (enum origin origin = GIVEN; origin < ORIGIN_COUNT; origin++) {
		struct pm_kernel_symbols symbols =
			open_from(kernels, image->source, &image->key, origin);
		if (!symbols.kallsyms || !place(kernels->finder, image, origin, &symbols))
			continue;
		// perf's cache is private, but anyone may read what the running kernel lists.
		bool is_public =
			origin == CACHED && pm_is_running_kernel(kernels->finder, image->source);
		pm_store_kallsyms(kernels->finder, image, symbols.path, symbols.module, is_public);
		return symbols;
	}
	return (struct pm_kernel_symbols){ 0 };
}

void pm_kernels_deinit(struct pm_kernels *kernels)
{
	if (kernels->read_ahead.run) {
		pm_kallsyms_stop(kernels->read_ahead.context);
		pm_job_wait(kernels->pool, &kernels->read_ahead);
	}
	PM_EACH(entry, &kernels->opened)
		pm_kallsyms_destroy(entry->kallsyms);
	pm_table_deinit(&kernels->opened);
}
