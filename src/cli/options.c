// Every option is declared once, here. Parsing and help both come from this table.
#include "cli/text.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#define HELP_COLUMN 34
#define FIRST_LONG_ONLY 256

enum kind {
	FLAG,
	TEXT,
	NUMBER,
	CHOICE, // the position among the words of value
	LIST,	// of texts, which ends with NULL
};

static const struct spec {
	const char *heading; // starts a group
	const char *name;
	char letter;
	enum kind kind;
	size_t member;
	unsigned commands;
	const char *value, *help;
} specs[] = {
#define OF(member) offsetof(struct request, member)
	{ "Options", "output", 'o', TEXT, OF(output), CONVERT, "OUT",
	  "the file to write; - is standard output" },
	{ NULL, "format", 'f', TEXT, OF(format), CONVERT, "FORMAT",
	  "its format; by default from its ending" },
	{ NULL, "marks", 0, FLAG, OF(marks), CONVERT, NULL,
	  "mark folded frames with _[k], _[j], _[i], _[s]" },
	{ NULL, "root", 0, CHOICE, OF(root), CONVERT, "comm|pid|tid",
	  "start folded stacks with comm, comm-PID or comm-PID/TID" },
	{ NULL, "addresses", 0, FLAG, OF(addresses), CONVERT, NULL,
	  "show the addresses of folded frames that have no name" },
	{ NULL, "by", 0, CHOICE, OF(by), TOP, "function|line|file|object|thread", "what to rank" },
	{ NULL, "rows", 'n', NUMBER, OF(rows), TOP, "ROWS", "how many to print; 0 is all" },
	{ NULL, "json", 0, FLAG, OF(json), INFO | TOP, NULL, "print JSON" },
	{ NULL, "threads", 'j', NUMBER, OF(threads), EVERY_COMMAND, "THREADS",
	  "how many to work with; by default one a CPU" },
	{ NULL, "quiet", 'q', FLAG, OF(quiet), EVERY_COMMAND, NULL,
	  "no progress or report, only warnings" },
	{ NULL, "help", 'h', FLAG, OF(help), EVERY_COMMAND, NULL, "print this" },

	{ "Labels and processes", "labels", 0, TEXT, OF(read.labels), CONVERT, "NAME,...",
	  "pprof labels to add, such as pid,tid,cpu" },
	{ NULL, "thread-type", 0, LIST, OF(read.thread_types), CONVERT, "TID=TYPE",
	  "a thread's thread_type label; may be repeated" },
	{ NULL, "group-by-pid", 0, FLAG, OF(group_by_pid), CONVERT, NULL,
	  "a pprof file for each process, as NAME.PID.pb.gz" },
	{ NULL, "data-addresses", 0, FLAG, OF(read.data_addresses), CONVERT, NULL,
	  "add each sample's data address as a frame" },
	{ NULL, "lost-frames", 0, FLAG, OF(read.lost_frames), CONVERT, NULL,
	  "count lost samples, with the frame [lost]" },

	{ "Selection", "event", 0, TEXT, OF(read.event), EVERY_COMMAND, "NAME", "only this event" },
	{ NULL, "pid", 0, TEXT, OF(read.pids), EVERY_COMMAND, "LIST",
	  "only these processes, as in 3,8-11" },
	{ NULL, "tid", 0, TEXT, OF(read.tids), EVERY_COMMAND, "LIST", "only these threads" },
	{ NULL, "comm", 0, TEXT, OF(read.comms), EVERY_COMMAND, "NAME,...",
	  "only threads with these names" },
	{ NULL, "cpu", 0, TEXT, OF(read.cpus), EVERY_COMMAND, "LIST", "only these CPUs" },
	{ NULL, "time", 0, TEXT, OF(read.time), EVERY_COMMAND, "FROM,TO",
	  "each SECONDS, +SECONDS, N% or empty" },
	{ NULL, "focus", 0, TEXT, OF(read.focus), EVERY_COMMAND, "REGEX",
	  "only stacks with a matching frame" },
	{ NULL, "ignore", 0, TEXT, OF(read.ignore), EVERY_COMMAND, "REGEX",
	  "no stacks with a matching frame" },
	{ NULL, "hide", 0, TEXT, OF(read.hide), EVERY_COMMAND, "REGEX", "remove matching frames" },
	{ NULL, "weight", 0, CHOICE, OF(weight), EVERY_COMMAND, "period|samples",
	  "what a sample counts for" },

	{ "Symbols and stacks", "symbols", 0, CHOICE, OF(symbols), EVERY_COMMAND, "full|names|none",
	  "full has inlined frames, files and lines" },
	{ NULL, "symbol-dir", 0, LIST, OF(read.symbol_dirs), EVERY_COMMAND, "DIR",
	  "also look here for binaries; may be repeated" },
	{ NULL, "sysroot", 0, TEXT, OF(read.sysroot), EVERY_COMMAND, "DIR",
	  "the recorded machine's root directory" },
	{ NULL, "buildid-dir", 0, TEXT, OF(read.buildid_dir), EVERY_COMMAND, "DIR",
	  "perf's build-id cache, if not ~/.debug" },
	{ NULL, "kallsyms", 0, TEXT, OF(read.kallsyms), EVERY_COMMAND, "FILE",
	  "the recorded machine's /proc/kallsyms" },
	{ NULL, "vmlinux", 0, TEXT, OF(read.vmlinux), EVERY_COMMAND, "FILE",
	  "the recorded kernel's image" },
	{ NULL, "build-id", 0, LIST, OF(read.build_ids), EVERY_COMMAND, "PATH=HEX",
	  "a recorded file's build id; may be repeated" },
	{ NULL, "stitch", 0, FLAG, OF(read.stitch), EVERY_COMMAND, NULL,
	  "complete truncated stacks from other samples" },
#undef OF
};

void print_options(const struct command *command)
{
	const char *heading = NULL;
	for (const struct spec *spec = specs; spec < specs + COUNT(specs); spec++) {
		heading = spec->heading ?: heading;
		if (!(spec->commands & command->bit))
			continue;
		if (heading)
			printf("\n%s:\n", heading);
		heading = NULL;
		int width = spec->letter ? printf("  -%c, ", spec->letter) : printf("      ");
		width += printf("--%s %s", spec->name, spec->value ?: "");
		if (width >= HELP_COLUMN)
			width = printf("\n") - 1;
		printf("%*s%s\n", HELP_COLUMN - width, "", spec->help);
	}
}

static bool parse_choice(const char *words, const char *text, int *position)
{
	for (*position = 0; *words; ++*position) {
		size_t length = strcspn(words, "|");
		if (strlen(text) == length && strncmp(words, text, length) == 0)
			return true;
		words += length + (words[length] == '|');
	}
	return false;
}

static bool parse_number(const char *text, long *number)
{
	char *end;
	errno = 0;
	*number = strtol(text, &end, 10);
	return *text && !*end && !errno && *number >= 0 && *number <= INT32_MAX;
}

// A list has room for all of the command line.
static void append(const char **list, const char *value)
{
	while (*list)
		list++;
	*list = value;
}

static const char ***list_of(const struct spec *spec, struct request *request)
{
	return spec->kind == LIST ? (void *)((char *)request + spec->member) : NULL;
}

// Returns what is wrong with the value, or NULL.
static const char *store(const struct spec *spec, const char *value, struct request *request)
{
	void *member = (char *)request + spec->member;
	switch (spec->kind) {
	case FLAG:
		*(bool *)member = true;
		return NULL;
	case TEXT:
		if (*(const char **)member)
			return "is given twice, which would drop the first";
		*(const char **)member = value;
		return NULL;
	case NUMBER:
		return parse_number(value, member) ? NULL : "is not a whole number";
	case CHOICE:
		return parse_choice(spec->value, value, member) ? NULL
								: "is not one of the choices";
	default:
		append(*(const char ***)member, value);
		return NULL;
	}
}

static int code_of(const struct spec *spec)
{
	return spec->letter ?: FIRST_LONG_ONLY + (int)(spec - specs);
}

static void describe_for_getopt(const struct command *command, struct option *longs, char *letters)
{
	*letters++ = '-'; // inputs come in order among the options
	*letters++ = ':';
	for (const struct spec *spec = specs; spec < specs + COUNT(specs); spec++) {
		if (!(spec->commands & command->bit))
			continue;
		*longs++ =
			(struct option){ spec->name, spec->value ? required_argument : no_argument,
					 NULL, code_of(spec) };
		if (spec->letter)
			*letters++ = spec->letter;
		if (spec->letter && spec->value)
			*letters++ = ':';
	}
}

static bool take_option(const struct command *command, int code, char **argv,
			struct request *request)
{
	for (const struct spec *spec = specs; spec < specs + COUNT(specs); spec++) {
		if (code_of(spec) != code)
			continue;
		const char *problem = store(spec, optarg, request);
		if (problem)
			put_line(stderr, "perfmill: --%s %s: %s; use --%s %s", spec->name, optarg,
				 problem, spec->name, spec->value);
		return !problem;
	}
	char letter[] = { '-', (char)optopt, 0 };
	bool is_letter = code == '?' && optopt && strncmp(argv[optind - 1], "--", 2) != 0;
	put_line(stderr, "perfmill: %s: %s; see perfmill %s --help",
		 is_letter ? letter : argv[optind - 1],
		 code == ':' ? "needs a value" : "no such option", command->name);
	return false;
}

enum exit_status parse_request(const struct command *command, int argc, char **argv,
			       struct request *request)
{
	*request = (struct request){
		.inputs = calloc((size_t)argc + 1, sizeof(char *)),
		.threads = -1,
		.rows = -1,
	};
	bool has_room = request->inputs;
	for (const struct spec *spec = specs; spec < specs + COUNT(specs); spec++) {
		const char ***list = list_of(spec, request);
		if (list && !(*list = calloc((size_t)argc + 1, sizeof(char *))))
			has_room = false;
	}
	if (!has_room) {
		perror("perfmill");
		return FAILED;
	}
	struct option longs[COUNT(specs) + 1] = { 0 };
	char letters[2 * COUNT(specs) + 3] = "";
	describe_for_getopt(command, longs, letters);
	for (int code; (code = getopt_long(argc, argv, letters, longs, NULL)) != -1;) {
		if (code == 1)
			request->inputs[request->input_count++] = optarg;
		else if (!take_option(command, code, argv, request))
			return WRONG_USAGE;
	}
	while (optind < argc)
		request->inputs[request->input_count++] = argv[optind++];
	if (!request->input_count)
		request->inputs[request->input_count++] = "perf.data";
	return DONE;
}

void release_request(struct request *request)
{
	free(request->inputs);
	for (const struct spec *spec = specs; spec < specs + COUNT(specs); spec++)
		if (spec->kind == LIST)
			free(*list_of(spec, request));
}
