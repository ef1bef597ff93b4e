// Links a source profile's tables into a tree, in an order that follows from its content.
#include "fdo/source.h"

static int by_line_and_count(const void *left, const void *right)
{
	const struct pm_call_target *a = left, *b = right;
	return PM_COMPARE(a->key.line, b->key.line)
		       ?: PM_COMPARE(b->count, a->count) ?: strcmp(a->key.name, b->key.name);
}

static int by_place_and_name(const void *left, const void *right)
{
	const struct pm_source_node *a = *(const struct pm_source_node *const *)left;
	const struct pm_source_node *b = *(const struct pm_source_node *const *)right;
	return PM_COMPARE(a->key.parent, b->key.parent)
		       ?: PM_COMPARE(a->key.location, b->key.location)
				  ?: strcmp(a->key.name, b->key.name);
}

static void list_targets(struct pm_source_profile *source)
{
	pm_sort(&source->targets, by_line_and_count);
	PM_EACH(target, &source->targets) {
		struct pm_line_count *line = &source->lines.at[target->key.line];
		if (!line->targets.count++)
			line->targets.at = target;
	}
}

static void list_lines(struct pm_source_profile *source)
{
	size_t count = source->lines.count;
	PM_AUTO_FREE struct pm_keyed *order = pm_alloc_raw(count, sizeof *order);
	if (!order || !(source->line_order = PM_NEW(const struct pm_line_count *, count)))
		return;
	for (size_t i = 0; i < count; i++)
		order[i] = (struct pm_keyed){ source->lines.at[i].key.location, i };
	pm_sort_keyed(order, count);
	for (size_t i = 0; i < count; i++)
		order[i].key = source->lines.at[order[i].value].key.node;
	pm_sort_keyed(order, count);
	for (size_t i = 0; i < count; i++) {
		source->line_order[i] = &source->lines.at[order[i].value];
		struct pm_source_node *node = &source->nodes.at[order[i].key];
		if (!node->lines.count++)
			node->lines.at = &source->line_order[i];
	}
}

static void list_children(struct pm_source_profile *source, uint64_t threshold)
{
	const struct pm_source_node **order = source->node_order =
		PM_NEW(const struct pm_source_node *, source->nodes.count);
	if (!order)
		return;
	size_t count = 0;
	// A node comes after its parent, so going backwards it is complete when it is reached.
	for (size_t id = source->nodes.count; --id;) {
		const struct pm_source_node *node = &source->nodes.at[id];
		struct pm_source_node *parent = &source->nodes.at[node->key.parent];
		pm_count_add(&parent->total, node->total);
		parent->has_counts |= node->has_counts;
		if (node->key.parent || (node->total > threshold && node->has_counts))
			order[count++] = node;
	}
	qsort(order, count, sizeof(const struct pm_source_node *), by_place_and_name);
	for (size_t i = 0; i < count; i++) {
		struct pm_source_node *parent = &source->nodes.at[order[i]->key.parent];
		if (!parent->children.count++)
			parent->children.at = &order[i];
	}
}

void pm_source_profile_arrange(struct pm_source_profile *source, uint64_t threshold)
{
	pm_table_seal(&source->nodes);
	pm_table_seal(&source->lines);
	pm_table_seal(&source->targets);
	list_targets(source);
	list_lines(source);
	list_children(source, threshold);
}
