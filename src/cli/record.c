// Checks what it can, records under a passing name, and converts.
#include "cli/record.h"

#include "cli/convert.h"
#include "cli/text.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define RECORDING_ENDING ".data"
#define DATA_SIZE_WORD 6 // of the file's header
#define PERF_FAILED 255
#define NEARLY_FULL (1 << 20)
// A command line may not have a longer word.
#define LONGEST_WORD 100000

static enum exit_status refuse(const char *path, const char *action, const char *remedy)
{
	put_line(stderr, "perfmill: %s: cannot %s: %s; %s", path, action, strerror(errno), remedy);
	return FAILED;
}

static bool is_program(const char *path)
{
	struct stat status;
	if (stat(path, &status) != 0)
		return false;
	errno = EISDIR;
	return S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static enum exit_status check_command(const char *name)
{
	if (!name || strchr(name, '/'))
		return !name || is_program(name) ? DONE : refuse(name, "run", "check the path");
	for (const char *folder = secure_getenv("PATH") ?: "/bin:/usr/bin";; folder++) {
		char path[PATH_MAX];
		int length = (int)strcspn(folder, ":");
		snprintf(path, sizeof path, "%.*s%s%s", length, folder, length ? "/" : "", name);
		if (is_program(path))
			return DONE;
		if (!*(folder += length))
			break;
	}
	put_line(stderr, "perfmill: %s: no such command on PATH; %s%s", name,
		 is_program(name) ? "use ./" : "check its name", is_program(name) ? name : "");
	return FAILED;
}

// What is neither a file nor a folder is written in place.
static enum exit_status check_output(const char *path, bool is_recording)
{
	struct stat status;
	bool exists = stat(path, &status) == 0;
	char folder[PATH_MAX];
	snprintf(folder, sizeof folder, "%s", path);
	if (exists && S_ISDIR(status.st_mode) && !is_recording)
		errno = EISDIR;
	else if (strcmp(path, "-") == 0 || (exists && !is_recording && !S_ISREG(status.st_mode)) ||
		 ((exists || errno == ENOENT) && access(dirname(folder), W_OK | X_OK) == 0))
		return DONE;
	return refuse(path, "write",
		      strcmp(path, "perf.data") == 0 ? "run in a folder that you may write to"
						     : "choose another output");
}

// An earlier recording becomes NAME.old, or NAME.old.2 and so on.
static enum exit_status put_in_place(const char *passing, const char *path, bool quiet)
{
	struct stat status;
	if (lstat(path, &status) == 0) {
		char aside[PATH_MAX + 32];
		unsigned number = 0;
		do
			snprintf(aside, sizeof aside, "%s.old%s%.0u", path, number ? "." : "",
				 number);
		while (number += number ? 1 : 2, lstat(aside, &status) == 0);
		if (rename(path, aside) != 0)
			return refuse(passing, "take the earlier recording's place",
				      "use it as it is");
		if (!quiet)
			put_line(stderr, "perfmill: the earlier %s is now %s", path, aside);
	}
	return rename(passing, path) == 0 ? DONE : refuse(passing, "rename", "use it as it is");
}

static bool is_disk_full(const char *path)
{
	struct statvfs disk;
	return statvfs(path, &disk) == 0 && disk.f_blocks &&
	       disk.f_bavail * disk.f_frsize < NEARLY_FULL;
}

// perf's own failure has a status that the command may have too, but leaves the size of the data
// unset.
static bool has_failed(const char *path, struct ending ending)
{
	uint64_t header[DATA_SIZE_WORD + 1] = { 0 };
	FILE *file = fopen(path, "re");
	if (!file)
		return true;
	bool is_read = fread(header, sizeof header, 1, file) == 1,
	     is_folder = ferror(file) && errno == EISDIR;
	(void)fclose(file);
	return is_read ? ending.status == PERF_FAILED && !header[DATA_SIZE_WORD] &&
				 !is_disk_full(path)
		       : !is_folder;
}

static void report_ending(const char *name, const char *path, struct ending ending)
{
	if (is_disk_full(path))
		put_line(stderr, "perfmill: warning: %s: its disk is full; free some space", path);
	else if (ending.signal)
		put_line(stderr, "perfmill: warning: %s was killed: %s", name,
			 sigdescr_np(ending.signal) ?: "unknown signal");
	else
		put_line(stderr, "perfmill: warning: %s ended with status %d", name, ending.status);
}

// Stores the command's exit status, which is 0 if the user ended the recording.
static enum exit_status make_recording(const struct plan *plan, const char *path, bool quiet,
				       int *command_status)
{
	char passing[PATH_MAX + 32];
	snprintf(passing, sizeof passing, "%s.%d.part", path, getpid());
	const char *name = *plan->given.command;
	if (!name && !quiet)
		put_line(stderr, "perfmill: recording; Ctrl-C ends it");
	struct ending ending = record_by_plan(plan, passing);
	if (has_failed(passing, ending)) {
		unlink(passing);
		put_line(
			stderr, "perfmill: %s: %s", name ?: "perf",
			ending.was_interrupted
				? "was interrupted before anything was recorded; let it run for longer"
				: "could not be started or recorded; add -v to see why");
		return FAILED;
	}
	bool is_asked_for = ending.was_interrupted && (ending.status == SIGNALLED + SIGINT ||
						       ending.status == SIGNALLED + SIGTERM);
	*command_status = is_asked_for ? 0 : ending.status;
	if (*command_status)
		report_ending(name ?: "perf", passing, ending);
	return put_in_place(passing, path, quiet);
}

// perf fills its cache only from a list of build ids. It keeps a recording's names through a
// rebuild.
static void cache_binaries(const struct pm_profile *profile)
{
	static char list[LONGEST_WORD];
	size_t used = 0;
	const struct pm_object *object;
	for (size_t i = 0; (object = pm_profile_object(profile, i)); i++)
		if (*object->build_id && *object->file == '/' && !strchr(object->file, ',') &&
		    strcmp(object->file, object->path) == 0 &&
		    used + strlen(object->file) + 2 < sizeof list)
			used += (size_t)sprintf(list + used, ",%s", object->file);
	const char *folder = secure_getenv("PERF_BUILDID_DIR") ?: "";
	const char *words[] = { "perf",	 "--buildid-dir", folder, "buildid-cache",
				"--add", list + 1,	  NULL };
	if (!*folder)
		words[2] = "perf";
	char said[1];
	if (used && (!*folder || access(folder, W_OK) == 0))
		run_perf(*folder ? words : words + 2, said, sizeof said);
}

static bool names_recording(const struct request *request)
{
	const char *ending =
		request->output && !request->format ? strrchr(request->output, '.') : NULL;
	return ending && strcmp(ending, RECORDING_ENDING) == 0;
}

static enum exit_status check_outputs(struct conversion *own)
{
	struct request *request = &own->request;
	if (names_recording(request))
		return check_output(request->output, true);
	for (const char **folder = own->source_dirs; *folder; folder++)
		if (access(*folder, X_OK) != 0)
			return refuse(*folder, "search", "check the path");
	if (!request->output && !request->format)
		request->format = "html";
	enum exit_status status = choose_output(own);
	if (!status && strcmp(own->output, "perf.data") == 0) {
		put_line(stderr, "perfmill: %s: is the recording's name; choose another output",
			 own->output);
		return WRONG_USAGE;
	}
	return status ?: check_output(own->output, false) ?: check_output("perf.data", true);
}

// Without an output, the recording is still read for the trust report.
static enum exit_status convert_recording(const struct conversion *asked, const char *path,
					  const struct plan *plan)
{
	struct conversion own = *asked;
	own.request.inputs = (const char *[]){ path, NULL };
	own.request.input_count = 1;
	OWNED_PROFILE profile = NULL;
	enum exit_status status =
		own.format ? write_output(&own, &profile) : load_profile(&own.request, &profile);
	if (profile && plan->is_compact && !(plan->given.subjects & PERF_NO_CACHE))
		cache_binaries(profile);
	if (status)
		return status;
	char written[2 * PATH_MAX];
	bool has_file = own.format && strcmp(own.output, "-") != 0;
	snprintf(written, sizeof written, "%s%s%s", path, has_file ? " and " : "",
		 has_file ? own.output : "");
	report_profile(&own.request, profile, own.format && !own.format->all_events, written);
	return DONE;
}

static enum exit_status record(struct request *request)
{
	struct conversion *own = (void *)request;
	const char *path = names_recording(request) ? request->output : "perf.data";
	struct plan plan = { 0 };
	int command_status = 0;
	enum exit_status status;
	if ((status = parse_perf_options(request->inputs, &plan.given)) ||
	    (status = check_outputs(own)) || (status = check_command(*plan.given.command)) ||
	    (status = make_plan(&plan, request->read.wall)) ||
	    (status = make_recording(&plan, path, request->quiet, &command_status)) ||
	    (status = convert_recording(own, path, &plan)))
		return status;
	return (enum exit_status)command_status;
}

static void print_passing_on(void)
{
	puts("\nOther options go to perf record, and replace the defaults that they bear on: -e, -F,\n"
	     "-c, -g, --call-graph, -k, -m. With -p PID or -a there need be no command, and Ctrl-C\n"
	     "ends the recording. It is kept as perf.data. The exit status is the command's.");
}

const struct command record_command = {
	.name = "record",
	.arguments = "[-o OUT] [--wall] [PERF OPTION...] -- COMMAND...",
	.purpose = "run a command under perf record, and convert the recording",
	.request_size = sizeof(struct conversion),
	.has_no_default_input = true,
	.passes_value_on = perf_takes_value,
	.options = GROUPS(
		&(const struct option_group){
			"Options", OPTIONS({ "output", 'o', TEXT, IN_REQUEST(output), "OUT",
					     "profile.html by default; NAME.data only records" },
					   { "format", 'f', TEXT, IN_REQUEST(format), "FORMAT",
					     "its format; by default from its ending" },
					   { "wall", 0, FLAG, IN_REQUEST(read.wall), NULL,
					     "all time: running, runnable and blocked" }) },
		&page_options,
		&(const struct option_group){ NULL, OPTIONS({ "quiet", 'q', FLAG, IN_REQUEST(quiet),
							      NULL, "no report, only warnings" },
							    { "help", 'h', FLAG, IN_REQUEST(help),
							      NULL, "print this" }) }),
	.print_more_help = print_passing_on,
	.examples = "  perfmill record -- ./app input.txt           to profile.html\n"
		    "  perfmill record --wall -o app.svg -- ./app\n"
		    "  perfmill record -o before.data -F 4999 -g -- ./app\n"
		    "  perfmill record -p 1234 -- sleep 10\n",
	.run = record,
};
