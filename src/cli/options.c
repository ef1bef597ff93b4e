// Parses a command line by its command's tables, and prints those as help.
#include "cli/options.h"

#include "cli/text.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#define HELP_COLUMN 34
#define FIRST_LONG_ONLY 256
#define MAX_OPTIONS 64

struct parser {
	const struct command *command;
	struct request *request;
	const char **inputs; // where plain arguments go
	const struct option_spec *specs[MAX_OPTIONS];
	struct option longs[MAX_OPTIONS + 1];
	char letters[2 * MAX_OPTIONS + 3];
	size_t count;
};

void print_options(const struct command *command)
{
	EACH_SPEC(spec, command) {
		if (spec == (*group)->specs && (*group)->heading)
			printf("\n%s:\n", (*group)->heading);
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

static bool parse_real(const char *text, double *number)
{
	char *end;
	*number = strtod(text, &end);
	return end != text && (!*end || strcmp(end, "%") == 0) && *number >= 0 && *number < 1e18;
}

// A list has room for all of the command line. Returns where its next value goes.
static const char **append(const char **list, const char *value)
{
	while (*list)
		list++;
	*list = value;
	return list + 1;
}

static void *member_of(const struct option_spec *spec, struct request *request)
{
	return (char *)request + spec->member;
}

// Returns what is wrong with the value, or NULL.
static const char *store(struct parser *parser, const struct option_spec *spec, const char *value)
{
	void *member = member_of(spec, parser->request);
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
	case REAL:
		return parse_real(value, member) ? NULL : "is not a number of 0 or more";
	case CHOICE:
		return parse_choice(spec->value, value, member) ? NULL
								: "is not one of the choices";
	case INPUTS:
		parser->inputs = append(*(const char ***)member, value);
		return NULL;
	default:
		append(*(const char ***)member, value);
		return NULL;
	}
}

static bool prepare(struct parser *parser, int argc)
{
	char *letters = stpcpy(parser->letters, "-:"); // inputs come in order among the options
	parser->inputs = parser->request->inputs = calloc((size_t)argc + 1, sizeof(char *));
	bool has_room = parser->inputs;
	EACH_SPEC(spec, parser->command) {
		void *member = member_of(spec, parser->request);
		if (spec->kind == NUMBER)
			*(long *)member = -1;
		else if (spec->kind == REAL)
			*(double *)member = -1;
		else if (spec->kind >= LIST)
			has_room &= !!(*(const char ***)member =
					       calloc((size_t)argc + 1, sizeof(char *)));
		parser->longs[parser->count] =
			(struct option){ spec->name, spec->value ? required_argument : no_argument,
					 NULL,
					 spec->letter ?: FIRST_LONG_ONLY + (int)parser->count };
		parser->specs[parser->count++] = spec;
		if (spec->letter)
			*letters++ = spec->letter;
		if (spec->letter && spec->value)
			*letters++ = ':';
	}
	return has_room;
}

static bool take_option(struct parser *parser, int code, char **argv)
{
	for (size_t i = 0; i < parser->count; i++) {
		if (parser->longs[i].val != code)
			continue;
		const struct option_spec *spec = parser->specs[i];
		const char *problem = store(parser, spec, optarg);
		if (problem)
			put_line(stderr, "perfmill: --%s %s: %s; use --%s %s", spec->name, optarg,
				 problem, spec->name, spec->value);
		return !problem;
	}
	char letter[] = { '-', (char)optopt, 0 };
	bool is_letter = code == '?' && optopt && strncmp(argv[optind - 1], "--", 2) != 0;
	put_line(stderr, "perfmill: %s: %s; see perfmill %s --help",
		 is_letter ? letter : argv[optind - 1],
		 code == ':' ? "needs a value" : "no such option", parser->command->name);
	return false;
}

static bool is_own(const struct parser *parser, const char *argument)
{
	for (size_t i = 0; argument[0] == '-' && argument[1] && i < parser->count; i++) {
		const struct option_spec *spec = parser->specs[i];
		size_t length = strcspn(argument + 2, "=");
		if (argument[1] == '-'
			    ? strlen(spec->name) == length &&
				      strncmp(argument + 2, spec->name, length) == 0
			    : argument[1] == spec->letter && (spec->value || !argument[2]))
			return true;
	}
	return false;
}

static bool take_arguments(struct parser *parser, int argc, char **argv)
{
	while (optind < argc) {
		if (parser->command->passes_value_on && !is_own(parser, argv[optind])) {
			if (argv[optind][0] != '-' || strcmp(argv[optind], "--") == 0)
				break;
			if (parser->command->passes_value_on(argv[optind]) && optind + 1 < argc)
				parser->inputs = append(parser->inputs, argv[optind++]);
			parser->inputs = append(parser->inputs, argv[optind++]);
			continue;
		}
		// A query may start with a comment.
		if (strncmp(argv[optind], "--", 2) == 0 && strchr(argv[optind], '\n') &&
		    !is_own(parser, argv[optind])) {
			parser->inputs = append(parser->inputs, argv[optind++]);
			continue;
		}
		int code = getopt_long(argc, argv, parser->letters, parser->longs, NULL);
		if (code == -1)
			break;
		if (code == 1)
			parser->inputs = append(parser->inputs, optarg);
		else if (!take_option(parser, code, argv))
			return false;
	}
	while (optind < argc)
		parser->inputs = append(parser->inputs, argv[optind++]);
	return true;
}

enum exit_status parse_request(const struct command *command, int argc, char **argv,
			       struct request **out)
{
	struct request *request = *out = calloc(1, command->request_size ?: sizeof *request);
	struct parser parser = { .command = command, .request = request };
	if (!request || !prepare(&parser, argc)) {
		perror("perfmill");
		return FAILED;
	}
	if (!take_arguments(&parser, argc, argv))
		return WRONG_USAGE;
	if (!*request->inputs && !command->has_no_default_input)
		*request->inputs = "perf.data";
	while (request->inputs[request->input_count])
		request->input_count++;
	return DONE;
}

void release_request(const struct command *command, struct request *request)
{
	if (!request)
		return;
	free(request->inputs);
	EACH_SPEC(spec, command)
		if (spec->kind >= LIST)
			free(*(void **)member_of(spec, request));
	free(request);
}
