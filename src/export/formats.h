// The output formats. Each has a file of its own and an entry in formats.c.
#ifndef PM_EXPORT_FORMATS_H
#define PM_EXPORT_FORMATS_H

#include "base/output.h"
#include "profile/profile.h"

// Failures are left in output and in pm_starved.
typedef void pm_export_function(const struct pm_profile *profile,
				const struct pm_write_options *options, struct pm_output *output);

pm_export_function pm_export_pprof, pm_export_folded, pm_export_script, pm_export_firefox,
	pm_export_html, pm_export_svg, pm_export_sqlite, pm_export_jsonl;

// pm_format_find() for another list of formats.
struct pm_error *pm_format_find_in(const struct pm_format *(*format_at)(size_t index),
				   const char *name, const char *path,
				   const struct pm_format **out);
// Fails if writing to path would replace one of the profile's inputs.
struct pm_error *pm_check_not_input(const struct pm_profile *profile, const char *path);

#endif
