#include "perfdata/dialect.h"

#include "perfdata/hiperf.h"
#include "perfdata/simpleperf.h"

enum pm_dialect_kind pm_dialect_of_feature(unsigned feature)
{
	if (feature >= PM_HIPERF_FILES && feature <= PM_HIPERF_LAST_FEATURE)
		return PM_DIALECT_HIPERF;
	if (feature >= PM_SIMPLEPERF_FILES && feature <= PM_SIMPLEPERF_FIRST_MAPS)
		return PM_DIALECT_SIMPLEPERF;
	return PM_DIALECT_LINUX;
}

const char *pm_dialect_name(const struct pm_dialect *dialect)
{
	static const char *const names[] = {
		[PM_DIALECT_HIPERF] = "hiperf",
		[PM_DIALECT_SIMPLEPERF] = "simpleperf",
	};
	return names[dialect->kind];
}

void pm_dialect_list_file(struct pm_dialect *dialect, struct pm_strings *strings,
			  struct pm_dialect_file file, const struct pm_symbol_list *symbols)
{
	struct pm_dialect_file *listed =
		symbols->count ? pm_table_get(&dialect->files, file.key) : NULL;
	if (!listed || listed->embedded.count)
		return;
	const char *copy =
		pm_intern_bytes(strings, symbols->at, symbols->count * sizeof *symbols->at);
	file.embedded.symbols = (const void *)copy;
	file.embedded.count = pm_string_length(copy) / sizeof *symbols->at;
	*listed = file;
}

static const char *listed_path(struct pm_strings *strings, const struct pm_image_key *image)
{
	if (image->kind == PM_IMAGE_VDSO)
		return pm_intern(strings, "[vdso]"); // also that of 32-bit processes
	if (image->kind == PM_IMAGE_JIT)
		return pm_intern(strings, pm_base_name(image->path)); // its perf map
	return image->path;
}

struct pm_embedded pm_dialect_symbols(const struct pm_dialect *dialect, struct pm_strings *strings,
				      const struct pm_image_key *image)
{
	if (!dialect->files.count)
		return (struct pm_embedded){ 0 };
	const struct pm_dialect_file *listed =
		pm_table_find(&dialect->files, listed_path(strings, image));
	// Where the recorder found no file for a module, the kernel's symbols cover it.
	if (!listed && image->kind == PM_IMAGE_MODULE)
		listed = pm_table_find(&dialect->files, pm_intern(strings, PM_KERNEL_PATH));
	if (!listed)
		return (struct pm_embedded){ 0 };
	struct pm_embedded embedded = listed->embedded;
	if (image->kind == PM_IMAGE_KERNEL)
		embedded.excludes_binary = !image->anchor;
	else
		embedded.excludes_binary =
			image->kind == PM_IMAGE_MODULE || listed->placement == PM_PLACED_BY_ADDRESS;
	return embedded;
}

void pm_dialect_deinit(struct pm_dialect *dialect)
{
	pm_table_deinit(&dialect->files);
	pm_table_deinit(&dialect->stacks.nodes);
	free(dialect->split_record.at);
}
