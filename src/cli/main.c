#include "cli/commands.h"
#include "cli/options.h"
#include "cli/text.h"

#include <errno.h>
#include <malloc.h>
#include <string.h>

static void print_overview(FILE *to)
{
	fputs("perfmill " SUMMARY ".\n\nUsage: perfmill " ARGUMENTS "\n\nCommands:\n", to);
	EACH_COMMAND(command)
		fprintf(to, "  %-9s %s\n", (*command)->name, (*command)->purpose);
	fputs("\n" DEFAULT_INPUT " perfmill COMMAND --help\n"
	      "has the options, and perfmill --version the version.\n\nExamples:\n" EXAMPLES,
	      to);
}

static void print_help(const struct command *command)
{
	printf("Usage: perfmill %s %s\n\nTo %s.\n", command->name, command->arguments,
	       command->purpose);
	if (!command->has_no_default_input)
		puts(DEFAULT_INPUT);
	print_options(command);
	if (command->print_more_help)
		command->print_more_help();
	printf("\nExamples:\n%s", command->examples);
}

static enum exit_status run_command(const struct command *command, int argc, char **argv)
{
	struct request *request;
	enum exit_status status = parse_request(command, argc, argv, &request);
	if (!status && request->help)
		print_help(command);
	else if (!status)
		status = command->run(request);
	release_request(command, request);
	return status;
}

static enum exit_status run(int argc, char **argv)
{
	if (argc < 2) {
		print_overview(stderr);
		return WRONG_USAGE;
	}
	EACH_COMMAND(command)
		if (strcmp(argv[1], (*command)->name) == 0)
			return run_command(*command, argc - 1, argv + 1);
	if (strcmp(argv[1], "--version") == 0) {
		printf("perfmill %s\n", pm_version());
	} else if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
		   strcmp(argv[1], "help") == 0) {
		print_overview(stdout);
	} else {
		put_line(stderr, "perfmill: %s: no such command; see perfmill --help", argv[1]);
		return WRONG_USAGE;
	}
	return DONE;
}

int main(int argc, char **argv)
{
	// Left to adapt, malloc keeps each stage's freed arrays, which can double the peak.
	mallopt(M_MMAP_THRESHOLD, 2 << 20);
	turn_faults_into_failures();
	(void)setvbuf(stderr, NULL, _IOLBF, 0);
	enum exit_status status = run(argc, argv);
	if (fflush(stdout) != 0 || ferror(stdout)) {
		put_line(stderr,
			 "perfmill: standard output: cannot write: %s; check where it leads",
			 strerror(errno));
		return FAILED;
	}
	return (int)status;
}
