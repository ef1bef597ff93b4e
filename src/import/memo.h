// What one worker has made of each distinct stretch of text, so that it parses each once.
//
// A frame mostly has the same neighbour as the last time. One comparison with that neighbour's
// text then replaces both finding the end of the next frame and hashing it.
#ifndef PM_IMPORT_MEMO_H
#define PM_IMPORT_MEMO_H

#include "base/intern.h"
#include "base/text.h"

struct pm_memo_entry {
	uint32_t length, value;
	struct pm_memo_entry *next; // a guess at what follows, or NULL
	char text[];
};

// All zeros is an empty memo.
struct pm_memo {
	PM_TABLE(struct pm_memo_entry *) entries;
	struct pm_arena arena;
};

// The entry for text, which never moves. If it is new, the caller sets its value. NULL if
// memory ran out.
struct pm_memo_entry *pm_memo_get(struct pm_memo *memo, struct pm_text text, bool *is_new);
void pm_memo_deinit(struct pm_memo *memo);

// The guess at what follows entry, if text starts with it and goes on.
PM_INLINE struct pm_memo_entry *pm_memo_guess(const struct pm_memo_entry *entry,
					      struct pm_text text)
{
	struct pm_memo_entry *next = entry->next;
	return next && next->length < text.length && memcmp(next->text, text.at, next->length) == 0
		       ? next
		       : NULL;
}

#endif
