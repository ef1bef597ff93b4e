#include "tui/list.h"

// position + offset, between 0 and last.
static size_t moved(size_t position, int64_t offset, int64_t last)
{
	return (size_t)MAX(MIN((int64_t)position + offset, last), 0);
}

static void move_page(struct list *list, int64_t rows)
{
	list->first = moved(list->first, rows, (int64_t)list->count - list->screen.viewer->height);
}

static void move_cursor(struct list *list, int64_t rows)
{
	list->cursor = moved(list->cursor, rows, (int64_t)list->count - 1);
}

int place_list(struct list *list)
{
	size_t height = (size_t)list->screen.viewer->height;
	move_cursor(list, 0);
	list->first = MIN(list->first, list->cursor);
	if (list->cursor >= list->first + height)
		list->first = list->cursor + 1 - height;
	move_page(list, 0);
	return (int)MIN(list->count - list->first, height);
}

void jump_in_list(struct list *list, size_t row)
{
	size_t height = (size_t)list->screen.viewer->height;
	list->cursor = row;
	if (row < list->first || row >= list->first + height)
		list->first = row - MIN(row, height / 2);
}

bool act_on_list(struct screen *screen, enum action action)
{
	struct list *list = (struct list *)screen;
	int page = action == PAGE_UP ? -screen->viewer->height : screen->viewer->height;
	switch (action) {
	case GO_UP:
	case GO_DOWN:
		move_cursor(list, action == GO_UP ? -1 : 1);
		return true;
	case PAGE_UP:
	case PAGE_DOWN:
		move_page(list, page);
		move_cursor(list, page);
		return true;
	case GO_FIRST:
	case GO_LAST:
		list->cursor = action == GO_FIRST ? 0 : list->count;
		return true;
	default:
		return false;
	}
}

bool click_list(struct screen *screen, int row, int column)
{
	(void)column;
	struct list *list = (struct list *)screen;
	size_t before = list->cursor;
	if (row < 0 || list->first + (size_t)row >= list->count)
		return false;
	list->cursor = list->first + (size_t)row;
	return list->cursor == before;
}

void scroll_list(struct screen *screen, int rows)
{
	struct list *list = (struct list *)screen;
	move_page(list, rows);
	list->cursor = MIN(MAX(list->cursor, list->first),
			   list->first + (size_t)screen->viewer->height - 1);
}
