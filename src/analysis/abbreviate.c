// Shortens a name by what matters least in it: the insides of its brackets, deepest first.
#include "base/intern.h"
#include "perfmill.h"

#define ELLIPSIS "…"
#define DEEPEST_KEPT 3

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

// Returns the length, in bytes with an ellipsis counted as one; SIZE_MAX if a bracket stays open.
static size_t collapse(const char *name, size_t kept_depth, char *out)
{
	size_t depth = 0, length = 0;
	for (const char *at = name; *at;) {
		size_t plain = plain_length(name, at), size = plain ?: 1;
		bool opens = !plain && (*at == '<' || *at == '(');
		depth -= !plain && !opens && depth;
		if (depth <= kept_depth) {
			out = mempcpy(out, at, size);
			length += size;
		}
		if (opens && depth == kept_depth && at[1] != ')' && at[1] != '>') {
			out = stpcpy(out, ELLIPSIS);
			length++;
		}
		depth += opens;
		at += size;
	}
	*out = 0;
	return depth ? SIZE_MAX : length;
}

char *pm_abbreviate(const char *name, size_t length)
{
	char *out = pm_alloc_raw(2 * strlen(name) + sizeof ELLIPSIS, 1);
	size_t reached = strlen(name) <= length ? SIZE_MAX : length + 1;
	for (size_t depth = DEEPEST_KEPT + 1;
	     out && reached != SIZE_MAX && reached > length && depth--;)
		reached = collapse(name, depth, out);
	if (out && reached == SIZE_MAX) // it fits, or its brackets do not pair up
		memcpy(out, name, strlen(name) + 1);
	return out;
}
