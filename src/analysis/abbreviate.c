// Shortens a name by what matters least in it: the insides of its brackets, deepest first, then its
// arguments, then its scopes, outermost first.
#include "analysis/abbreviate.h"

#include "base/text.h"
#include "profile/names.h"

#define ELLIPSIS "…"
#define DEEPEST_KEPT 3
// From U+1000 on, most characters are wide.
#define FIRST_WIDE_BYTE 0xe1

size_t pm_columns_of(const char *character)
{
	unsigned char byte = (unsigned char)*character;
	return (byte & 0xc0) == 0x80					       ? 0
	       : byte < FIRST_WIDE_BYTE || pm_starts_with(character, ELLIPSIS) ? 1
									       : 2;
}

static size_t columns_between(const char *at, const char *end)
{
	size_t columns = 0;
	while (at < end)
		columns += pm_columns_of(at++);
	return columns;
}

static size_t columns_in(const char *text)
{
	return columns_between(text, text + strlen(text));
}

// The length of what comes next that is no bracket, though it may look like one.
static size_t plain_length(const char *name, const char *at)
{
	static const char *const plain[] = { "operator()", "operator<=>", "operator<<",
					     "operator>>", "operator->",  "operator<",
					     "operator>",  "->",	  "(anonymous namespace)" };
	for (size_t i = 0; i < PM_COUNT(plain); i++)
		if (*at == *plain[i] && pm_starts_with(at, plain[i]))
			return strlen(plain[i]);
	// Go's receiver and Rust's <T as Trait> say whose function it is.
	if ((*at == '(' && at > name && at[-1] == '.') || (*at == '<' && at == name))
		return 1;
	return !strchr("<>()", *at);
}

// Returns whether the brackets pair up.
static bool collapse(const char *name, size_t kept_depth, char *out)
{
	size_t depth = 0;
	for (const char *at = name; *at;) {
		size_t plain = plain_length(name, at), size = plain ?: 1;
		bool opens = !plain && (*at == '<' || *at == '(');
		depth -= !plain && !opens && depth;
		if (depth <= kept_depth)
			out = mempcpy(out, at, size);
		if (opens && depth == kept_depth && at[1] != ')' && at[1] != '>')
			out = stpcpy(out, ELLIPSIS);
		depth += opens;
		at += size;
	}
	*out = 0;
	return !depth;
}

static char *empty_brackets(const char *name, size_t columns)
{
	char *out = pm_alloc_raw(2 * strlen(name) + sizeof ELLIPSIS, 1);
	if (!out)
		return NULL;
	memcpy(out, name, strlen(name) + 1);
	for (size_t depth = DEEPEST_KEPT + 1; columns_in(out) > columns && depth--;)
		if (!collapse(name, depth, out))
			return memcpy(out, name, strlen(name) + 1);
	return out;
}

static void drop_arguments(char *name)
{
	struct pm_text kept = { name, pm_length_without_arguments(name) };
	char *end = name + kept.length;
	if (pm_take_suffix(&kept, "operator") && pm_starts_with(end, "()"))
		end += strlen("()");
	*end = 0;
}

char *pm_brief_name(const char *name)
{
	char *brief = empty_brackets(name, 0);
	if (brief)
		drop_arguments(brief);
	return brief;
}

const char *pm_past_scope(const char *name)
{
	const char *slash = name + strcspn(name, "/: (<[");
	if (*slash == '/' && slash[1])
		return slash + 1;
	for (int depth = 0; *name; name++) {
		depth += !!strchr("(<[{", *name) - !!strchr(")>]}", *name);
		// Template arguments and closures say nothing without the name before them.
		if (!depth && pm_starts_with(name, "::") && !strchr("<{", name[2]))
			return name + strlen("::");
	}
	return NULL;
}

// An ellipsis stands for them if there is room.
static void drop_scopes(char *name, size_t columns)
{
	const char *rest = name;
	size_t width = columns_in(name);
	for (const char *next; width + (rest != name) > columns && (next = pm_past_scope(rest));
	     rest = next)
		width -= columns_between(rest, next);
	const char *mark = rest != name && width < columns ? ELLIPSIS : "";
	memmove(name + strlen(mark), rest, strlen(rest) + 1);
	while (*mark)
		*name++ = *mark++;
}

char *pm_abbreviate(const char *name, size_t columns)
{
	char *out = empty_brackets(name, columns);
	if (out && columns && columns_in(out) > columns) {
		drop_arguments(out);
		drop_scopes(out, columns);
	}
	return out;
}
