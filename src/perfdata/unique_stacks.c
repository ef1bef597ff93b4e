#include "perfdata/unique_stacks.h"

// A node packs an address, the index of its caller, and whether the address's top bits are set.
#define ADDRESS_BITS 40
#define INDEX_BITS 23
#define ADDRESS_MASK (((uint64_t)1 << ADDRESS_BITS) - 1)
#define INDEX_MASK ((1U << INDEX_BITS) - 1)
#define NODE_SIZE (sizeof(uint32_t) + sizeof(uint64_t))

struct pm_stack_table pm_take_stack_table(struct pm_cursor *feature)
{
	struct pm_stack_table table = { .pid = (int32_t)pm_take_u32(feature) };
	table.room = pm_take_u32(feature);
	table.nodes = pm_take_part(feature, (uint64_t)pm_take_u32(feature) * NODE_SIZE);
	return table;
}

bool pm_take_stack_node(struct pm_stack_table *table, struct pm_stack_node *node)
{
	node->key = (struct pm_stack_node_key){ table->pid, pm_take_u32(&table->nodes) };
	node->packed = pm_take_u64(&table->nodes);
	return !table->nodes.overrun;
}

bool pm_unique_stacks_add(struct pm_unique_stacks *stacks, struct pm_cursor feature)
{
	for (uint32_t left = pm_take_u32(&feature); left && !feature.overrun; left--) {
		struct pm_stack_table table = pm_take_stack_table(&feature);
		for (struct pm_stack_node node; pm_take_stack_node(&table, &node);) {
			struct pm_stack_node *stored = pm_table_get(&stacks->nodes, node.key);
			if (!stored)
				return false;
			*stored = node;
		}
	}
	return !feature.overrun;
}

static bool fits_without(struct pm_record record, const struct pm_attr *attr, size_t last_bytes)
{
	struct pm_sample_record unused;
	record.body = pm_take_part(&record.body, pm_left(&record.body) - last_bytes);
	return pm_sample_decode(attr, &record, &unused);
}

// Nothing announces a stack id but that exactly its size is left over.
struct pm_stack_walk pm_stack_walk_start(const struct pm_unique_stacks *stacks,
					 const struct pm_record *record,
					 const struct pm_sample_record *fields)
{
	const size_t size = sizeof(uint64_t);
	if (!stacks->nodes.count || pm_left(&fields->chain) || pm_left(&record->body) <= size ||
	    !fits_without(*record, fields->attr, size) ||
	    fits_without(*record, fields->attr, size + 1))
		return (struct pm_stack_walk){ 0 };
	uint64_t id = pm_load_u64(record->body.end - size, record->body.swap);
	// A damaged table may have a cycle.
	size_t limit = PM_MIN(stacks->nodes.count + 1, PM_MAX_RECORD_SIZE / sizeof(uint64_t));
	return (struct pm_stack_walk){ .next = { fields->pid, id & INDEX_MASK },
				       .left = PM_MIN(id >> INDEX_BITS, limit) };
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
