#include "export/svg_flame.h"

#include "base/error.h"
#include "base/sort.h"
#include "profile/tree.h"

#include <math.h>

// The widest are kept. This many let a zoom find detail, in some 300 KB.
#define MAX_BOXES 25000
// So are those with this part of the whole, or one very deep stack could crowd out all others.
#define PROMINENT 0.005
// In a graph that is too tall, a long line of sole callees keeps this many at each end.
#define CHAIN_END 8

struct frame {
	struct frame_key {
		uint32_t name;
		uint16_t kind, inlined;
	} key;
};

struct node {
	struct pm_flame_size size;
	uint32_t first_child, next_sibling; // or 0
	uint32_t height;
};

struct builder {
	struct pm_flame *flame;
	PM_TABLE(struct frame) frames;
	struct pm_tree tree; // labelled with frames
	PM_VECTOR(struct node) nodes;
	double least_width; // of a box that is kept
	size_t spare;	    // how many may be kept that have just that width
};

static void builder_deinit(struct builder *builder)
{
	pm_table_deinit(&builder->frames);
	pm_tree_deinit(&builder->tree);
	free(builder->nodes.at);
}

static uint32_t frame_of(struct builder *builder, const struct pm_call_node *call)
{
	uint32_t name = pm_table_id(&builder->flame->names, call->name);
	return pm_table_id(&builder->frames, (struct frame_key){ name, call->kind, call->inlined });
}

static void add_self(struct builder *builder, uint32_t node, int64_t self, bool is_base)
{
	struct pm_flame_weights *weights = &builder->nodes.at[node].size.total;
	*((self < 0) != is_base ? &weights->before : &weights->after) += fabs((double)self);
	if (self < 0 && builder->flame->kind == PM_FLAME_PLAIN)
		builder->flame->kind = PM_FLAME_SIGNED;
}

static void add_calls(struct builder *builder, struct pm_call_tree *tree, bool is_base)
{
	struct visit {
		const struct pm_call_node *call;
		uint32_t node;
	};
	PM_AUTO_FREE PM_VECTOR(struct visit) pending = { 0 };
	pm_push(&pending, (struct visit){ pm_call_tree_root(tree), 0 });
	while (pending.count && pm_extend(&builder->nodes, builder->tree.nodes.count) &&
	       !pm_starved) {
		struct visit visit = pending.at[--pending.count];
		add_self(builder, visit.node, visit.call->self, is_base);
		const struct pm_call_node *const *child;
		// It can only run out of memory, which stays noted.
		pm_error_destroy(pm_call_tree_children(tree, visit.call, &child));
		for (; *child; child++)
			pm_push(&pending,
				(struct visit){ *child, pm_tree_child(&builder->tree, visit.node,
								      frame_of(builder, *child)) });
	}
}

static void add_event(struct builder *builder, const struct pm_profile *profile, size_t event,
		      enum pm_weight weight)
{
	const struct pm_call_tree_options options = { .size = sizeof options,
						      .threads = !profile->is_comparison,
						      .weight = weight,
						      .event = &profile->events.at[event] };
	struct pm_call_tree *tree = NULL;
	if (!pm_starved)
		pm_error_destroy(pm_call_tree_create(profile, &options, &tree));
	if (!tree)
		return;
	builder->flame->event = options.event->name;
	builder->flame->unit =
		profile->is_comparison ? options.event->unit : pm_call_tree_unit(tree);
	add_calls(builder, tree, profile->is_comparison && !event);
	pm_call_tree_destroy(tree);
}

static void add_weights(struct pm_flame_weights *sum, struct pm_flame_weights more)
{
	sum->before += more.before;
	sum->after += more.after;
}

// Turns each node's own weights into those of its subtree.
static void add_up(struct builder *builder)
{
	PM_EACH(node, &builder->nodes)
		node->size.width = fmax(node->size.total.before, node->size.total.after);
	for (size_t i = builder->nodes.count - 1; i; i--) {
		const struct node *node = &builder->nodes.at[i];
		struct node *parent = &builder->nodes.at[builder->tree.nodes.at[i].key.parent];
		add_weights(&parent->size.total, node->size.total);
		parent->size.width += node->size.width;
		parent->size.callees += node->size.width;
		parent->height = PM_MAX(parent->height, node->height + 1);
	}
}

// Links each node's children, widest first. Equals keep the call tree's order, which is by name.
static void link_children(struct builder *builder)
{
	PM_AUTO_FREE PM_VECTOR(struct pm_keyed) by_width = { 0 };
	struct node *nodes = builder->nodes.at;
	for (size_t i = builder->nodes.count - 1; i; i--)
		if (nodes[i].size.width)
			pm_push(&by_width,
				(struct pm_keyed){ (uint64_t)fmin(nodes[i].size.width, 0x1p63),
						   i });
	pm_sort_keyed(by_width.at, by_width.count);
	PM_EACH(item, &by_width) {
		struct node *parent = &nodes[builder->tree.nodes.at[item->value].key.parent];
		nodes[item->value].next_sibling = parent->first_child;
		parent->first_child = (uint32_t)item->value;
	}
	if (by_width.count <= MAX_BOXES)
		return;
	const struct pm_keyed *least = &by_width.at[by_width.count - MAX_BOXES];
	builder->least_width = nodes[least->value].size.width;
	while (builder->spare < MAX_BOXES && least[builder->spare].key == least->key)
		builder->spare++;
}

static const struct frame_key *frame_at(const struct builder *builder, uint32_t node)
{
	return &builder->frames.at[builder->tree.nodes.at[node].key.label].key;
}

// Recursion counts once.
static void total_names(struct builder *builder)
{
	const struct node *nodes = builder->nodes.at;
	struct pm_flame_name *names = builder->flame->names.at;
	for (uint32_t node = nodes->first_child; node;) {
		struct pm_flame_name *name = &names[frame_at(builder, node)->name];
		if (!name->on_path++)
			add_weights(&name->total, nodes[node].size.total);
		uint32_t next = nodes[node].first_child;
		for (; !next && node; node = builder->tree.nodes.at[node].key.parent) {
			names[frame_at(builder, node)->name].on_path--;
			next = nodes[node].next_sibling;
		}
		node = next;
	}
}

// The callee that has all of a node's width, or 0.
static uint32_t sole_callee(const struct builder *builder, uint32_t node)
{
	const struct node *nodes = builder->nodes.at;
	uint32_t child = nodes[node].first_child;
	return child && nodes[child].size.width == nodes[node].size.width ? child : 0;
}

// Makes box stand for the middle of a long line of sole callees, and returns the last of those.
static uint32_t fold_chain(struct builder *builder, uint32_t node, struct pm_flame_box *box)
{
	size_t length = 0;
	for (uint32_t at = node; at; at = sole_callee(builder, at))
		length++;
	if (length < 2 * (size_t)CHAIN_END)
		return node;
	for (size_t i = 1; i < length - CHAIN_END; i++)
		node = sole_callee(builder, node);
	struct pm_flame *flame = builder->flame;
	box->name =
		pm_table_id(&flame->names, pm_intern_format(&flame->strings, "[%zu more frames]",
							    length - CHAIN_END));
	box->kind = PM_FRAME_OTHER;
	box->inlined = false;
	return node;
}

static bool is_kept(struct builder *builder, uint32_t node, uint32_t depth)
{
	double width = builder->nodes.at[node].size.width;
	if (depth < PM_FLAME_ROWS && width >= PROMINENT * builder->nodes.at->size.width)
		return true;
	if (width != builder->least_width || !builder->spare)
		return width > builder->least_width;
	builder->spare--;
	return true;
}

static void list_boxes(struct builder *builder)
{
	struct visit {
		uint32_t node, depth;
		uint32_t chain; // how many sole callees lead to it
	};
	PM_AUTO_FREE PM_VECTOR(struct visit) pending = { 0 };
	const struct node *nodes = builder->nodes.at;
	pm_push(&pending, (struct visit){ 0 });
	while (pending.count) {
		struct visit visit = pending.at[--pending.count];
		const struct frame_key *frame = frame_at(builder, visit.node);
		struct pm_flame_box box = { nodes[visit.node].size, frame->name, visit.depth,
					    frame->kind, frame->inlined };
		uint32_t sibling = nodes[visit.node].next_sibling, last = visit.node;
		if (sibling && is_kept(builder, sibling, visit.depth))
			pm_push(&pending, (struct visit){ sibling, visit.depth, 0 });
		if (visit.chain == CHAIN_END && visit.depth + nodes[last].height >= PM_FLAME_ROWS)
			last = fold_chain(builder, last, &box);
		pm_push(&builder->flame->boxes, box);
		uint32_t child = nodes[last].first_child;
		if (child && is_kept(builder, child, visit.depth + 1))
			pm_push(&pending,
				(struct visit){ child, visit.depth + 1,
						sole_callee(builder, last) ? visit.chain + 1 : 0 });
	}
}

bool pm_flame_init(struct pm_flame *flame, const struct pm_profile *profile, enum pm_weight weight)
{
	*flame = (struct pm_flame){ .kind = profile->is_comparison ? PM_FLAME_COMPARISON
								   : PM_FLAME_PLAIN };
	PM_CLEANUP(builder_deinit) struct builder builder = { .flame = flame };
	pm_tree_init(&builder.tree);
	frame_of(&builder, &(struct pm_call_node){ .name = pm_intern(&flame->strings, "all"),
						   .kind = PM_FRAME_OTHER });
	if (profile->is_comparison)
		add_event(&builder, profile, PM_SIDE_BASE, weight);
	add_event(&builder, profile,
		  profile->is_comparison ? PM_SIDE_NEW : pm_profile_main_event(profile), weight);
	if (pm_starved || !builder.nodes.count)
		return false;
	add_up(&builder);
	link_children(&builder);
	total_names(&builder);
	list_boxes(&builder);
	return !pm_starved;
}

void pm_flame_deinit(struct pm_flame *flame)
{
	pm_strings_deinit(&flame->strings);
	pm_table_deinit(&flame->names);
	free(flame->boxes.at);
}
