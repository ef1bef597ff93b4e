// HiPerf's table of unique stacks: for each process, call chains as lists that share their callers.
// A sample then has only a stack id, which gives the first node and the length.
#ifndef PM_PERFDATA_UNIQUE_STACKS_H
#define PM_PERFDATA_UNIQUE_STACKS_H

#include "base/intern.h"
#include "perfdata/sample.h"

struct pm_stack_node_key {
	int32_t pid;
	uint32_t index;
};

struct pm_stack_node {
	struct pm_stack_node_key key;
	uint64_t packed;
};

// All zeros is empty.
struct pm_unique_stacks {
	PM_TABLE(struct pm_stack_node) nodes;
};

// A place in a chain. All zeros is at the end.
struct pm_stack_walk {
	struct pm_stack_node_key next;
	size_t left;
	bool broken; // it ended at a node that the table lacks
};

// One process's part of the feature, which is a 32-bit count and then these.
struct pm_stack_table {
	int32_t pid;
	uint32_t room; // the size of the recorder's hash table
	struct pm_cursor nodes;
};

struct pm_stack_table pm_take_stack_table(struct pm_cursor *feature);
bool pm_take_stack_node(struct pm_stack_table *table, struct pm_stack_node *node);
// Returns false if the feature is damaged.
bool pm_unique_stacks_add(struct pm_unique_stacks *stacks, struct pm_cursor feature);
// The walk is empty if the sample has no stack id, and no longer than its own chain could be.
struct pm_stack_walk pm_stack_walk_start(const struct pm_unique_stacks *stacks,
					 const struct pm_record *record,
					 const struct pm_sample_record *fields);
// Takes the next address or marker.
bool pm_stack_walk_next(const struct pm_unique_stacks *stacks, struct pm_stack_walk *walk,
			uint64_t *entry);

#endif
