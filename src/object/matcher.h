// Gives names to sorted addresses.
//
// Symbols far outnumber the sampled addresses, so they are neither stored nor sorted: each is
// offered once, and looks for the addresses that it holds.
#ifndef PM_OBJECT_MATCHER_H
#define PM_OBJECT_MATCHER_H

#include "base/cursor.h"

struct pm_candidate {
	struct pm_text name;
	uint64_t rank; // the greatest wins, and the first among equals; 0 is no candidate
	uint64_t start, limit;
};

struct pm_matcher {
	const uint64_t *addresses;
	size_t count;
	struct pm_candidate *holders; // by address
	struct pm_candidate *marks;   // by the first address at or after each
};

// Borrows addresses. Deinitialize it even after a failure.
bool pm_matcher_init(struct pm_matcher *matcher, const uint64_t *addresses, size_t count);
void pm_matcher_deinit(struct pm_matcher *matcher);

// How many addresses lie below start: where to offer a symbol that starts there.
size_t pm_matcher_position(const struct pm_matcher *matcher, uint64_t start);
// A symbol that holds everything from its start to its limit.
void pm_matcher_offer(struct pm_matcher *matcher, size_t position, struct pm_candidate symbol);
// A symbol of unknown size. It holds what no other holds, up to the next mark or its limit.
void pm_matcher_mark(struct pm_matcher *matcher, size_t position, struct pm_candidate symbol);
// Settles the marks. Then holders has each address's symbol, with a rank of 0 for none.
void pm_matcher_finish(struct pm_matcher *matcher);

// Among names for one address, the greatest is the one that a programmer would have written.
uint32_t pm_alias_rank(struct pm_text name, bool exported);

#endif
