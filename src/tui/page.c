#include "tui/page.h"

#include <stdlib.h>
#include <string.h>

#define SHIFT_COLUMNS 8
#define NARROWEST_PROSE 16

static void empty_page(struct page *page)
{
	for (size_t i = 0; i < page->list.count; i++) {
		free(page->lines[i].label);
		free(page->lines[i].text);
		free(page->lines[i].note);
	}
	free(page->heading);
	page->list = (struct list){ .screen = page->list.screen };
	page->shift = 0;
}

void release_page(struct screen *screen)
{
	struct page *page = (struct page *)screen;
	empty_page(page);
	free(page->lines);
}

void start_page(struct page *page, struct columns columns, const char *heading, ...)
{
	empty_page(page);
	page->columns = columns;
	page->figures = page->list.screen.viewer->figures;
	va_list arguments;
	va_start(arguments, heading);
	page->heading = vformatted(heading, arguments);
	va_end(arguments);
}

struct line *add_line(struct page *page, const char *format, ...)
{
	page->lines =
		reserve(page->lines, &page->capacity, page->list.count + 1, sizeof *page->lines);
	struct line *line = &page->lines[page->list.count++];
	va_list arguments;
	va_start(arguments, format);
	*line = (struct line){ .text = vformatted(format, arguments) };
	va_end(arguments);
	return line;
}

// Where a row ends: at the last space that fits, or else after its one long word.
static const char *row_end(const char *text, const char *end, int room)
{
	if (end - text <= room)
		return end;
	const char *word = text + strspn(text, " "), *space = text + room;
	while (space > word && *space != ' ')
		space--;
	return space > word ? space : memchr(word, ' ', (size_t)(end - word)) ?: end;
}

void add_prose(struct page *page, enum ink ink, const char *text)
{
	const char *const continued = "   ";
	page->wrapped_to = pen_at(0).end;
	int width = MAX(page->wrapped_to, NARROWEST_PROSE);
	for (const char *indent = " "; *text;) {
		const char *line_end = strchrnul(text, '\n');
		const char *end = row_end(text, line_end, width - (int)strlen(indent));
		struct line *line = add_line(page, "%s%.*s", indent, (int)(end - text), text);
		line->ink = *end == '\n' && end > text && end[-1] == ':' ? INK_STRONG : ink;
		line->is_prose = true;
		indent = end == line_end ? " " : continued;
		text = end + !!*end;
	}
}

const void *chosen_item(const struct page *page)
{
	return page->list.count ? page->lines[page->list.cursor].item : NULL;
}

// ---- Finding lines

static bool matches(const struct line *line, const char *text)
{
	return *text && (strcasestr(line->text, text) || strcasestr(line->note ?: "", text) ||
			 strcasestr(line->label ?: "", text));
}

// Goes round at the ends.
static void find_match(struct page *page, size_t from, bool forward)
{
	size_t count = page->list.count;
	for (size_t i = 0; i < count; i++) {
		size_t row = (forward ? from + i : from + count - i) % count;
		if (matches(&page->lines[row], page->list.screen.viewer->text_search.text)) {
			jump_in_list(&page->list, row);
			return;
		}
	}
}

void search_page(struct screen *screen)
{
	struct page *page = (struct page *)screen;
	struct search *search = &screen->viewer->text_search;
	size_t count = 0;
	for (size_t i = 0; i < page->list.count; i++)
		count += matches(&page->lines[i], search->text);
	*search->outcome = '\0';
	if (count)
		snprintf(search->outcome, sizeof search->outcome, "%zu of %zu lines", count,
			 page->list.count);
	find_match(page, page->list.cursor, true);
}

// Lines of one weight are taken from the top.
static bool is_hotter(const struct line *a, const struct line *b)
{
	return magnitude(a->total) > magnitude(b->total) ||
	       (magnitude(a->total) == magnitude(b->total) && a < b);
}

// The heaviest line that comes after this one, or after none. Returns whether there is one.
static bool find_cooler(struct page *page, const struct line *than)
{
	const struct line *best = NULL;
	for (size_t i = 0; i < page->list.count; i++) {
		const struct line *line = &page->lines[i];
		if (line->total && (!than || is_hotter(than, line)) &&
		    (!best || is_hotter(line, best)))
			best = line;
	}
	if (best)
		jump_in_list(&page->list, (size_t)(best - page->lines));
	return best;
}

void find_hottest(struct page *page)
{
	find_cooler(page, NULL);
}

// ---- The screen

static void draw_line(const struct page *page, struct pen *pen, const struct line *line,
		      bool selected)
{
	const struct viewer *viewer = page->list.screen.viewer;
	enum ink faint = selected ? INK_SELECTED : INK_FAINT;
	if (page->columns.first && !line->is_prose)
		draw_weights(&page->figures, pen, page->columns, line->total, line->self);
	if (selected)
		mark_place(pen);
	draw_in(pen, faint, line->label ?: "");
	pen->ink = selected				     ? INK_SELECTED
		   : matches(line, viewer->text_search.text) ? INK_MATCH
							     : line->ink;
	draw_shifted(pen, line->text, page->shift);
	pen->ink = faint;
	if (line->note)
		draw_shifted(pen, line->note, MAX(page->shift - shown_width(line->text), 0));
	if (selected)
		draw_blanks(pen);
}

void draw_page(struct screen *screen)
{
	struct page *page = (struct page *)screen;
	if (page->wrapped_to && page->wrapped_to != pen_at(0).end) {
		size_t cursor = page->list.cursor;
		page->wrapped_to = 0;
		screen->ops->show(screen);
		page->list.cursor = cursor;
	}
	struct pen pen = body_pen(screen->viewer, -1);
	if (page->columns.first)
		draw_headings(&page->figures, &pen, page->columns);
	else
		take_columns(&pen, 1);
	pen.ink = INK_STRONG;
	draw_name(&pen, page->heading);
	for (int i = 0, rows = place_list(&page->list); i < rows; i++) {
		size_t row = page->list.first + (size_t)i;
		pen = body_pen(screen->viewer, i);
		draw_line(page, &pen, &page->lines[row], row == page->list.cursor);
	}
}

bool act_on_page(struct screen *screen, enum action action)
{
	struct page *page = (struct page *)screen;
	struct list *list = &page->list;
	if (!list->count)
		return false;
	if (action == GO_LEFT || action == GO_RIGHT)
		page->shift =
			MAX(page->shift + (action == GO_LEFT ? -SHIFT_COLUMNS : SHIFT_COLUMNS), 0);
	else if (action == NEXT_MATCH)
		find_match(page, list->cursor + 1, true);
	else if (action == PREVIOUS_MATCH)
		find_match(page, list->cursor + list->count - 1, false);
	else if (action != GO_HOT)
		return act_on_list(screen, action);
	else if (!find_cooler(page, &page->lines[list->cursor]))
		find_hottest(page);
	return true;
}
