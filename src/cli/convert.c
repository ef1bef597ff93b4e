#include "cli/text.h"

#include <string.h>
#include <unistd.h>

static enum exit_status convert(struct request *request)
{
	const struct pm_format *format;
	enum exit_status status =
		report_error(pm_format_find(request->format, request->output, &format));
	if (status)
		return status;
	char usual[64];
	snprintf(usual, sizeof usual, "profile%s", format->endings[0]);
	const char *output = request->output ?: format->text ? "-" : usual;
	if (strcmp(output, "-") == 0 && !format->text && isatty(STDOUT_FILENO)) {
		put_line(stderr,
			 "perfmill: standard output: is a terminal, and %s is binary; use -o %s",
			 format->name, usual);
		return WRONG_USAGE;
	}

	request->read.keep_threads |= request->root != PM_ROOT_COMM;
	request->read.timeline = format->timeline;
	request->read.lossless = strcmp(format->name, "pprof") == 0;
	OWNED_PROFILE profile = NULL;
	const struct pm_write_options options = {
		.size = sizeof options,
		.format = format->name,
		.weight = request->weight,
		.marks = request->marks,
		.addresses = request->addresses,
		.root = request->root,
	};
	if ((status = load_profile(request, &profile)) ||
	    (status = report_error(pm_profile_write(profile, output, &options))))
		return status;
	report_profile(request, profile, !format->all_events, output == usual ? usual : NULL);
	return DONE;
}

const struct command convert_command = {
	.name = "convert",
	.arguments = "[INPUT...] [-o OUT] [-f FORMAT]",
	.purpose = "write recordings as a pprof or Firefox profile, or as text",
	.bit = CONVERT,
	.examples =
		"  perfmill convert                      perf.data to profile.pb.gz\n"
		"  perfmill convert a.data b.data -o both.pb.gz\n"
		"  perfmill convert -o profile.json.gz   for Firefox Profiler and Perfetto\n"
		"  perfmill convert -f folded --comm server --time 10%,90%\n"
		"  perf record --call-graph dwarf -o - ./app | perfmill convert - -o app.pb.gz\n",
	.run = convert,
};
