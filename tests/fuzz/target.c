// The libFuzzer target for every parser.
//
// It runs in a folder that seeds.py has filled with a recording and the files that it needs. Each
// input replaces the one named by FUZZ_FILE, and then the whole recording is read and written.
#include "perfmill.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void replace_file(const uint8_t *data, size_t size)
{
	const char *name = getenv("FUZZ_FILE");
	FILE *file = name ? fopen(name, "wb") : NULL;
	if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
		abort();
}

static void use(const struct pm_profile *profile)
{
	struct pm_top *top;
	if (pm_top_create(profile, NULL, &top))
		abort();
	pm_top_destroy(top);
	for (size_t i = 0; pm_format(i); i++) {
		struct pm_write_options options = { .size = sizeof options,
						    .format = pm_format(i)->name,
						    .marks = true };
		if (pm_profile_write(profile, "/dev/null", &options))
			abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const recording[] = { "perf.data" };
	static const char *const here[] = { ".", NULL };
	replace_file(data, size);
	struct pm_read_options options = {
		.size = sizeof options,
		.threads = 1,
		.symbol_dirs = here,
		.buildid_dir = ".",
		.kallsyms = "kallsyms",
		.stitch = size % 2,
		.details = size % 11 < 6,
		.layout = size % 7 == 1	  ? PM_BY_PROCESS
			  : size % 7 == 2 ? PM_AS_CONVERTER
					  : PM_BY_OBJECT,
		.labels = size % 3 ? NULL : "pid,comm,cgroup,data_src,timestamp_ns",
		.data_addresses = size % 5 == 0,
		.lost_frames = size % 5 == 1,
	};
	struct pm_profile *profile;
	struct pm_error *error = pm_profile_read(recording, 1, &options, &profile);
	if (!error)
		use(profile);
	pm_error_destroy(error);
	pm_profile_destroy(profile);
	return 0;
}
