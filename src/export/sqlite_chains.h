// Each process's distinct call chains, numbered and written as samples first meet them.
//
// A stack may have remarks, which are no frames: that it is truncated, the thread's state, its
// waker.
#ifndef PM_EXPORT_SQLITE_CHAINS_H
#define PM_EXPORT_SQLITE_CHAINS_H

#include "export/sqlite.h"

// What is needed of a stack, in one place, as samples come to them in no order.
struct pm_plain_stack {
	uint32_t id;	   // the same for stacks that differ only in remarks; 0 without frames
	uint32_t location; // of its innermost frame
	uint32_t callers;  // a stack with the other frames
	uint32_t image;	   // of that location
	uint64_t offset;
};

struct pm_chain {
	struct pm_chain_key {
		int32_t pid;
		uint32_t stack;	    // a plain stack's id
		uint32_t addresses; // the id of a blob
	} key;
};

struct pm_chain_frame {
	uint64_t ip, location;
};

// Set writer and zero the rest.
struct pm_chains {
	struct pm_sqlite_writer *writer;
	struct pm_plain_stack *stacks; // by stack
	uint8_t *states;	       // by stack, of a wall-clock profile
	PM_TABLE(struct pm_chain) known;
	struct pm_address_runs runs;
	PM_VECTOR(struct pm_chain_frame) frames; // of one chain, innermost first
	struct pm_strings kept_frames;		 // when some are hidden, these tell chains apart
	uint64_t frame_count;
};

bool pm_chains_init(struct pm_chains *chains);
void pm_chains_deinit(struct pm_chains *chains);
// Returns the id of the row's chain, and writes that if it is new. 0 if it has no frames.
uint32_t pm_chains_put(struct pm_chains *chains, const struct pm_row *row);
// Each step towards a row's chain misses the cache. Call this for each, from 0 on, some rows ahead.
#define PM_CHAIN_STEPS 3
void pm_chains_prefetch(const struct pm_chains *chains, const struct pm_row *row, unsigned step);
// "running" and so on, or "-". Only for a wall-clock profile.
const char *pm_chains_state(const struct pm_chains *chains, uint32_t stack);

#endif
