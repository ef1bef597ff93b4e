#include "cli/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// NAME.ENDING becomes NAME.PID.ENDING, and NAME.PID-2.ENDING for the pid's next program.
static char *name_for_process(const char *output, const struct pm_format *format,
			      const struct pm_process_run *process)
{
	size_t length = strlen(output), stem = length, turn = process->turn;
	for (const char *const *ending = format->endings; *ending; ending++)
		if (length > strlen(*ending) &&
		    strcmp(output + length - strlen(*ending), *ending) == 0)
			stem = length - strlen(*ending);
	char *name;
	return asprintf(&name, "%.*s.%d%s%.0zu%s", (int)stem, output, process->pid,
			turn > 1 ? "-" : "", turn > 1 ? turn : 0, output + stem) < 0
		       ? NULL
		       : name;
}

static enum exit_status write_processes(const struct pm_profile *profile, const char *output,
					const struct pm_format *format,
					struct pm_write_options options)
{
	enum exit_status status = DONE;
	for (size_t i = 0; !status && (options.process = pm_profile_process(profile, i)); i++) {
		char *name = name_for_process(output, format, options.process);
		if (!name) {
			perror("perfmill");
			return FAILED;
		}
		status = report_error(pm_profile_write(profile, name, &options));
		free(name);
	}
	return status;
}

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

	if (request->group_by_pid &&
	    (strcmp(output, "-") == 0 || strcmp(format->name, "pprof") != 0)) {
		put_line(stderr, "perfmill: --group-by-pid: writes pprof files; use -o NAME.pb.gz");
		return WRONG_USAGE;
	}

	request->read.layout = request->group_by_pid ? PM_BY_PROCESS : PM_BY_OBJECT;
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
	    (status = request->group_by_pid
			      ? write_processes(profile, output, format, options)
			      : report_error(pm_profile_write(profile, output, &options))))
		return status;
	report_profile(request, profile, !format->all_events,
		       output != usual	       ? NULL
		       : request->group_by_pid ? "profile.PID.pb.gz"
					       : usual);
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
