// Options are declared in tables, from which both parsing and help come. Each command has a table
// of its own, and lists the shared ones that it takes.
#ifndef PM_CLI_OPTIONS_H
#define PM_CLI_OPTIONS_H

#include "cli/cli.h"

// The type of the member that an option fills.
enum option_kind {
	FLAG,	// bool
	TEXT,	// const char *
	NUMBER, // long, -1 if not given
	REAL,	// double, -1 if not given
	CHOICE, // int: the position among the words of value
	LIST,	// const char **, which ends with NULL: the value of each use
	INPUTS, // the same, but the arguments that follow it count as values too
};

struct option_spec {
	const char *name;
	char letter;
	enum option_kind kind;
	size_t member; // its offset in the command's request
	const char *value, *help;
};

struct option_group {
	const char *heading;		 // NULL to go on under the last
	const struct option_spec *specs; // the last has no name
};

#define OPTIONS(...) ((const struct option_spec[]){ __VA_ARGS__, { 0 } })
#define GROUPS(...) ((const struct option_group *const[]){ __VA_ARGS__, NULL })
#define IN_REQUEST(member) offsetof(struct request, member)

#define EACH_SPEC(spec, command)                                                            \
	for (const struct option_group *const *group = (command)->options; *group; group++) \
		for (const struct option_spec *(spec) = (*group)->specs; (spec)->name; (spec)++)

// -j, -q and -h; which samples to keep; where names come from.
extern const struct option_group general_options, selection_options, symbol_options;
// The part of the selection that needs no stacks.
extern const struct option_group origin_options;

// What a command that reads profiles takes: these options, and the shared ones.
#define READING_OPTIONS(...)                                                                      \
	GROUPS(&(const struct option_group){ "Options", OPTIONS(__VA_ARGS__) }, &general_options, \
	       &selection_options, &symbol_options)

// Returns NULL in *out only if memory ran out. Release it even after a failure.
enum exit_status parse_request(const struct command *command, int argc, char **argv,
			       struct request **out);
void release_request(const struct command *command, struct request *request);
void print_options(const struct command *command);

#endif
