// The completion for fish.
#include "manual.h"

static void print_description(const char *text)
{
	fputs(" -d '", stdout);
	print_replacing(text, (const char *[]){ "'\\'", "\\\\\\", NULL });
	puts("'");
}

static void print_option(const struct command *command, const struct option_spec *spec)
{
	static const char *const offers[] = {
		[NO_VALUE] = "",      [NOTHING] = " -x",
		[FILES] = " -r -F",   [DIRECTORIES] = " -x -a '(__fish_complete_directories)'",
		[WORDS] = " -x -a '",
	};
	printf("complete -c perfmill -n '__perfmill_in %s' -l %s", command->name, spec->name);
	if (spec->letter)
		printf(" -s %c", spec->letter);
	fputs(offers[offer_for(spec)], stdout);
	if (offer_for(spec) == WORDS) {
		print_words(command, spec);
		putchar('\'');
	}
	print_description(spec->help);
}

void print_fish(void)
{
	puts("function __perfmill_in\n"
	     "\tset -l words (commandline -opc)\n"
	     "\ttest \"$words[2]\" = \"$argv[1]\"; and not contains -- -- $words\n"
	     "end\n\n"
	     "function __perfmill_after_dashes\n"
	     "\tset -l words (commandline -opc)\n"
	     "\ttest \"$words[2]\" = $argv[1]; and contains -i -- -- $words\n"
	     "end\n\n"
	     "complete -c perfmill -n __perfmill_in -l help -d 'list the commands'\n"
	     "complete -c perfmill -n __perfmill_in -l version -d 'print the version'");
	EACH_COMMAND(command) {
		const char *name = (*command)->name;
		printf("\ncomplete -c perfmill -n __perfmill_in -f -a %s", name);
		print_description((*command)->purpose);
		EACH_SPEC(spec, *command)
			print_option(*command, spec);
		if ((*command)->passes_value_on)
			printf("complete -c perfmill -n '__perfmill_after_dashes %s >/dev/null' -x "
			       "-a '(__fish_complete_subcommand "
			       "--fcs-skip=(__perfmill_after_dashes %s))'\n",
			       name, name);
	}
}
