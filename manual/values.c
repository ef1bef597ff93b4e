// What an option's value may be, told from the name that its table gives it.
#include "manual.h"

#include <string.h>

static bool is(const struct option_spec *spec, const char *value)
{
	return strcmp(spec->value, value) == 0;
}

enum offer offer_for(const struct option_spec *spec)
{
	if (!spec->value)
		return NO_VALUE;
	if (strchr(spec->value, '|') || is(spec, "FORMAT"))
		return WORDS;
	if (is(spec, "DIR"))
		return DIRECTORIES;
	if (spec->kind == INPUTS || is(spec, "FILE") || is(spec, "ELF") || is(spec, "OUT"))
		return FILES;
	return NOTHING;
}

void print_words(const struct command *command, const struct option_spec *spec)
{
	if (!is(spec, "FORMAT")) {
		print_replacing(spec->value, (const char *[]){ "| ", NULL });
		return;
	}
	const struct pm_format *(*format)(size_t) =
		command == &fdo_command ? pm_fdo_format : pm_format;
	for (size_t i = 0; format(i); i++)
		printf("%s%s", i ? " " : "", format(i)->name);
}
