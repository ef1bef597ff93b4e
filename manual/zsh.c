// The completion for zsh.
#include "manual.h"

// For a place inside single quotes, where _arguments gives brackets and colons a meaning.
static void print_escaped(const char *text)
{
	print_replacing(text, (const char *[]){ "''\\''", "[\\[", "]\\]", ":\\:", NULL });
}

static void print_option(const struct command *command, const struct option_spec *spec)
{
	fputs(spec->kind >= LIST ? " \\\n\t\t'*'" : " \\\n\t\t", stdout);
	if (spec->letter && spec->kind < LIST)
		printf("'(-%c --%s)'", spec->letter, spec->name);
	if (spec->letter)
		printf("{-%c%s,", spec->letter, spec->value ? "+" : "");
	printf("--%s%s%s'[", spec->name, spec->value ? "=" : "", spec->letter ? "}" : "");
	print_escaped(spec->help);
	putchar(']');
	enum offer offer = offer_for(spec);
	if (offer != NO_VALUE) {
		putchar(':');
		print_escaped(spec->value);
		putchar(':');
	}
	if (offer == WORDS) {
		putchar('(');
		print_words(command, spec);
		putchar(')');
	} else if (offer == FILES || offer == DIRECTORIES) {
		fputs(offer == FILES ? "_files" : "_files -/", stdout);
	}
	putchar('\'');
}

static void print_command(const struct command *command)
{
	printf("%s)\n", command->name);
	if (command->passes_value_on)
		puts("\tlocal dashes=${words[(i)--]}\n"
		     "\tif ((dashes < CURRENT)); then\n"
		     "\t\tshift $dashes words\n"
		     "\t\t((CURRENT -= dashes))\n"
		     "\t\t_normal\n"
		     "\t\treturn\n"
		     "\tfi");
	fputs("\t_arguments -s -S", stdout);
	EACH_SPEC(spec, command)
		print_option(command, spec);
	puts(" \\\n\t\t'*:input:_files'\n\t;;");
}

void print_zsh(void)
{
	puts("#compdef perfmill\n\nif ((CURRENT == 2)); then\n\tlocal -a subcommands=(");
	EACH_COMMAND(command) {
		printf("\t\t'%s:", (*command)->name);
		print_escaped((*command)->purpose);
		puts("'");
	}
	puts("\t)\n"
	     "\t_arguments '--help[list the commands]' '--version[print the version]' \\\n"
	     "\t\t':command:{_describe command subcommands}'\n"
	     "\treturn\n"
	     "fi\n\n"
	     "shift words\n"
	     "((CURRENT--))\n"
	     "case $words[1] in");
	EACH_COMMAND(command)
		print_command(*command);
	puts("esac");
}
