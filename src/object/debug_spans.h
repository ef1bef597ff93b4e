// The line and the inlined calls at every byte of whole functions.
#ifndef PM_OBJECT_DEBUG_SPANS_H
#define PM_OBJECT_DEBUG_SPANS_H

#include "object/queries.h"

struct pm_source_place {
	uint32_t line, discriminator;
};

// As struct pm_scope.
struct pm_span_scope {
	const char *symbol; // interned
	uint32_t parent, function_line;
	struct pm_source_place call;
};

// Consecutive bytes that are described alike.
struct pm_span {
	uint32_t size, scope;
	struct pm_source_place place;
};

struct pm_spanned_code {
	uint64_t start;
	uint32_t size;
	// The answer. If there are spans, they cover all the code.
	const struct pm_span *spans;
	size_t span_count;
	const struct pm_span_scope *scopes; // shared with its neighbours; scope 0 is none
	size_t scope_count;
	const char *producer; // interned
};

// code is in order of address and does not overlap. The answers are allocated from arena. Of
// queries, only the symbolizer and image matter. Fails as pm_debug_info_answer() does.
bool pm_debug_spans_find(const struct pm_queries *queries, const struct pm_elf *elf,
			 struct pm_spanned_code *code, size_t count, struct pm_arena *arena);

#endif
