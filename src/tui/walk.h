// A call tree with a cursor, a search, and nodes that are open or closed.
//
// There is no list of rows: a screen steps from the cursor to its neighbours. So even with every
// node open, an action costs only as much as is on the terminal.
#ifndef PM_TUI_WALK_H
#define PM_TUI_WALK_H

#include "tui/viewer.h"

enum fold {
	FOLD_USUAL, // closed but for the children that lead to a match
	FOLD_CLOSED,
	FOLD_OPEN,
	FOLD_ALL_OPEN, // and so are the descendants that have yet to be made
};

// Which nodes a step can land on.
enum route {
	BY_ROWS,    // those that no fold hides
	BY_MATCHES, // those that match or lead to a match
};

struct walk {
	struct viewer *viewer;
	struct pm_call_tree *tree;
	const struct pm_call_node *root, *cursor;
	const struct pm_call_node *zoom; // the flame graph's
	bool invert;
	unsigned turn; // of the scope
	struct search search;
	struct node_state *states; // by id
	size_t count, capacity;
};

// walk.c

struct walk *create_walk(struct viewer *viewer, bool invert);
void destroy_walk(struct walk *walk);
// NULL-terminated.
const struct pm_call_node *const *children_of(struct walk *walk, const struct pm_call_node *node);
int depth_of(const struct walk *walk, const struct pm_call_node *node);
enum pm_match match_of(struct walk *walk, const struct pm_call_node *node);
// After any search of the tree.
void forget_matches(struct walk *walk);

// A search has folds of its own, so that the others are back when it ends.
void fold_node(struct walk *walk, const struct pm_call_node *node, enum fold fold);
void fold_all(struct walk *walk, const struct pm_call_node *node, enum fold fold);
bool shows_all_children(struct walk *walk, const struct pm_call_node *node);
// Opens the ancestors that hide it.
void reveal(struct walk *walk, const struct pm_call_node *node);

// Steps in preorder. They return NULL past either end.
const struct pm_call_node *first_child(struct walk *walk, const struct pm_call_node *node,
				       enum route route);
const struct pm_call_node *step_over(struct walk *walk, const struct pm_call_node *node,
				     enum route route);
const struct pm_call_node *step_on(struct walk *walk, const struct pm_call_node *node,
				   enum route route);
const struct pm_call_node *step_back(struct walk *walk, const struct pm_call_node *node,
				     enum route route);
const struct pm_call_node *last_below(struct walk *walk, const struct pm_call_node *node,
				      enum route route);

// cursor.c

// The viewer's walk, brought up to date with its scope, selection and search.
struct walk *show_walk(struct viewer *viewer, bool invert);
// Also makes it the viewer's selection. Does nothing with NULL.
void move_cursor(struct walk *walk, const struct pm_call_node *node);
// Takes up the viewer's search, and goes to its heaviest match.
void search_walk(struct walk *walk);
// The actions that mean the same wherever a tree is shown. Returns false for the others.
bool act_on_walk(struct walk *walk, enum action action);

#endif
