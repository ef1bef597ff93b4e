#include "object/kernel.h"

#define RUNNING_KALLSYMS "/proc/kallsyms"
#define PAGE_MASK (~(uint64_t)4095)

enum origin {
	GIVEN,
	IN_RECORDING,
	SAVED_WITH_RECORDING,
	CACHED,
	RUNNING,
	ORIGIN_COUNT
};

// Free the result.
static char *path_from(const struct pm_finder *finder, const struct pm_source *source,
		       enum origin origin)
{
	switch (origin) {
	case GIVEN:
		return finder->kallsyms ? pm_sprintf("%s", finder->kallsyms) : NULL;
	case IN_RECORDING:
		return source->kallsyms ? pm_sprintf("%s", source->name) : NULL;
	case SAVED_WITH_RECORDING:
		return *source->directory ? pm_sprintf("%s/kcore_dir/kallsyms", source->directory)
					  : NULL;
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
					  const struct pm_source *source, enum origin origin)
{
	struct pm_kernel_symbols symbols = { .module = "" };
	PM_AUTO_FREE char *path = path_from(kernels->finder, source, origin);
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
	for (enum origin origin = GIVEN; origin < ORIGIN_COUNT && !kernels->read_ahead.run;
	     origin++) {
		struct pm_kallsyms *kallsyms = open_from(kernels, source, origin).kallsyms;
		if (kallsyms) {
			kernels->read_ahead =
				(struct pm_job){ .run = read_ahead, .context = kallsyms };
			pm_job_add(kernels->pool, &kernels->read_ahead, 1);
		}
	}
}

// The list may be from another boot of the same kernel, which then lay elsewhere.
static bool place_kernel(const struct pm_finder *finder, const struct pm_image *image,
			 enum origin origin, struct pm_kernel_symbols *symbols)
{
	bool from_same_boot = origin <= SAVED_WITH_RECORDING;
	uint64_t anchor = pm_kallsyms_address(symbols->kallsyms, image->anchor_symbol);
	if (!anchor || !image->key.anchor)
		return from_same_boot;
	symbols->shift = anchor - image->key.anchor;
	if (origin == RUNNING && !pm_is_running_kernel(finder, image->source))
		return !symbols->shift &&
		       pm_kallsyms_address(symbols->kallsyms, "_etext") == image->text_end;
	return true;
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
	symbols->shift =
		start - image->key.anchor < 4096 ? 0 : (start & PAGE_MASK) - image->key.anchor;
	if (!start || !*symbols->module)
		return false;
	if (origin == RUNNING && image->key.build_id.size) {
		PM_AUTO_FREE char *notes =
			pm_sprintf("/sys/module/%s/notes/.note.gnu.build-id", symbols->module);
		struct pm_build_id loaded = pm_build_id_in_notes(notes);
		return pm_build_id_equal(&loaded, &image->key.build_id);
	}
	// Nothing but its address says that the module is the same.
	return !symbols->shift;
}

struct pm_kernel_symbols pm_kernels_find(struct pm_kernels *kernels, const struct pm_image *image)
{
	__auto_type place = image->key.kind == PM_IMAGE_KERNEL ? place_kernel : place_module;
	for (enum origin origin = GIVEN; origin < ORIGIN_COUNT; origin++) {
		struct pm_kernel_symbols symbols = open_from(kernels, image->source, origin);
		if (symbols.kallsyms && place(kernels->finder, image, origin, &symbols))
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
