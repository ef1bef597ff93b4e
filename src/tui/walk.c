#include "tui/walk.h"

#include <stdlib.h>

struct node_state {
	const struct pm_call_node *node;
	uint32_t position, child_count; // position is among its siblings
	int depth;
	uint8_t folds[2]; // without and with a search
	uint8_t match;
	bool knows_match, is_marked;
};

static struct node_state *add_state(struct walk *walk, const struct pm_call_node *node)
{
	walk->count = MAX(walk->count, (size_t)node->id + 1);
	walk->states = reserve(walk->states, &walk->capacity, walk->count, sizeof *walk->states);
	walk->states[node->id].node = node;
	return &walk->states[node->id];
}

struct walk *create_walk(struct viewer *viewer, bool invert)
{
	const struct pm_call_tree_options options = {
		sizeof options, .by_line = viewer->scope.by_line, .invert = invert,
		.threads = viewer->scope.thread_roots, COUNTING(viewer->scope)
	};
	struct pm_call_tree *tree;
	must_succeed(pm_call_tree_create(viewer->profile, &options, &tree));
	const struct pm_call_node *root = pm_call_tree_root(tree);
	struct walk *walk = must_have(malloc(sizeof *walk));
	*walk = (struct walk){
		viewer, tree, root, .zoom = root, .invert = invert, .turn = viewer->turn
	};
	add_state(walk, root)->folds[0] = FOLD_OPEN;
	return walk;
}

void destroy_walk(struct walk *walk)
{
	if (!walk)
		return;
	pm_call_tree_destroy(walk->tree);
	free(walk->states);
	free(walk);
}

const struct pm_call_node *const *children_of(struct walk *walk, const struct pm_call_node *node)
{
	const struct pm_call_node *const *children;
	must_succeed(pm_call_tree_children(walk->tree, node, &children));
	const struct node_state parent = walk->states[node->id];
	for (uint32_t i = parent.child_count; children[i]; i++) {
		struct node_state *state = add_state(walk, children[i]);
		state->position = i;
		state->depth = parent.depth + 1;
		for (size_t j = 0; j < COUNT(state->folds); j++)
			state->folds[j] =
				parent.folds[j] == FOLD_ALL_OPEN ? FOLD_ALL_OPEN : FOLD_USUAL;
		walk->states[node->id].child_count++;
	}
	return children;
}

int depth_of(const struct walk *walk, const struct pm_call_node *node)
{
	return walk->states[node->id].depth;
}

enum pm_match match_of(struct walk *walk, const struct pm_call_node *node)
{
	struct node_state *state = &walk->states[node->id];
	if (!state->knows_match)
		state->match = pm_call_tree_match(walk->tree, node);
	state->knows_match = true;
	return state->match;
}

void forget_matches(struct walk *walk)
{
	for (size_t i = 0; i < walk->count; i++) {
		walk->states[i].knows_match = false;
		walk->states[i].folds[1] = FOLD_USUAL;
	}
}

// ---- Folds

static uint8_t *fold_of(struct walk *walk, const struct pm_call_node *node)
{
	return &walk->states[node->id].folds[!!*walk->search.text];
}

void fold_node(struct walk *walk, const struct pm_call_node *node, enum fold fold)
{
	*fold_of(walk, node) = fold;
}

void fold_all(struct walk *walk, const struct pm_call_node *node, enum fold fold)
{
	// A parent is made before its children.
	for (struct node_state *state = walk->states; state < walk->states + walk->count; state++) {
		const struct pm_call_node *parent = state->node->parent;
		state->is_marked =
			state->node == node || (parent && walk->states[parent->id].is_marked);
		if (state->is_marked)
			fold_node(walk, state->node, fold);
	}
}

static bool may_enter(struct walk *walk, const struct pm_call_node *node, enum route route)
{
	enum fold fold = route == BY_ROWS ? *fold_of(walk, node) : FOLD_USUAL;
	if (fold != FOLD_USUAL)
		return fold != FOLD_CLOSED;
	return (route == BY_MATCHES || *walk->search.text) && match_of(walk, node);
}

// Whether a step from its parent can land on it.
static bool is_on(struct walk *walk, const struct pm_call_node *node, enum route route)
{
	return (route == BY_ROWS && *fold_of(walk, node->parent) >= FOLD_OPEN) ||
	       (may_enter(walk, node->parent, route) && match_of(walk, node));
}

bool shows_all_children(struct walk *walk, const struct pm_call_node *node)
{
	const struct pm_call_node *const *child = children_of(walk, node);
	while (*child && is_on(walk, *child, BY_ROWS))
		child++;
	return !*child;
}

void reveal(struct walk *walk, const struct pm_call_node *node)
{
	for (; node->parent; node = node->parent)
		if (!is_on(walk, node, BY_ROWS))
			fold_node(walk, node->parent, FOLD_OPEN);
}

// ---- Steps

// The first child on the route from a position on, in a direction.
static const struct pm_call_node *child_from(struct walk *walk, const struct pm_call_node *parent,
					     int64_t position, int direction, enum route route)
{
	const struct pm_call_node *const *children = children_of(walk, parent);
	int64_t count = walk->states[parent->id].child_count;
	for (position = MIN(position, direction < 0 ? count - 1 : count);
	     position >= 0 && position < count; position += direction)
		if (is_on(walk, children[position], route))
			return children[position];
	return NULL;
}

static const struct pm_call_node *sibling(struct walk *walk, const struct pm_call_node *node,
					  int direction, enum route route)
{
	int64_t position = walk->states[node->id].position;
	return child_from(walk, node->parent, position + direction, direction, route);
}

const struct pm_call_node *first_child(struct walk *walk, const struct pm_call_node *node,
				       enum route route)
{
	return may_enter(walk, node, route) ? child_from(walk, node, 0, 1, route) : NULL;
}

const struct pm_call_node *step_over(struct walk *walk, const struct pm_call_node *node,
				     enum route route)
{
	const struct pm_call_node *next = NULL;
	while (node->parent && !(next = sibling(walk, node, 1, route)))
		node = node->parent;
	return next;
}

const struct pm_call_node *step_on(struct walk *walk, const struct pm_call_node *node,
				   enum route route)
{
	return first_child(walk, node, route) ?: step_over(walk, node, route);
}

const struct pm_call_node *last_below(struct walk *walk, const struct pm_call_node *node,
				      enum route route)
{
	const struct pm_call_node *last;
	while (may_enter(walk, node, route) &&
	       (last = child_from(walk, node, INT64_MAX, -1, route)))
		node = last;
	return node;
}

const struct pm_call_node *step_back(struct walk *walk, const struct pm_call_node *node,
				     enum route route)
{
	const struct pm_call_node *before = node->parent ? sibling(walk, node, -1, route) : NULL;
	return before ? last_below(walk, before, route) : node->parent;
}
