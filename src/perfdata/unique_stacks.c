#include "perfdata/unique_stacks.h"

// A node packs an address, the index of its caller, and whether the address's top bits are set.
#define ADDRESS_BITS 40
#define INDEX_BITS 23
#define ADDRESS_MASK (((uint64_t)1 << ADDRESS_BITS) - 1)
#define INDEX_MASK ((1U << INDEX_BITS) - 1)
#define NODE_SIZE (sizeof(uint32_t) + sizeof(uint64_t))

bool pm_unique_stacks_add(struct pm_unique_stacks *stacks, struct pm_cursor feature)
{
	for (uint32_t left = pm_take_u32(&feature); left && !feature.overrun; left--) {
		int32_t pid = (int32_t)pm_take_u32(&feature);
		pm_take_u32(&feature); // the size of the recorder's hash table
		struct pm_cursor nodes =
			pm_take_part(&feature, (uint64_t)pm_take_u32(&feature) * NODE_SIZE);
		while (pm_left(&nodes)) {
			struct pm_stack_node_key key = { pid, pm_take_u32(&nodes) };
			struct pm_stack_node *node = pm_table_get(&stacks->nodes, key);
			if (!node)
				return false;
			node->packed = pm_take_u64(&nodes);
		}
	}
	return !feature.overrun;
}

struct pm_stack_walk pm_stack_walk_start(const struct pm_unique_stacks *stacks, int32_t pid,
					 uint64_t stack_id)
{
	// A damaged table may have a cycle.
	size_t limit = PM_MIN(stacks->nodes.count + 1, PM_MAX_RECORD_SIZE / sizeof(uint64_t));
	return (struct pm_stack_walk){ .next = { pid, stack_id & INDEX_MASK },
				       .left = PM_MIN(stack_id >> INDEX_BITS, limit) };
}

bool pm_stack_walk_next(const struct pm_unique_stacks *stacks, struct pm_stack_walk *walk,
			uint64_t *entry)
{
	if (!walk->left || !walk->next.index)
		return false;
	const struct pm_stack_node *node = pm_table_find(&stacks->nodes, walk->next);
	walk->broken = !node;
	if (!node)
		return false;
	walk->left--;
	walk->next.index = node->packed >> ADDRESS_BITS & INDEX_MASK;
	*entry = (node->packed & ADDRESS_MASK) | (node->packed >> 63 ? ~ADDRESS_MASK : 0);
	return true;
}
