// What the drop-in commands share: a few one-letter options, and one conversion to pprof.
#ifndef PM_COMPAT_FRONT_END_H
#define PM_COMPAT_FRONT_END_H

#include "cli/text.h"

#include <getopt.h>
#include <sys/stat.h>
#include <unistd.h>

// pprof makes an empty file, and reads the result through the handle that it still holds. A new
// file in its place would not reach it.
static inline enum exit_status write_pprof(const struct pm_profile *profile, const char *path,
					   const struct pm_write_options *options)
{
	struct stat status;
	bool in_place = stat(path, &status) == 0 && S_ISREG(status.st_mode) && !status.st_size &&
			freopen(path, "w", stdout);
	struct pm_error *error = pm_profile_write(profile, in_place ? "-" : path, options);
	if (error && in_place)
		(void)!ftruncate(STDOUT_FILENO, 0);
	return report_error(error);
}

static inline enum exit_status convert_to_pprof(const char *input, struct request *request,
						bool uncompressed)
{
	const struct pm_write_options options = { .size = sizeof options,
						  .format = "pprof",
						  .uncompressed = uncompressed };
	turn_faults_into_failures();
	request->inputs = &input;
	request->input_count = 1;
	OWNED_PROFILE profile = NULL;
	enum exit_status status =
		load_profile(request, &profile) ?: write_pprof(profile, request->output, &options);
	request->inputs = NULL;
	if (!status)
		report_profile(request, profile, false, NULL);
	return status;
}

#endif
