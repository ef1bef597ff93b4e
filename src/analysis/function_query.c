#include "analysis/function_query.h"

#include "base/text.h"
#include "object/demangle.h"
#include "profile/names.h"
#include "profile/stable_name.h"

#include <ctype.h>

#define LONGEST_MISSPELT 64
// A longer name is suggested without its arguments.
#define LONGEST_SUGGESTION 48

static bool is_in_identifier(char character)
{
	return isalnum((unsigned char)character) || character == '_' || character & 0x80;
}

const char *pm_function_name(struct pm_strings *strings, const char *name)
{
	// Objects that lack names stay apart.
	name = pm_intern(strings, name);
	return *name == '[' ? name : pm_stable_name(strings, name);
}

// The first parentheses of operator() are its name.
static size_t bare_length(const char *name)
{
	struct pm_text bare = { name, pm_length_without_arguments(name) };
	size_t length = bare.length;
	return length +
	       (pm_starts_with(name + length, "()") && pm_take_suffix(&bare, "operator") ? 2 : 0);
}

// Whether a list of template arguments opens here, in C++'s, Rust's or Go's way. Rust's
// "<T as Trait>::f" is part of the name.
static bool opens_template(const char *name, const char *at)
{
	struct pm_text before = { name, (size_t)(at - name) };
	pm_take_suffix(&before, "::");
	return (*at == '<' || *at == '[') && before.length &&
	       is_in_identifier(name[before.length - 1]) && !pm_take_suffix(&before, "operator") &&
	       !pm_starts_with(at, "<impl ");
}

static const char *past_brackets(const char *at, const char *end)
{
	size_t depth = 0;
	do
		depth += (size_t)(!!strchr("<[", *at) -
				  (*at == ']' || (*at == '>' && at[-1] != '-')));
	while (++at < end && depth);
	return at;
}

// The parts of a name that count, as a string in text. Empty if memory ran out.
static const char *reduce(const char *name, bool arguments, bool templates, struct pm_buffer *text)
{
	const char *bare_end = name + bare_length(name);
	const char *end = arguments ? name + strlen(name) : bare_end;
	text->count = 0;
	if (!pm_reserve(text, (size_t)(end - name) + 1) || !text->at)
		return "";
	for (const char *at = name; at < end;) {
		if (pm_starts_with(at, "[abi:") ||
		    (!templates && at < bare_end && opens_template(name, at))) {
			// Rust writes f::<T>.
			while (text->count && text->at[text->count - 1] == ':')
				text->count--;
			at = past_brackets(at, end);
		} else if (*at++ != ' ') {
			text->at[text->count++] = (uint8_t)at[-1];
		}
	}
	text->at[text->count] = 0;
	return (const char *)text->at;
}

// The last identifier in the first end characters of a name.
static struct pm_text last_identifier(const char *name, size_t end)
{
	while (end && !is_in_identifier(name[end - 1]))
		end--;
	size_t start = end;
	while (start && is_in_identifier(name[start - 1]))
		start--;
	return (struct pm_text){ name + start, PM_MIN(end - start, LONGEST_MISSPELT) };
}

void pm_function_query_init(struct pm_function_query *query, struct pm_strings *strings,
			    const char *text)
{
	PM_CLEANUP(pm_demangler_deinit) struct pm_demangler demangler = { .strings = strings };
	*query = (struct pm_function_query){
		.strings = strings, .given = pm_demangle(&demangler, pm_intern(strings, text))
	};
	const char *name = query->stable = pm_function_name(strings, query->given);
	size_t bare = bare_length(name);
	query->identifier = last_identifier(name, bare);
	query->has_arguments = name[bare];
	for (size_t i = 0; i < bare; i++)
		query->has_templates |=
			opens_template(name, name + i) && !pm_starts_with(name + i, "[abi:");
	reduce(name, query->has_arguments, true, &query->wanted);
}

void pm_function_query_deinit(struct pm_function_query *query)
{
	free(query->wanted.at);
	free(query->tried.at);
}

static bool has_word(const char *name, const char *word)
{
	for (const char *at = name; (at = strstr(at, word)); at++)
		if ((at == name || !is_in_identifier(at[-1])) && at[strlen(word)] &&
		    strchr(" :@", at[strlen(word)]) && !pm_starts_with(at + strlen(word), "::"))
			return true;
	return false;
}

enum pm_fit pm_function_fit(struct pm_function_query *query, const struct pm_line *line)
{
	if (strcmp(line->symbol, query->given) != 0 && strcmp(line->function, query->given) != 0 &&
	    !memmem(line->function, strlen(line->function), query->identifier.at,
		    query->identifier.length))
		return PM_FIT_NONE;

	if (query->given != query->stable && strcmp(line->function, query->given) == 0)
		return PM_FIT_CLONE;
	const char *stable = pm_function_name(query->strings, line->function);
	if (!query->wanted.count)
		return stable == query->stable ? PM_FIT_WHOLE : PM_FIT_NONE;
	const char *wanted = (const char *)query->wanted.at;
	const char *tried =
		reduce(stable, query->has_arguments, query->has_templates, &query->tried);
	struct pm_text rest = { tried, strlen(tried) };
	if (query->has_arguments && pm_ends_with(wanted, ")"))
		pm_take_suffix(&rest, "const");
	if (stable == query->stable || pm_text_is(rest, wanted) ||
	    strcmp(line->symbol, query->given) == 0)
		return PM_FIT_WHOLE;
	if (pm_take_suffix(&rest, wanted) && strchr(":./", rest.at[rest.length - 1]))
		return PM_FIT_END;
	bool is_cxx = stable[bare_length(stable)] || strchr(stable, '<');
	return !is_cxx && has_word(stable, query->stable) ? PM_FIT_WORD : PM_FIT_NONE;
}

static size_t edit_distance(struct pm_text a, struct pm_text b)
{
	size_t row[LONGEST_MISSPELT + 1];
	for (size_t j = 0; j <= b.length; j++)
		row[j] = j;
	for (size_t i = 1; i <= a.length; i++) {
		size_t diagonal = row[0]++;
		for (size_t j = 1; j <= b.length; j++) {
			size_t replaced = diagonal + (tolower((unsigned char)a.at[i - 1]) !=
						      tolower((unsigned char)b.at[j - 1]));
			diagonal = row[j];
			row[j] = PM_MIN(replaced, PM_MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[b.length];
}

void pm_function_suggest(struct pm_function_query *query, const char *name)
{
	PM_AUTO_FREE struct pm_buffer bare = { 0 };
	const char *reduced = reduce(query->stable, false, false, &bare);
	struct pm_text wanted = last_identifier(reduced, bare.count);
	const char *tried = reduce(name, false, false, &query->tried);
	size_t distance = edit_distance(wanted, last_identifier(tried, strlen(tried))),
	       allowed = (wanted.length + 2) / 3;
	if (distance > allowed && !(bare.count && strcasestr(tried, reduced)))
		return;
	if (strlen(name) > LONGEST_SUGGESTION)
		name = pm_intern(query->strings, tried);
	struct pm_suggestion moving = { name, PM_MIN(distance, allowed + 1) };
	size_t place = 0;
	for (; place < PM_SUGGESTIONS && query->suggestions[place].name &&
	       query->suggestions[place].distance <= moving.distance;
	     place++)
		if (query->suggestions[place].name == name)
			return;
	for (; place < PM_SUGGESTIONS; place++) {
		struct pm_suggestion displaced = query->suggestions[place];
		query->suggestions[place] = moving;
		moving = displaced;
	}
}
