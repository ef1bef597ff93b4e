// What the drop-ins for AutoFDO's tools share: flags in the style of gflags and Abseil.
#ifndef PM_COMPAT_AUTOFDO_FLAGS_H
#define PM_COMPAT_AUTOFDO_FLAGS_H

#include "cli/fdo.h"
#include "cli/text.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_FLAGS 32
#define MAX_PROFILES 4096

// Values are NULL or the tool's default until given. A switch is "true" or "false".
struct flag {
	const char *name, *help;
	const char **value; // NULL if the flag has no effect
	enum {
		VALUE,
		SWITCH,
		NEGATION
	} kind;
};

struct autofdo_tool {
	struct fdo_request own;
	const char *profile, *profiler, *use_lbr, *threshold, *stride, *ignore_build_id,
		*recorded_name;
	const char *inputs[MAX_PROFILES];
	char *profile_list, *pattern;
};

static inline enum exit_status refuse(const char *flag, const char *value, const char *remedy)
{
	put_line(stderr, "%s: --%s=%s: %s", program_invocation_short_name, flag, value, remedy);
	return FAILED;
}

static inline void print_flags(const struct flag *flags)
{
	printf("Usage: %s [--FLAG=VALUE...]\n\nperfmill's stand-in for AutoFDO's tool.\n\n",
	       program_invocation_short_name);
	for (; flags->name; flags++)
		printf("  --%-32s %s\n", flags->name, flags->help ?: "has no effect");
}

static inline const char *switch_value(const char *text)
{
	static const char *const words[] = { "false", "true", "f", "t", "no",
					     "yes",   "n",    "y", "0", "1" };
	for (size_t i = 0; i < COUNT(words); i++)
		if (strcasecmp(text, words[i]) == 0)
			return words[i % 2];
	return NULL;
}

static inline bool is_on(const char *value)
{
	return value && strcmp(value, "true") == 0;
}

// Exits after --help or a mistake, as the originals do.
static inline void take_flags(const struct flag *flags, int argc, char **argv)
{
	struct option longs[MAX_FLAGS] = { { "help", no_argument, NULL, 'h' },
					   { "version", no_argument, NULL, 'V' } };
	const int first = 2;
	for (int i = 0; flags[i].name; i++)
		longs[first + i] = (struct option){ flags[i].name,
						    flags[i].kind == VALUE ? required_argument
									   : optional_argument,
						    NULL, 0 };
	int code, index;
	while (!(code = getopt_long_only(argc, argv, ":", longs, &index))) {
		const struct flag *flag = &flags[index - first];
		const char *value = flag->kind == NEGATION ? "false"
				    : flag->kind == SWITCH ? switch_value(optarg ?: "true")
							   : optarg;
		if (!value)
			exit(refuse(flag->name, optarg,
				    "is not a switch's value; use true or false"));
		if (flag->value)
			*flag->value = value;
	}
	if (code == -1 && optind == argc)
		return;
	if (code == 'h')
		print_flags(flags);
	else if (code == 'V')
		printf("%s (perfmill %s)\n", program_invocation_short_name, pm_version());
	else
		put_line(stderr, "%s: %s: %s; see --help", program_invocation_short_name,
			 argv[optind - (code != -1)],
			 code == ':' ? "needs a value" : "no such flag");
	exit(code == 'h' || code == 'V' ? DONE : FAILED);
}

// own has the flags that only this tool takes, and ends with one that has no name.
static inline void parse_flags(struct autofdo_tool *tool, const struct flag *own, int argc,
			       char **argv)
{
	const struct flag shared[] = {
		{ "binary", "the ELF file that ran", &tool->own.read.binary, VALUE },
		{ "profile", "recordings or count files, with ; between", &tool->profile, VALUE },
		{ "profiler", "perf or text; the content decides", &tool->profiler, VALUE },
		{ "use_lbr", "use branch stacks if there are any", &tool->use_lbr, SWITCH },
		{ "nouse_lbr", "use only the sampled addresses", &tool->use_lbr, NEGATION },
		{ "sample_threshold_frac", "leave out functions with no greater share",
		  &tool->threshold, VALUE },
		{ "strip_dup_backedge_stride_limit", "drop repeated longer jumps", &tool->stride,
		  VALUE },
		{ "focus_binary_re", "the recorded paths to count", &tool->own.read.match, VALUE },
		{ "profiled_binary_name", "the recorded name to count", &tool->recorded_name,
		  VALUE },
		{ "ignore_build_id", "match by name alone", &tool->ignore_build_id, SWITCH },
		{ "logtostderr", NULL, NULL, SWITCH },
		{ "alsologtostderr", NULL, NULL, SWITCH },
		{ "stderrthreshold", NULL, NULL, VALUE },
		{ "minloglevel", NULL, NULL, VALUE },
		{ "v", NULL, NULL, VALUE },
	};
	struct flag flags[MAX_FLAGS] = { 0 }, *next = flags;
	while (own->name)
		*next++ = *own++;
	memcpy(next, shared, sizeof shared);
	take_flags(flags, argc, argv);
}

// Leaves *number as it is if text is NULL.
static inline bool parse_flag_number(const char *text, double *number)
{
	char *end = NULL;
	if (text)
		*number = strtod(text, &end);
	return !text || (end != text && !*end && *number >= 0 && *number <= UINT32_MAX);
}

static inline enum exit_status settle_flags(struct autofdo_tool *tool)
{
	struct fdo_request *own = &tool->own;
	double stride = 0;
	if (tool->profiler && strcmp(tool->profiler, "perf") != 0 &&
	    strcmp(tool->profiler, "text") != 0)
		return refuse("profiler", tool->profiler, "is not supported; use perf or text");
	if (!parse_flag_number(tool->threshold, &own->write.threshold))
		return refuse("sample_threshold_frac", tool->threshold,
			      "is no share; give one such as 5e-6");
	if (!parse_flag_number(tool->stride, &stride))
		return refuse("strip_dup_backedge_stride_limit", tool->stride,
			      "is no size; give bytes");
	own->read.duplicate_stride = tool->stride && stride < 1 ? 1 : (uint64_t)stride;
	own->write.ignore_branches = tool->use_lbr && !is_on(tool->use_lbr);

	const char *name = tool->recorded_name
				   ?: is_on(tool->ignore_build_id) ? own->read.binary
								   : NULL;
	if (name && !own->read.match) {
		if (asprintf(&tool->pattern, "(^|/)\\Q%s\\E$", basename(name)) < 0)
			return refuse("binary", name, strerror(errno));
		own->read.match = tool->pattern;
	}
	own->request.inputs = tool->inputs;
	char *rest = tool->profile_list = strdup(tool->profile);
	for (const char *path; (path = strsep(&rest, ";"));) {
		if (own->request.input_count == MAX_PROFILES)
			return refuse("profile", "...", "has too many files; use perfmill fdo");
		if (*path)
			tool->inputs[own->request.input_count++] = path;
	}
	return DONE;
}

// Like the originals, the tools fail with status 1 whatever the cause.
static inline enum exit_status run_tool(struct autofdo_tool *tool)
{
	turn_faults_into_failures();
	enum exit_status status = settle_flags(tool) ?: make_compiler_profile(&tool->own);
	free(tool->profile_list);
	free(tool->pattern);
	return status ? FAILED : DONE;
}

#endif
