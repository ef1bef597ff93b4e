// Functions or lines, ranked by self or by total.
#include "tui/list.h"

#include <stdlib.h>
#include <string.h>

struct flat {
	struct list list;
	struct pm_top *top;
	unsigned turn; // of the scope
	bool by_total;
	const struct pm_top_row **ranked, **shown; // all in order, and those that match
	int second_column;			   // where it starts
};

static struct pm_call_node frame_of(const struct pm_top_row *row)
{
	return (struct pm_call_node){ row->name, row->object,	    row->file,
				      row->line, .self = row->self, .total = row->total };
}

// The library's rows lie in its own order, which settles ties.
static int by_total(const void *left, const void *right)
{
	const struct pm_top_row *a = *(void *const *)left, *b = *(void *const *)right;
	double difference = magnitude(b->total) - magnitude(a->total);
	return difference ? (difference > 0) - (difference < 0) : (a > b) - (a < b);
}

static void rank(struct flat *flat)
{
	for (size_t i = 0; i < flat->top->row_count; i++)
		flat->ranked[i] = pm_top_row(flat->top, i);
	if (flat->by_total)
		qsort(flat->ranked, flat->top->row_count, sizeof(void *), by_total);
}

static void filter(struct flat *flat)
{
	struct viewer *viewer = flat->list.screen.viewer;
	struct search *search = &viewer->frame_search;
	size_t count = 0;
	for (size_t i = 0; i < flat->top->row_count; i++) {
		const struct pm_top_row *row = flat->ranked[i];
		if (strcasestr(row->name, search->text) || strcasestr(row->file, search->text))
			flat->shown[count++] = row;
	}
	flat->list.count = count;
	*search->outcome = '\0';
	if (count)
		snprintf(search->outcome, sizeof search->outcome, "%zu of %zu rows", count,
			 flat->top->row_count);
}

// Goes to the selected function, or else to the top.
static void find_selection(struct flat *flat)
{
	const struct viewer *viewer = flat->list.screen.viewer;
	const struct pm_call_node *wanted = &viewer->selected;
	size_t found = 0;
	for (size_t i = flat->list.count; i--;) {
		struct pm_call_node frame = frame_of(flat->shown[i]);
		if (same_function(&frame, wanted) &&
		    (!frame.line || !wanted->line || frame.line == wanted->line))
			found = i;
	}
	jump_in_list(&flat->list, found);
}

static void release(struct screen *screen)
{
	struct flat *flat = (struct flat *)screen;
	pm_top_destroy(flat->top);
	free(flat->ranked);
}

static void show(struct screen *screen)
{
	struct flat *flat = (struct flat *)screen;
	const struct viewer *viewer = screen->viewer;
	if (flat->turn != viewer->turn) {
		const struct pm_top_options options = { sizeof options,
							viewer->scope.by_line ? PM_TOP_LINE
									      : PM_TOP_FUNCTION,
							COUNTING(viewer->scope) };
		release(screen);
		must_succeed(pm_top_create(viewer->profile, &options, &flat->top));
		flat->ranked = must_have(calloc(2 * flat->top->row_count + 1, sizeof(void *)));
		flat->shown = flat->ranked + flat->top->row_count;
		flat->turn = viewer->turn;
		if (!flat->top->row_count)
			screen->viewer->selected.name = NULL;
		rank(flat);
	}
	filter(flat);
	find_selection(flat);
}

static void draw(struct screen *screen)
{
	struct flat *flat = (struct flat *)screen;
	struct viewer *viewer = screen->viewer;
	const struct columns columns = { flat->by_total ? "total" : "self",
					 flat->by_total ? "self" : "total" };
	struct pen pen = body_pen(viewer, -1), first_only = pen;
	draw_headings(&viewer->figures, &first_only, (struct columns){ columns.first, NULL });
	flat->second_column = first_only.x;
	draw_headings(&viewer->figures, &pen, columns);
	int rows = place_list(&flat->list);
	draw_format(&pen, "%s %zu of %zu", viewer->scope.by_line ? "line" : "function",
		    flat->list.cursor + !!rows, flat->list.count);
	for (int i = 0; i < rows; i++) {
		size_t row = flat->list.first + (size_t)i;
		const struct pm_call_node frame = frame_of(flat->shown[row]);
		pen = body_pen(viewer, i);
		draw_weights(&viewer->figures, &pen, columns,
			     flat->by_total ? frame.total : frame.self,
			     flat->by_total ? frame.self : frame.total);
		draw_frame(&pen, &frame, row == flat->list.cursor ? INK_SELECTED : INK_PLAIN);
		if (row == flat->list.cursor)
			viewer->selected = frame;
	}
}

static void switch_order(struct flat *flat)
{
	flat->by_total = !flat->by_total;
	rank(flat);
	filter(flat);
	flat->list.cursor = 0;
}

static bool act(struct screen *screen, enum action action)
{
	struct flat *flat = (struct flat *)screen;
	struct list *list = &flat->list;
	if (action == SWITCH_ORDER)
		switch_order(flat);
	else if (action == CHOOSE)
		show_screen(screen->viewer, INVERTED_SCREEN);
	else if (action == GO_HOT)
		list->cursor = 0;
	else if ((action == NEXT_MATCH || action == PREVIOUS_MATCH) && list->count)
		list->cursor =
			(list->cursor + (action == NEXT_MATCH ? 1 : list->count - 1)) % list->count;
	else
		return act_on_list(screen, action);
	return true;
}

static bool click(struct screen *screen, int row, int column)
{
	struct flat *flat = (struct flat *)screen;
	if (row < 0 && column >= flat->second_column)
		switch_order(flat);
	return click_list(screen, row, column);
}

static void search(struct screen *screen)
{
	struct flat *flat = (struct flat *)screen;
	filter(flat);
	if (*screen->viewer->frame_search.text)
		flat->list.cursor = 0;
	else
		find_selection(flat);
}

const struct screen_ops flat_screen = {
	"Flat", FRAMES_TAB, sizeof(struct flat), "callers", show,    draw,
	act,	click,	    scroll_list,	 search,    release,
};
