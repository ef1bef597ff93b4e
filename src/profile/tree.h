// A prefix tree of 32-bit labels: how stacks are interned. One thread uses it at a time.
#ifndef PM_PROFILE_TREE_H
#define PM_PROFILE_TREE_H

#include "base/table.h"

struct pm_edge {
	uint32_t parent, label;
};

struct pm_tree_node {
	struct pm_edge key;
};

struct pm_tree_step {
	uint32_t label, node;
};

// Node 0 is the root, and every other node comes after its parent.
struct pm_tree {
	PM_TABLE(struct pm_tree_node) nodes;
	// The last path, root first. Samples in a row share most of their callers.
	PM_VECTOR(struct pm_tree_step) path;
};

bool pm_tree_init(struct pm_tree *tree);
void pm_tree_deinit(struct pm_tree *tree);

// Most nodes come right after their parent. Those are found there, and stay out of the index.
PM_INLINE uint32_t pm_tree_child(struct pm_tree *tree, uint32_t parent, uint32_t label)
{
	struct pm_edge edge = { parent, label };
	if (parent + 1 == tree->nodes.count)
		return pm_push(&tree->nodes, (struct pm_tree_node){ edge }) ? parent + 1 : 0;
	if (memcmp(&tree->nodes.at[parent + 1].key, &edge, sizeof edge) == 0)
		return parent + 1;
	return pm_table_id(&tree->nodes, edge);
}

// The node that depth labels lead to. They are given leaf first.
uint32_t pm_tree_path(struct pm_tree *tree, const uint32_t *labels, size_t depth);

#endif
