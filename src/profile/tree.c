#include "profile/tree.h"

bool pm_tree_init(struct pm_tree *tree)
{
	*tree = (struct pm_tree){ 0 };
	return pm_table_get(&tree->nodes, (struct pm_edge){ PM_NO_ID, 0 });
}

void pm_tree_deinit(struct pm_tree *tree)
{
	pm_table_deinit(&tree->nodes);
	free(PM_TAKE(tree->path.at));
}

uint32_t pm_tree_path(struct pm_tree *tree, const uint32_t *labels, size_t depth)
{
	size_t known = PM_MIN(tree->path.count, depth), level = 0;
	while (level < known && tree->path.at[level].label == labels[depth - 1 - level])
		level++;
	uint32_t node = level ? tree->path.at[level - 1].node : 0;
	if (level == depth)
		return node;
	tree->path.count = level;
	if (!pm_reserve(&tree->path, depth - level))
		return 0;
	for (; level < depth; level++) {
		uint32_t label = labels[depth - 1 - level];
		node = pm_tree_child(tree, node, label);
		tree->path.at[level] = (struct pm_tree_step){ label, node };
	}
	tree->path.count = depth;
	return node;
}
