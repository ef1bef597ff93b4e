#include "profile/names.h"

#include "base/text.h"

#define RUST_HASH_DIGITS 16

// Whether the group that opens here is followed, after any qualifiers, by "::".
static bool is_scope(const char *open)
{
	const char *at = open;
	for (size_t depth = 0; *at && (depth += (size_t)((*at == '(') - (*at == ')'))); at++)
		;
	return *at && pm_starts_with(at + 1 + strspn(at + 1, " &constvlaie"), "::");
}

size_t pm_length_without_arguments(const char *name)
{
	size_t depth = 0;
	const char *at = name;
	for (; *at; at++) {
		if (pm_starts_with(at, "operator")) {
			// The signs in operator<< and operator-> are not brackets.
			at += strlen("operator") - 1;
			at += strspn(at + 1, "<>-=");
		} else if (strchr("<{[", *at)) {
			depth++;
		} else if (strchr(">}])", *at)) {
			depth -= depth && !(*at == '>' && at[-1] == '-');
		} else if (*at == '(') {
			if (!depth && at > name && at[-1] != '.' && !is_scope(at))
				break;
			depth++;
		}
	}
	return (size_t)(at - name);
}

const char *pm_without_java_prefix(const char *name)
{
	return name + (*name == 'L' && name[strcspn(name, "/ :<")] == '/' && strstr(name, "::"));
}

// Takes an escape such as $LT$ or $u20$, or else one character, and returns what it stands for.
static char take_rust_character(struct pm_text *text)
{
	static const char *const escapes[] = { "@$SP$", "*$BP$", "&$RF$", "<$LT$",
					       ">$GT$", "($LP$", ")$RP$", ",$C$" };
	for (size_t i = 0; i < PM_COUNT(escapes); i++)
		if (pm_take_prefix(text, escapes[i] + 1))
			return *escapes[i];
	struct pm_text rest = *text;
	uint64_t code;
	if (pm_take_prefix(&rest, "$u") && pm_take_hex_digits(&rest, &code) && code >= ' ' &&
	    code <= '~' && pm_take_prefix(&rest, "$")) {
		*text = rest;
		return (char)code;
	}
	pm_skip(text, 1);
	return text->at[-1];
}

const char *pm_tidy_rust_name(struct pm_strings *strings, const char *name)
{
	struct pm_text text = { name, pm_string_length(name) };
	text.length -= PM_MIN(text.length, RUST_HASH_DIGITS);
	if (strspn(name + text.length, "0123456789abcdef") != RUST_HASH_DIGITS ||
	    !pm_take_suffix(&text, "::h") || !text.length)
		return name;
	PM_AUTO_FREE struct pm_buffer tidy = { 0 };
	// An underscore keeps the name from starting with an escape.
	pm_skip(&text, pm_starts_with_text(text, "_$"));
	while (text.length) {
		if (pm_take_prefix(&text, ".."))
			pm_append_text(&tidy, "::");
		else
			pm_append(&tidy, &(char){ take_rust_character(&text) }, 1);
	}
	return pm_intern_bytes(strings, tidy.at, tidy.count);
}
