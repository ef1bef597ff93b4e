// Where a tree's cursor goes: down the hot path, to a match, or back to what was selected.
#include "tui/walk.h"

#include <stdlib.h>
#include <string.h>

// The hot path ends before a call that has less than this share of where it began.
#define LEAST_HOT_SHARE 0.05
// A common text matches all over a large tree. After this many nodes, the best so far will do.
#define MOST_NODES_TRIED 2000

void move_cursor(struct walk *walk, const struct pm_call_node *node)
{
	if (!node)
		return;
	walk->cursor = node;
	walk->viewer->selected = *node;
	walk->viewer->selected.parent = NULL;
}

static const struct pm_call_node *hot_end(struct walk *walk, const struct pm_call_node *start)
{
	const struct pm_call_node *node = *children_of(walk, start), *child;
	if (!node)
		return start;
	while ((child = *children_of(walk, node)) &&
	       magnitude(child->total) > magnitude(node->self) &&
	       magnitude(child->total) >= LEAST_HOT_SHARE * magnitude(start->total))
		node = child;
	return node;
}

static bool outweighs(const struct pm_call_node *node, const struct pm_call_node *best)
{
	return !best || magnitude(node->total) > magnitude(best->total);
}

// In an inverted tree, a match among the innermost frames comes before any caller.
static const struct pm_call_node *heaviest_match(struct walk *walk)
{
	const struct pm_call_node *best = NULL, *node = walk->root;
	for (size_t tried = 0; node && (!best || tried < MOST_NODES_TRIED); tried++) {
		if (match_of(walk, node) != PM_MATCH_BELOW || !outweighs(node, best)) {
			node = step_over(walk, node, BY_MATCHES);
			continue;
		}
		for (const struct pm_call_node *const *child = children_of(walk, node);
		     *child && outweighs(*child, best); child++)
			if (match_of(walk, *child) == PM_MATCH_HERE)
				best = *child;
		if (best && walk->invert && node == walk->root)
			break;
		node = step_on(walk, node, BY_MATCHES);
	}
	return best;
}

static void apply_search(struct walk *walk)
{
	struct search *search = &walk->viewer->frame_search;
	char text[PM_WEIGHT_TEXT_SIZE];
	int64_t weight = pm_call_tree_search(walk->tree, search->text);
	forget_matches(walk);
	*search->outcome = '\0';
	if (match_of(walk, walk->root))
		snprintf(search->outcome, sizeof search->outcome, "%s of all",
			 format_share(weight, walk->root->total, text));
	walk->search = *search;
}

void search_walk(struct walk *walk)
{
	apply_search(walk);
	move_cursor(walk, heaviest_match(walk));
}

static const struct pm_call_node *find_function(struct walk *walk,
						const struct pm_call_node *wanted)
{
	pm_call_tree_search_function(walk->tree, wanted->name, wanted->object,
				     walk->viewer->scope.by_line ? wanted->line : 0);
	forget_matches(walk);
	const struct pm_call_node *found = heaviest_match(walk);
	apply_search(walk);
	return found;
}

// A frame without a line stands for all the lines of its function.
static bool is_like(const struct pm_call_node *a, const struct pm_call_node *b)
{
	return same_function(a, b) && (!a->line || !b->line || a->line == b->line);
}

// The node with the path that the cursor has in another tree, or NULL.
static const struct pm_call_node *follow_cursor(struct walk *walk, const struct walk *other)
{
	size_t depth = (size_t)depth_of(other, other->cursor);
	const struct pm_call_node **path = must_have(calloc(depth + 1, sizeof(void *)));
	const struct pm_call_node *node = other->cursor;
	for (size_t i = depth; i--; node = node->parent)
		path[i] = node;
	node = walk->root;
	for (size_t i = 0; node && i < depth; i++) {
		const struct pm_call_node *const *child = children_of(walk, node);
		while (*child &&
		       !(is_like(*child, path[i]) && (*child)->inlined == path[i]->inlined))
			child++;
		node = *child;
	}
	free(path);
	return node;
}

struct walk *show_walk(struct viewer *viewer, bool invert)
{
	struct walk *walk = viewer->walks[invert], *old = walk;
	const struct pm_call_node wanted = viewer->selected;
	bool is_unmoved = old && is_like(old->cursor, &wanted);
	if (!old || old->turn != viewer->turn) {
		walk = viewer->walks[invert] = create_walk(viewer, invert);
		walk->cursor = is_unmoved ? follow_cursor(walk, old) : NULL;
		destroy_walk(old);
	}
	const struct pm_call_node *found =
		wanted.name && !(is_unmoved && walk->cursor) ? find_function(walk, &wanted) : NULL;
	if (strcmp(walk->search.text, viewer->frame_search.text) != 0)
		apply_search(walk);
	viewer->frame_search = walk->search;
	const struct pm_call_node *first = *children_of(walk, walk->root) ?: walk->root;
	move_cursor(walk, found ?: walk->cursor ?: invert ? first : hot_end(walk, walk->root));
	return walk;
}

// Goes round at the ends, so it arrives as long as anything matches.
static const struct pm_call_node *next_match(struct walk *walk, bool forward)
{
	const struct pm_call_node *node = walk->cursor;
	if (!match_of(walk, walk->root))
		return NULL;
	do
		node = forward ? step_on(walk, node, BY_MATCHES) ?: walk->root
			       : step_back(walk, node, BY_MATCHES) ?: last_below(walk, walk->root, BY_MATCHES);
	while (match_of(walk, node) != PM_MATCH_HERE);
	return node;
}

bool act_on_walk(struct walk *walk, enum action action)
{
	if (action == GO_HOT)
		move_cursor(walk, hot_end(walk, walk->cursor));
	else if (action == GO_FIRST)
		move_cursor(walk, walk->root);
	else if (action == NEXT_MATCH || action == PREVIOUS_MATCH)
		move_cursor(walk, next_match(walk, action == NEXT_MATCH));
	else
		return false;
	return true;
}
