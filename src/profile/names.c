#include "profile/names.h"

#include "base/intern.h"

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
