// How well the name that a user gives fits a function's.
#ifndef PM_ANALYSIS_FUNCTION_QUERY_H
#define PM_ANALYSIS_FUNCTION_QUERY_H

#include "profile/profile.h"

// From worst to best. Blanks and ABI tags never count, nor arguments where the query has none.
enum pm_fit {
	PM_FIT_NONE,
	PM_FIT_WORD,  // a word of a name that has several, as generated code's do
	PM_FIT_END,   // but for leading scopes
	PM_FIT_WHOLE, // or but for template arguments
	PM_FIT_CLONE, // the query names one clone or part, and this is it
};

struct pm_suggestion {
	const char *name;
	size_t distance;
};

#define PM_SUGGESTIONS 4

// Deinitialize it even after a failure.
struct pm_function_query {
	struct pm_strings *strings;
	const char *given, *stable;
	struct pm_text identifier; // that every fitting name has, which rules most out at once
	bool has_arguments, has_templates;
	struct pm_buffer wanted, tried;
	struct pm_suggestion suggestions[PM_SUGGESTIONS]; // closest first; unused ones have no name
};

// The name that a function shares with its clones and parts, interned.
const char *pm_function_name(struct pm_strings *strings, const char *name);

void pm_function_query_init(struct pm_function_query *query, struct pm_strings *strings,
			    const char *text);
void pm_function_query_deinit(struct pm_function_query *query);
enum pm_fit pm_function_fit(struct pm_function_query *query, const struct pm_line *line);
// Keeps the name among the suggestions if it is close. Of equally close ones, the first stay.
void pm_function_suggest(struct pm_function_query *query, const char *name);

#endif
