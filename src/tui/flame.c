// The flame graph, with the root on top. It shares its cursor with the call tree.
#include "tui/walk.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Zooming in to show a thin frame stops where it has this many columns.
#define READABLE_COLUMNS 12
#define NARROWEST_NAME 3

struct box {
	const struct pm_call_node *node;
	double left, width; // in columns
	int depth;
	// Its callees that are too thin for boxes, and would otherwise look like its own weight.
	double thin_left, thin_right;
	const struct pm_call_node *const *thin;
};

struct flame {
	struct screen screen;
	struct walk *walk;
	int first_depth;
	struct box *boxes; // by depth and from the left, down to the page's last row
	size_t count, capacity;
	size_t cursor; // among the boxes; count if it is too thin to have one
};

static int left_of(const struct box *box)
{
	return (int)lround(box->left);
}

static int right_of(const struct box *box)
{
	return (int)lround(box->left + box->width);
}

static const struct pm_call_node *ancestor_at(const struct walk *walk,
					      const struct pm_call_node *node, int depth)
{
	while (depth_of(walk, node) > depth)
		node = node->parent;
	return node;
}

static void add_box(struct flame *flame, struct box box)
{
	flame->boxes = reserve(flame->boxes, &flame->capacity, flame->count + 1, sizeof box);
	flame->boxes[flame->count++] = box;
}

// Widths follow magnitudes. In a difference of two profiles those add up to more than the parent's.
static void add_children(struct flame *flame, size_t position)
{
	const struct box parent = flame->boxes[position];
	const struct pm_call_node *const *children = children_of(flame->walk, parent.node);
	double all = magnitude(parent.node->self), left = parent.left;
	for (size_t i = 0; children[i]; i++)
		all += magnitude(children[i]->total);
	double scale = all ? parent.width / all : 0;
	for (; *children && scale * magnitude((*children)->total) >= 0.5; children++) {
		struct box box = { *children, left, scale * magnitude((*children)->total),
				   .depth = parent.depth + 1 };
		if (right_of(&box) > left_of(&box))
			add_box(flame, box);
		left += box.width;
	}
	struct box *box = &flame->boxes[position];
	box->thin = children;
	box->thin_left = left;
	box->thin_right =
		*children ? box->left + scale * (all - magnitude(parent.node->self)) : left;
}

static void make_boxes(struct flame *flame)
{
	struct walk *walk = flame->walk;
	const struct viewer *viewer = flame->screen.viewer;
	int zoom_depth = depth_of(walk, walk->zoom);
	// The zoomed frame and its callers have the whole width.
	flame->count = (size_t)zoom_depth + 1;
	flame->boxes = reserve(flame->boxes, &flame->capacity, flame->count, sizeof *flame->boxes);
	const struct pm_call_node *node = walk->zoom;
	for (int depth = zoom_depth; node; node = node->parent, depth--)
		flame->boxes[depth] =
			(struct box){ node, .width = body_pen(viewer, 0).end, .depth = depth };
	for (size_t i = (size_t)zoom_depth; i < flame->count; i++)
		if (flame->boxes[i].depth + 1 < flame->first_depth + viewer->height)
			add_children(flame, i);
	for (flame->cursor = 0; flame->cursor < flame->count; flame->cursor++)
		if (flame->boxes[flame->cursor].node == walk->cursor)
			break;
}

// Scrolls and zooms until the cursor is in sight.
static void place_boxes(struct flame *flame)
{
	struct walk *walk = flame->walk;
	const struct viewer *viewer = flame->screen.viewer;
	int depth = depth_of(walk, walk->cursor), margin = viewer->height / 4;
	flame->first_depth = MAX(flame->first_depth, depth + margin + 1 - viewer->height);
	flame->first_depth = MAX(MIN(flame->first_depth, depth - margin), 0);
	make_boxes(flame);
	if (flame->cursor < flame->count)
		return;
	double most = magnitude(walk->cursor->total) * body_pen(viewer, 0).end / READABLE_COLUMNS;
	walk->zoom = walk->cursor;
	while (walk->zoom->parent && magnitude(walk->zoom->parent->total) <= most)
		walk->zoom = walk->zoom->parent;
	make_boxes(flame);
	if (flame->cursor < flame->count)
		return;
	walk->zoom = walk->cursor; // its callers' weights cancel out
	make_boxes(flame);
}

static enum ink ink_of_box(struct walk *walk, const struct pm_call_node *node)
{
	static const enum ink inks[] = {
		[PM_FRAME_NATIVE] = INK_BOX_NATIVE,	  [PM_FRAME_KERNEL] = INK_BOX_KERNEL,
		[PM_FRAME_GENERATED] = INK_BOX_GENERATED, [PM_FRAME_OTHER] = INK_BOX_OTHER,
		[PM_FRAME_THREAD] = INK_BOX_OTHER,
	};
	if (node == walk->cursor)
		return INK_BOX_SELECTED;
	if (*walk->search.text && match_of(walk, node) == PM_MATCH_HERE)
		return INK_BOX_MATCH;
	if (node->total < 0)
		return INK_BOX_NEGATIVE;
	return node->inlined && node->kind == PM_FRAME_NATIVE ? INK_BOX_INLINED : inks[node->kind];
}

static void draw_thin(struct flame *flame, const struct box *box, int y)
{
	struct pen pen = { y, (int)lround(box->thin_left), (int)lround(box->thin_right), INK_FAINT,
			   0 };
	for (size_t i = 0; *flame->walk->search.text && pen.x < pen.end && box->thin[i]; i++)
		if (match_of(flame->walk, box->thin[i]))
			pen.ink = INK_MATCH;
	while (pen.x < pen.end)
		draw_text(&pen, glyph(GLYPH_THIN));
}

static void draw_box(struct flame *flame, const struct box *box, int y)
{
	const struct pm_call_node *node = box->node;
	const struct viewer *viewer = flame->screen.viewer;
	struct pen pen = { y, left_of(box), right_of(box), ink_of_box(flame->walk, node), 0 };
	for (const char *at = node->name; *at; at++)
		pen.shade = pen.shade * 31 + (unsigned char)*at; // so that a name keeps its colour
	if (node == flame->walk->cursor)
		mark_place(&pen);
	draw_text(&pen, glyph(GLYPH_EDGE));
	char *name = formatted("%s%s%.0u", node->name, node->line ? ":" : "", node->line);
	if (pen.end - pen.x >= NARROWEST_NAME) {
		draw_text(&pen, node->inlined ? glyph(GLYPH_INLINED) : "");
		draw_name(&pen, name);
	}
	free(name);
	char text[PM_WEIGHT_TEXT_SIZE];
	const char *share = format_share(node->total, viewer->figures.whole, text);
	if (viewer->figures.whole && pen.end - pen.x > (int)strlen(share) + 2)
		draw_format(&pen, "  %s", share);
	draw_blanks(&pen);
}

static void draw(struct screen *screen)
{
	struct flame *flame = (struct flame *)screen;
	const struct walk *walk = flame->walk;
	place_boxes(flame);
	struct pen pen = body_pen(screen->viewer, -1);
	pen.ink = INK_FAINT;
	draw_text(&pen, " callers above callees");
	if (flame->first_depth)
		draw_format(&pen, ", from depth %d", flame->first_depth);
	if (walk->zoom != walk->root) {
		draw_text(&pen, ", zoomed to ");
		draw_name(&pen, walk->zoom->name);
	}
	for (const struct box *box = flame->boxes; box < flame->boxes + flame->count; box++) {
		int row = box->depth - flame->first_depth, y = screen->viewer->body + row;
		if (row >= 0 && row < screen->viewer->height)
			draw_box(flame, box, y);
		if (row >= -1 && box->thin)
			draw_thin(flame, box, y + 1);
	}
}

// Down leads back to the zoomed frame, and from there to the heaviest callee.
static void move_by(struct flame *flame, int rows)
{
	struct walk *walk = flame->walk;
	int depth = MAX(depth_of(walk, walk->cursor) + rows, 0);
	bool is_above_zoom = depth_of(walk, walk->cursor) < depth_of(walk, walk->zoom);
	const struct pm_call_node *node = is_above_zoom ? walk->zoom : walk->cursor;
	while (depth_of(walk, node) < depth && node->has_children)
		node = *children_of(walk, node);
	move_cursor(walk, ancestor_at(walk, node, depth));
}

static void move_sideways(struct flame *flame, size_t box)
{
	if (box < flame->count && flame->boxes[box].depth == flame->boxes[flame->cursor].depth)
		move_cursor(flame->walk, flame->boxes[box].node);
}

static bool has_box(const struct flame *flame, const struct pm_call_node *node, size_t *end)
{
	int depth = depth_of(flame->walk, node);
	while (flame->boxes[*end - 1].depth > depth)
		--*end;
	for (size_t i = *end; i-- && flame->boxes[i].depth == depth;)
		if (flame->boxes[i].node == node)
			return true;
	return false;
}

// If that makes the cursor too thin to see, it moves to the nearest caller that is not.
static void zoom_out(struct flame *flame)
{
	struct walk *walk = flame->walk;
	walk->zoom = walk->root;
	make_boxes(flame);
	for (size_t end = flame->count; !has_box(flame, walk->cursor, &end);)
		move_cursor(walk, walk->cursor->parent);
}

static bool act(struct screen *screen, enum action action)
{
	struct flame *flame = (struct flame *)screen;
	struct walk *walk = flame->walk;
	int height = screen->viewer->height;
	switch (action) {
	case GO_UP:
	case GO_DOWN:
		move_by(flame, action == GO_UP ? -1 : 1);
		return true;
	case PAGE_UP:
	case PAGE_DOWN:
		move_by(flame, action == PAGE_UP ? -height : height);
		return true;
	case GO_LAST:
		move_by(flame, INT32_MAX / 2);
		return true;
	case GO_LEFT:
	case GO_RIGHT:
		move_sideways(flame, action == GO_LEFT ? flame->cursor - 1 : flame->cursor + 1);
		return true;
	case CHOOSE:
		walk->zoom = walk->cursor;
		return true;
	case GO_BACK:
		zoom_out(flame);
		return true;
	default:
		return act_on_walk(walk, action);
	}
}

static bool click(struct screen *screen, int row, int column)
{
	struct flame *flame = (struct flame *)screen;
	for (size_t i = 0; row >= 0 && i < flame->count; i++) {
		const struct box *box = &flame->boxes[i];
		if (box->depth == flame->first_depth + row && left_of(box) <= column &&
		    column < right_of(box)) {
			move_cursor(flame->walk, box->node);
			return i == flame->cursor;
		}
	}
	return false;
}

static void wheel(struct screen *screen, int rows)
{
	move_by((struct flame *)screen, rows);
}

static void show(struct screen *screen)
{
	((struct flame *)screen)->walk = show_walk(screen->viewer, false);
}

static void search(struct screen *screen)
{
	struct walk *walk = ((struct flame *)screen)->walk;
	search_walk(walk);
	if (*walk->search.text)
		walk->zoom = walk->root;
}

static void release(struct screen *screen)
{
	free(((struct flame *)screen)->boxes);
}

const struct screen_ops flame_screen = {
	"Flame", FRAMES_TAB, sizeof(struct flame), "zoom", show, draw, act, click, wheel,
	search,	 release,
};
