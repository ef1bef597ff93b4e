// The completion for bash, which needs the package bash-completion.
#include "manual.h"

static void print_value(const struct command *command, const struct option_spec *spec)
{
	printf("\t\t--%s", spec->name);
	if (spec->letter)
		printf(" | -%c", spec->letter);
	fputs(") ", stdout);
	enum offer offer = offer_for(spec);
	if (offer == WORDS) {
		fputs("_perfmill_offer '", stdout);
		print_words(command, spec);
		fputs("'; ", stdout);
	} else if (offer != NOTHING) {
		fputs(offer == FILES ? "_filedir; " : "_filedir -d; ", stdout);
	}
	puts("return ;;");
}

static void print_command(const struct command *command)
{
	printf("\t%s)\n", command->name);
	if (command->passes_value_on)
		puts("\t\tlocal i\n"
		     "\t\tfor ((i = 2; i < COMP_CWORD; i++)); do\n"
		     "\t\t\t[[ ${COMP_WORDS[i]} == -- ]] && { _command_offset $((i + 1)); return; }\n"
		     "\t\tdone");
	puts("\t\tcase $prev in");
	EACH_SPEC(spec, command)
		if (spec->value)
			print_value(command, spec);
	fputs("\t\tesac\n\t\toptions='", stdout);
	EACH_SPEC(spec, command)
		printf(" --%s", spec->name);
	puts("'\n\t\t;;");
}

void print_bash(void)
{
	fputs("_perfmill_offer() {\n"
	      "\tmapfile -t COMPREPLY < <(compgen -W \"$1\" -- \"$cur\")\n"
	      "}\n\n"
	      "_perfmill() {\n"
	      "\tlocal cur prev words cword split options\n"
	      "\t_init_completion -s || return\n"
	      "\tif ((cword == 1)); then\n"
	      "\t\t_perfmill_offer '--help --version",
	      stdout);
	EACH_COMMAND(command)
		printf(" %s", (*command)->name);
	puts("'\n\t\treturn\n\tfi\n\tcase ${words[1]} in");
	EACH_COMMAND(command)
		print_command(*command);
	puts("\tesac\n"
	     "\tif [[ $cur == -* ]]; then _perfmill_offer \"$options\"; else _filedir; fi\n"
	     "}\n\n"
	     "complete -F _perfmill perfmill");
}
