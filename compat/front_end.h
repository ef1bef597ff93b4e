// What the drop-in commands share: a few one-letter options, and one conversion to pprof.
#ifndef PM_COMPAT_FRONT_END_H
#define PM_COMPAT_FRONT_END_H

#include "cli/text.h"

#include <getopt.h>

static inline enum exit_status convert_to_pprof(const char *input, struct request *request,
						bool uncompressed)
{
	const struct pm_write_options options = { .size = sizeof options,
						  .format = "pprof",
						  .uncompressed = uncompressed };
	request->inputs = &input;
	request->input_count = 1;
	OWNED_PROFILE profile = NULL;
	enum exit_status status =
		load_profile(request, &profile)
			?: report_error(pm_profile_write(profile, request->output, &options));
	request->inputs = NULL;
	if (!status)
		report_profile(request, profile, false, NULL);
	return status;
}

#endif
