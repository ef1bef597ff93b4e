// The list of commands, and the words about all of them that the help and the man pages share.
#ifndef PM_CLI_COMMANDS_H
#define PM_CLI_COMMANDS_H

#include "cli/cli.h"

#define SUMMARY "turns Linux perf recordings into profiles"
#define ARGUMENTS "COMMAND [INPUT...] [OPTION...]"
#define DEFAULT_INPUT "INPUT defaults to perf.data, and - is standard input."
#define EXAMPLES                                                                       \
	"  perfmill record -- ./app                  a flame graph, in profile.html\n" \
	"  perf record --call-graph dwarf -- ./app\n"                                  \
	"  perfmill top\n"                                                             \
	"  perfmill convert -o app.pb.gz\n"

extern const struct command *const commands[]; // ends with NULL

#define EACH_COMMAND(command) \
	for (const struct command *const *(command) = commands; *(command); (command)++)

#endif
