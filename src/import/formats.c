#include "import/formats.h"

#include "perfdata/htrace.h"
#include "perfdata/read.h"

// Those with a magic number come first, and the vaguest last.
static const struct format {
	const char *name;
	pm_detector *detect;
	pm_reader *read;
} formats[] = {
	{ "perf.data", pm_is_recording, pm_perfdata_read },
	{ "hiperf", pm_is_htrace, pm_perfdata_read },
	{ "pprof", pm_is_pprof, pm_pprof_read },
	{ "script", pm_is_script, pm_script_read },
	{ "folded", pm_is_folded, pm_folded_read },
};

struct pm_error *pm_error_unknown_format(const char *name)
{
	return pm_error_new(
		PM_ERROR_UNSUPPORTED,
		"%s: is not a perf recording or another profile that perfmill knows; give "
		"perf.data, perf script text, pprof or folded stacks",
		name);
}

static struct pm_error *read_content(struct pm_reading *reading, struct pm_input *input)
{
	struct pm_cursor start;
	struct pm_error *err = pm_input_peek(input, &start);
	if (err)
		return err;
	for (const struct format *format = formats; format < formats + PM_COUNT(formats);
	     format++) {
		reading->format = format->name;
		if (format->detect(start))
			return format->read(reading, input);
	}
	if (!pm_left(&start))
		return pm_error_new(PM_ERROR_UNSUPPORTED, "%s: is empty; record it again",
				    input->name);
	return pm_error_unknown_format(input->name);
}

static bool is_directory(const char *path)
{
	struct stat status;
	return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

struct pm_error *pm_import(struct pm_reading *reading, const char *path)
{
	struct pm_profile *profile = reading->profile;
	struct pm_source *source = reading->source = pm_profile_alloc(profile, sizeof *source);
	const char *directory = is_directory(path)
					? pm_intern_bytes(&profile->strings, path, strlen(path))
					: pm_empty;
	PM_AUTO_FREE char *file = pm_sprintf("%s%s", path, *directory ? "/data" : "");
	if (!source || !file)
		return pm_error_memory();
	if (*directory && !pm_is_regular_file(file))
		return pm_error_new(
			PM_ERROR_UNSUPPORTED,
			"%s: is a directory, but not one that perf record wrote; name the recordings in it",
			path);
	PM_CLEANUP(pm_input_close) struct pm_input input;
	struct pm_error *err = pm_open_input(profile, file, &input);
	*source = (struct pm_source){ .name = input.name,
				      .directory = directory,
				      .hostname = pm_empty,
				      .kernel_release = pm_empty };
	reading->own_events.count = 0;
	reading->inherited_events = profile->events.count;
	return err ?: pm_error_settle(read_content(reading, &input)) ?: pm_reading_check_units(reading);
}
