// Writes man pages and shell completions from the commands' tables, while perfmill is built.
//
// Every writer prints to standard output, as the commands' own help does.
#ifndef PM_MANUAL_MANUAL_H
#define PM_MANUAL_MANUAL_H

#include "cli/commands.h"
#include "cli/options.h"

void print_main_page(void);
void print_command_page(const struct command *command);
void print_bash(void);
void print_zsh(void);
void print_fish(void);

// What a shell can offer for an option's value.
enum offer {
	NO_VALUE,
	NOTHING,
	FILES,
	DIRECTORIES,
	WORDS,
};

enum offer offer_for(const struct option_spec *spec);
// For WORDS, with spaces between them.
void print_words(const struct command *command, const struct option_spec *spec);
// Prints text with replacements: "'X" among them turns each ' into X. The last is NULL.
void print_replacing(const char *text, const char *const *replacements);

#endif
