// A screen that is lines of text, with or without weights. Its own file only has to write them.
#ifndef PM_TUI_PAGE_H
#define PM_TUI_PAGE_H

#include "tui/list.h"

struct line {
	char *label, *text, *note; // the first and last are faint, and may be NULL
	enum ink ink;
	bool is_prose; // it has the whole row
	int64_t self, total;
	const void *item; // what it stands for, or NULL
};

struct page {
	struct list list;
	char *heading;
	struct columns columns; // for total and self; NULL if there are none
	struct figures figures; // at first the scope's
	struct line *lines;
	size_t capacity;
	int wrapped_to; // the terminal's width, if there is prose
	int shift;	// columns scrolled out to the left
};

// Empties it.
PRINTF(3) void start_page(struct page *page, struct columns columns, const char *heading, ...);
// The line lasts until the next is added. The page frees its strings.
PRINTF(2) struct line *add_line(struct page *page, const char *format, ...);
// Adds each line of the text, wrapped to the terminal's width.
void add_prose(struct page *page, enum ink ink, const char *text);
// The item of the line at the cursor, or NULL.
const void *chosen_item(const struct page *page);
// Goes to the heaviest line.
void find_hottest(struct page *page);

// These serve as a screen's operations.
void draw_page(struct screen *screen);
bool act_on_page(struct screen *screen, enum action action);
void search_page(struct screen *screen);
void release_page(struct screen *screen);

#define PAGE_OPS .draw = draw_page, .click = click_list, .wheel = scroll_list, .search = search_page

#endif
