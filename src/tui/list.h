// A cursor in numbered rows, and the page that shows it.
#ifndef PM_TUI_LIST_H
#define PM_TUI_LIST_H

#include "tui/viewer.h"

// The first member of a screen that is a list.
struct list {
	struct screen screen;
	size_t count, cursor, first;
};

// Scrolls until the cursor is in sight, and returns how many rows the page has.
int place_list(struct list *list);
// The same, with the cursor in the middle if it was out of sight.
void jump_in_list(struct list *list, size_t row);
// These serve as a screen's operations.
bool act_on_list(struct screen *screen, enum action action);
bool click_list(struct screen *screen, int row, int column);
void scroll_list(struct screen *screen, int rows);

#endif
