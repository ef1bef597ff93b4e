// Man pages: one for perfmill, and one for each command.
#include "manual.h"

#include <ctype.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

// Left alone, roff would set these as typographic marks, which a shell does not take.
static void print_escaped(const char *text)
{
	print_replacing(text, (const char *[]){ "\\\\e", "-\\-", "'\\(aq", "`\\(ga", "^\\(ha",
						"~\\(ti", NULL });
}

static void print_line(const char *text)
{
	if (*text == '.')
		fputs("\\&", stdout);
	print_escaped(text);
	putchar('\n');
}

static void print_capitals(const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		putchar(toupper((unsigned char)text[i]));
}

static void print_heading(const char *text, size_t length)
{
	fputs(".SH ", stdout);
	print_capitals(text, length);
	putchar('\n');
}

// In help, a paragraph that is indented is a table, and a line that ends with a colon a heading.
static void print_help_text(const char *text)
{
	bool in_table = false, in_paragraph = false;
	for (size_t length; *text; text += length + (text[length] == '\n')) {
		length = strcspn(text, "\n");
		char line[256];
		snprintf(line, sizeof line, "%.*s", (int)length, text);
		bool is_table = *line == ' ';
		if (is_table != in_table)
			puts(is_table ? ".nf" : ".fi");
		in_table = is_table;
		if (!length) {
			in_paragraph = false;
		} else if (is_table) {
			print_line(line + strlen("  "));
		} else if (!in_paragraph && text[length - 1] == ':') {
			print_heading(text, length - 1);
		} else {
			if (!in_paragraph)
				puts(".PP");
			in_paragraph = true;
			print_line(line);
		}
	}
	if (in_table)
		puts(".fi");
}

static void print_more_help(const struct command *command)
{
	char *text;
	size_t size;
	FILE *page = stdout;
	stdout = open_memstream(&text, &size);
	if (!stdout)
		err(FAILED, "cannot hold the help");
	command->print_more_help();
	if (fclose(stdout) != 0)
		err(FAILED, "cannot hold the help");
	stdout = page;
	print_help_text(text);
	free(text);
}

// name is empty for perfmill itself.
static void print_start(const char *name, const char *purpose, const char *arguments)
{
	const char *dash = *name ? "-" : "";
	printf(".TH PERFMILL%s", dash);
	print_capitals(name, strlen(name));
	// No date, so that builds are reproducible.
	printf(" 1 \"\" \"perfmill %s\" \"perfmill manual\"\n.nh\n.ad l\n", pm_version());
	printf(".SH NAME\nperfmill%s%s \\- ", dash, name);
	print_line(purpose);
	printf(".SH SYNOPSIS\n.B perfmill%s%s\n", *name ? " " : "", name);
	print_line(arguments);
	puts(".SH DESCRIPTION");
}

static void print_option(const struct option_spec *spec)
{
	puts(".TP");
	if (spec->letter)
		printf("\\fB\\-%c\\fR, ", spec->letter);
	fputs("\\fB\\-\\-", stdout);
	print_escaped(spec->name);
	fputs(spec->value ? " \\fI" : "", stdout);
	print_escaped(spec->value ?: "");
	puts("\\fR");
	print_line(strcmp(spec->name, "help") == 0 ? "print the options and examples" : spec->help);
}

void print_command_page(const struct command *command)
{
	print_start(command->name, command->purpose, command->arguments);
	fputs("To ", stdout);
	print_escaped(command->purpose);
	puts(".");
	if (!command->has_no_default_input)
		print_line(DEFAULT_INPUT);
	if (command->print_more_help)
		print_more_help(command);
	EACH_SPEC(spec, command) {
		if (spec == (*group)->specs && (*group)->heading)
			print_heading((*group)->heading, strlen((*group)->heading));
		print_option(spec);
	}
	puts(".SH EXAMPLES");
	print_help_text(command->examples);
	puts(".SH SEE ALSO\n.BR perfmill (1)");
}

static void print_items(const char *heading, const char *const (*items)[2])
{
	printf(".SH %s\n", heading);
	for (; (*items)[0]; items++) {
		printf(".TP\n.B %s\n", (*items)[0]);
		print_line((*items)[1]);
	}
}

static const char *const statuses[][2] = {
	{ "0", "Done." },
	{ "1", "Failed. One line gives the file, the cause and the remedy." },
	{ "2", "Wrong usage." },
	{ "3", "diff found a regression." },
	{ 0 },
};

static const char *const variables[][2] = {
	{ "DEBUGINFOD_URLS", "Servers to ask for binaries and debug information. Without it, "
			     "perfmill reaches no network." },
	{ "PERF_BUILDID_DIR", "perf's build-id cache, if not ~/.debug." },
	{ "TMPDIR", "Where scratch files go." },
	{ "NO_COLOR", "Unless empty, turns colours off." },
	{ 0 },
};

void print_main_page(void)
{
	print_start("", SUMMARY, ARGUMENTS);
	print_line("perfmill " SUMMARY
		   ". It unwinds stacks, names their frames, and ends by saying "
		   "how far they can be trusted. It also reads pprof profiles, perf script text "
		   "and folded stacks, and tells each by its content.");
	puts(".PP");
	print_line(DEFAULT_INPUT);
	print_line(
		"perfmill --help lists the commands, and perfmill --version prints the version.");
	puts(".SH COMMANDS");
	EACH_COMMAND(command) {
		printf(".TP\n.BR perfmill\\-%s (1)\n", (*command)->name);
		print_line((*command)->purpose);
	}
	print_items("ENVIRONMENT", variables);
	print_items("EXIT STATUS", statuses);
	puts(".SH EXAMPLES");
	print_help_text(EXAMPLES);
	puts(".SH SEE ALSO\n.BR perf\\-record (1)\n.PP\n"
	     "The full manual is installed in share/doc/perfmill.");
}
