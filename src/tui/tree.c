// The call tree, top-down or inverted.
#include "tui/walk.h"

#include <stdlib.h>

#define ROOM_FOR_WIDE_INDENTS 90
#define MARKER_WIDTH 2
#define NARROWEST_NAME 14

static const struct columns columns = { "total", "self" };

struct tree {
	struct screen screen;
	struct walk *walk;
	// The page stays on its first row if that leaves the cursor in sight. The node may be from
	// a tree that is gone.
	const struct pm_call_node *first;
	int fallback_row; // for the cursor otherwise
	int shift;	  // the depth that has no indent
	int left, indent; // the column of that depth, and the columns for each level
	int deepest;	  // the most levels past shift that leave room for a name
};

static void expect_jump(struct tree *tree)
{
	tree->fallback_row = tree->screen.viewer->height * 2 / 3;
}

static void show(struct screen *screen)
{
	struct tree *tree = (struct tree *)screen;
	tree->walk = show_walk(screen->viewer, screen->ops == &inverted_screen);
	if (tree->walk->invert && !*tree->walk->search.text)
		fold_node(tree->walk, tree->walk->cursor, FOLD_OPEN);
	expect_jump(tree);
}

// Moves by some rows, or as far as the tree goes. Returns how many that was.
static int step_rows(struct walk *walk, const struct pm_call_node **node, int rows)
{
	int steps = 0;
	for (const struct pm_call_node *next;
	     steps < abs(rows) && (next = (rows < 0 ? step_back : step_on)(walk, *node, BY_ROWS));
	     steps++)
		*node = next;
	return steps;
}

static void place_page(struct tree *tree, int height)
{
	struct walk *walk = tree->walk;
	const struct pm_call_node *node = walk->cursor, *last = node;
	reveal(walk, node);
	for (int row = 0; node && row < height; row++, node = step_back(walk, node, BY_ROWS))
		if (node == tree->first)
			return;
	int below = step_rows(walk, &last, height - 1 - MIN(tree->fallback_row, height - 1));
	tree->first = walk->cursor;
	step_rows(walk, &tree->first, below + 1 - height);
}

// Deep stacks slide to the left, so that the cursor's name keeps most of the room.
static void place_indents(struct tree *tree, const struct pen *names)
{
	int room = names->end - names->x, depth = depth_of(tree->walk, tree->walk->cursor);
	tree->left = names->x;
	tree->indent = room >= ROOM_FOR_WIDE_INDENTS ? 2 : 1;
	tree->deepest = MAX(room - MARKER_WIDTH - NARROWEST_NAME, 0) / tree->indent;
	int most = MIN(room / 3 / tree->indent, tree->deepest);
	if (depth > tree->shift + most || depth <= tree->shift)
		tree->shift = depth <= most ? 0 : depth - most * 2 / 3;
}

static int marker_column(const struct tree *tree, const struct pm_call_node *node)
{
	int level = depth_of(tree->walk, node) - tree->shift;
	return tree->left + tree->indent * MIN(MAX(level, 0), tree->deepest);
}

static void draw_row(struct tree *tree, struct pen *pen, const struct pm_call_node *node)
{
	struct walk *walk = tree->walk;
	int level = depth_of(walk, node) - tree->shift;
	draw_weights(&walk->viewer->figures, pen, columns, node->total, node->self);
	take_columns(pen, marker_column(tree, node) - pen->x);
	struct pen marker = take_columns(pen, MARKER_WIDTH);
	marker.ink = INK_FAINT;
	if (level < 0 || level > tree->deepest)
		draw_text(&marker, glyph(level < 0 ? GLYPH_FURTHER_LEFT : GLYPH_FURTHER_RIGHT));
	else if (node->has_children)
		draw_text(&marker,
			  glyph(first_child(walk, node, BY_ROWS) ? GLYPH_OPEN : GLYPH_CLOSED));
	bool matches = *walk->search.text && match_of(walk, node) == PM_MATCH_HERE;
	draw_frame(pen, node,
		   node == walk->cursor ? INK_SELECTED
		   : matches		? INK_MATCH
					: ink_of_frame(node));
}

static void draw(struct screen *screen)
{
	struct tree *tree = (struct tree *)screen;
	const struct viewer *viewer = screen->viewer;
	struct pen pen = body_pen(viewer, -1), names = body_pen(viewer, 0);
	place_page(tree, viewer->height);
	draw_weights(&viewer->figures, &names, columns, 0, 0);
	place_indents(tree, &names);
	draw_headings(&viewer->figures, &pen, columns);
	draw_text(&pen, tree->walk->invert ? "function, then callers" : "function, then callees");
	if (tree->shift)
		draw_format(&pen, ", from depth %d", tree->shift);
	const struct pm_call_node *node = tree->first;
	for (int row = 0; node && row < viewer->height; row++) {
		pen = body_pen(viewer, row);
		draw_row(tree, &pen, node);
		node = step_on(tree->walk, node, BY_ROWS);
	}
}

static void move_by(struct tree *tree, int rows)
{
	const struct pm_call_node *node = tree->walk->cursor;
	step_rows(tree->walk, &node, rows);
	move_cursor(tree->walk, node);
	tree->fallback_row = rows < 0 ? 0 : tree->screen.viewer->height;
}

// The cursor stays on its node until that leaves the page.
static void wheel(struct screen *screen, int rows)
{
	struct tree *tree = (struct tree *)screen;
	struct walk *walk = tree->walk;
	int height = screen->viewer->height;
	const struct pm_call_node *node = tree->first;
	if (rows > 0)
		rows = MAX(step_rows(walk, &node, height - 1 + rows) + 1 - height, 0);
	step_rows(walk, &tree->first, rows);
	node = tree->first;
	for (int row = 1; node != walk->cursor && row < height && step_rows(walk, &node, 1); row++)
		;
	if (node != walk->cursor)
		move_cursor(walk, rows > 0 ? tree->first : node);
}

static void turn_page(struct tree *tree, int rows)
{
	const struct pm_call_node *node = tree->walk->cursor;
	step_rows(tree->walk, &node, rows);
	wheel(&tree->screen, rows);
	move_cursor(tree->walk, node);
}

static bool act(struct screen *screen, enum action action)
{
	struct tree *tree = (struct tree *)screen;
	struct walk *walk = tree->walk;
	const struct pm_call_node *node = walk->cursor, *child = first_child(walk, node, BY_ROWS);
	int height = screen->viewer->height;
	expect_jump(tree);
	switch (action) {
	case GO_UP:
	case GO_DOWN:
		move_by(tree, action == GO_UP ? -1 : 1);
		return true;
	case PAGE_UP:
	case PAGE_DOWN:
		turn_page(tree, action == PAGE_UP ? -height : height);
		return true;
	case GO_LAST:
		move_cursor(walk, last_below(walk, walk->root, BY_ROWS));
		return true;
	case GO_LEFT:
		child ? fold_node(walk, node, FOLD_CLOSED) : move_cursor(walk, node->parent);
		return true;
	case GO_RIGHT:
		child ? move_cursor(walk, child) : fold_node(walk, node, FOLD_OPEN);
		return true;
	case CHOOSE:
		fold_node(walk, node, shows_all_children(walk, node) ? FOLD_CLOSED : FOLD_OPEN);
		return true;
	case OPEN_ALL:
		fold_all(walk, node, FOLD_ALL_OPEN);
		return true;
	case CLOSE_ALL:
		fold_all(walk, node, FOLD_CLOSED);
		fold_node(walk, node, FOLD_OPEN);
		return true;
	default:
		return act_on_walk(walk, action);
	}
}

static bool click(struct screen *screen, int row, int column)
{
	struct tree *tree = (struct tree *)screen;
	const struct pm_call_node *node = tree->first, *before = tree->walk->cursor;
	if (row < 0 || step_rows(tree->walk, &node, row) < row)
		return false;
	move_cursor(tree->walk, node);
	return node == before || column == marker_column(tree, node);
}

static void search(struct screen *screen)
{
	struct tree *tree = (struct tree *)screen;
	search_walk(tree->walk);
	tree->first = NULL;
	expect_jump(tree);
}

#define TREE_OPS .size = sizeof(struct tree), "open", show, draw, act, click, wheel, search

const struct screen_ops tree_screen = { "Tree", FRAMES_TAB, TREE_OPS, NULL };
const struct screen_ops inverted_screen = { "Inverted", FRAMES_TAB, TREE_OPS, NULL };
