// What surrounds a screen. From the top: title, tabs, heading, body, two rows of details, hints.
// A low terminal does without more and more of them.
#include "tui/viewer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define ROWS_FOR_HINTS 3
#define ROWS_FOR_TITLE 6
#define ROWS_FOR_TABS 10
#define ROWS_FOR_DETAILS 16
#define TABS_ROW 1
#define DETAIL_ROWS 2

static bool has_details(const struct viewer *viewer)
{
	return row_count() >= ROWS_FOR_DETAILS && screen_table[viewer->current]->kind == FRAMES_TAB;
}

void lay_out(struct viewer *viewer)
{
	int rows = row_count();
	viewer->body = rows >= ROWS_FOR_TABS ? 3 : rows >= ROWS_FOR_TITLE ? 2 : 0;
	viewer->height = rows - viewer->body - (rows >= ROWS_FOR_HINTS) -
			 (has_details(viewer) ? DETAIL_ROWS : 0);
}

struct pen body_pen(const struct viewer *viewer, int row)
{
	return pen_at(viewer->body + row);
}

static void draw_title(const struct viewer *viewer)
{
	const struct scope *scope = &viewer->scope;
	const struct request *request = &viewer->request->request;
	const char *separator = glyph(GLYPH_SEPARATOR);
	struct text title;
	FILE *to = start_text(&title);
	describe_total(to, viewer->profile, scope->event->name, &viewer->figures);
	if (scope->comm)
		fprintf(to, " %s thread %s", separator, scope->comm);
	if (scope->tid)
		fprintf(to, " %" PRId32, scope->tid);
	if (scope->by_line)
		fprintf(to, " %s by line", separator);
	end_text(&title);

	struct pen pen = pen_at(0);
	pen.ink = INK_TITLE;
	draw_text(&pen, " ");
	// The input's name gives way to the figures.
	struct pen name = pen;
	name.end = MAX(pen.end - shown_width(title.bytes) - 3, pen.end / 5);
	draw_name(&name,
		  strcmp(*request->inputs, "-") ? basename(*request->inputs) : "standard input");
	if (request->input_count > 1)
		draw_format(&name, " +%zu", request->input_count - 1);
	pen.x = name.x;
	draw_format(&pen, " %s %s", separator, title.bytes);
	draw_blanks(&pen);
	free(title.bytes);
}

static bool has_doubts(const struct pm_profile *profile)
{
	return *pm_profile_trust(profile, PM_TRUST_ALL_EVENTS)->advice ||
	       pm_profile_warning(profile, 0);
}

// A narrow terminal has only the keys of the tabs that are not shown.
static const char *tab_title(const struct viewer *viewer, enum screen_id id)
{
	int all = 0;
	for (size_t i = 0; i <= HELP_SCREEN; i++)
		all += (int)(strlen(" 1  ") + strlen(screen_table[i]->title));
	return id == viewer->current || all <= pen_at(TABS_ROW).end ? screen_table[id]->title : "";
}

static bool is_flagged(const struct viewer *viewer, enum screen_id id)
{
	return id == TRUST_SCREEN && has_doubts(viewer->profile);
}

static int tab_width(const struct viewer *viewer, enum screen_id id)
{
	const char *title = tab_title(viewer, id);
	return (int)(strlen(*title ? " 1  " : " 1 ") + strlen(title)) + is_flagged(viewer, id);
}

enum screen_id tab_at(const struct viewer *viewer, int y, int x)
{
	for (enum screen_id id = 0;
	     y == TABS_ROW && row_count() >= ROWS_FOR_TABS && id <= HELP_SCREEN; id++)
		if ((x -= tab_width(viewer, id)) < 0)
			return id;
	return SCREEN_COUNT;
}

static void draw_tabs(const struct viewer *viewer)
{
	struct pen row = pen_at(TABS_ROW);
	for (enum screen_id id = 0; id <= HELP_SCREEN; id++) {
		char key[KEY_NAME_SIZE];
		const char *title = tab_title(viewer, id);
		struct pen pen = take_columns(&row, tab_width(viewer, id));
		pen.ink = id == viewer->current ? INK_SELECTED : INK_KEY;
		draw_format(&pen, " %s", key_for(SHOW(id), key));
		pen.ink = id == viewer->current ? INK_SELECTED : INK_PLAIN;
		draw_format(&pen, "%s%s", *title ? " " : "", title);
		if (is_flagged(viewer, id))
			draw_in(&pen, pen.ink ?: INK_WARNING, "!");
		draw_blanks(&pen);
	}
}

static void draw_exactly(const struct viewer *viewer, struct pen *pen, const char *heading,
			 int64_t weight)
{
	char text[PM_WEIGHT_TEXT_SIZE];
	int64_t whole = viewer->figures.whole;
	draw_in(pen, INK_FAINT, heading);
	draw_format(pen, " %s %.3f%%  ", pm_weight_text(weight, viewer->figures.unit, text),
		    whole && weight ? 100.0 * (double)weight / (double)whole : 0);
}

static void draw_details(const struct viewer *viewer)
{
	const struct pm_call_node *frame = &viewer->selected;
	if (!frame->name)
		return;
	struct pen pen = body_pen(viewer, viewer->height);
	pen.ink = INK_TITLE;
	draw_text(&pen, " ");
	draw_name(&pen, frame->name);
	draw_blanks(&pen);

	pen = body_pen(viewer, viewer->height + 1);
	draw_text(&pen, " ");
	draw_exactly(viewer, &pen, "total", frame->total);
	draw_exactly(viewer, &pen, "self", frame->self);
	draw_text(&pen, frame->inlined ? "inlined  " : "");
	char *place = formatted("%s%s%.0" PRIu32 "%s%s", frame->file, frame->line ? ":" : "",
				frame->line, *frame->file && *frame->object ? " in " : "",
				*frame->file ? basename(frame->object) : frame->object);
	draw_name(&pen, place);
	free(place);
}

// Leaves it out if it does not fit whole.
static void draw_hint(struct pen *pen, enum action action, const char *hint)
{
	char text[KEY_NAME_SIZE];
	const char *key = key_for(action, text);
	if (!hint || pen->x + (int)(strlen(key) + strlen(hint)) + 2 > pen->end)
		return;
	pen->x++;
	draw_in(pen, INK_KEY, key);
	draw_format(pen, " %s", hint);
	pen->x++;
}

static void draw_hints(const struct viewer *viewer, struct pen *pen)
{
	const struct screen_ops *ops = screen_table[viewer->current];
	bool of_frames = ops->kind == FRAMES_TAB;
	draw_hint(pen, SHOW(HELP_SCREEN), ops->kind == POPUP ? NULL : "help");
	draw_hint(pen, QUIT, ops->kind == POPUP ? "close" : "quit");
	draw_hint(pen, START_SEARCH, "search");
	draw_hint(pen, CHOOSE, ops->choosing);
	draw_hint(pen, GO_BACK, ops->kind == TEXT_TAB ? "back" : NULL);
	if (!of_frames)
		return;
	draw_hint(pen, SHOW(EVENTS_SCREEN), pm_profile_event(viewer->profile, 1) ? "event" : NULL);
	draw_hint(pen, SHOW(THREADS_SCREEN), "thread");
	draw_hint(pen, SWITCH_LINES, viewer->scope.by_line ? "by function" : "by line");
	if (viewer->current == FLAT_SCREEN)
		draw_hint(pen, SWITCH_ORDER, "order");
	else
		draw_hint(pen, GO_HOT, "hot path");
	draw_hint(pen, SHOW(SOURCE_SCREEN), "source");
}

static void draw_search(struct viewer *viewer, struct pen *pen)
{
	const struct search *search = current_search(viewer);
	draw_in(pen, INK_KEY, "/");
	draw_shifted(pen, search->text, MAX(shown_width(search->text) - pen->end * 2 / 3, 0));
	if (viewer->is_typing)
		mark_place(pen);
	if (!*search->text)
		return;
	draw_text(pen, "   ");
	draw_in(pen, *search->outcome ? INK_MATCH : INK_WARNING,
		*search->outcome ? search->outcome : "no match");
	pen->x += 2;
	draw_hint(pen, NEXT_MATCH, viewer->is_typing ? NULL : "next");
	draw_hint(pen, GO_BACK, "clear");
}

void draw_viewer(struct viewer *viewer)
{
	struct screen *screen = viewer->screens[viewer->current];
	start_picture();
	screen->ops->draw(screen);
	if (row_count() >= ROWS_FOR_TITLE)
		draw_title(viewer);
	if (row_count() >= ROWS_FOR_TABS)
		draw_tabs(viewer);
	if (has_details(viewer))
		draw_details(viewer);
	struct pen pen = pen_at(row_count() - 1), cleared = pen;
	if (row_count() >= ROWS_FOR_HINTS || viewer->is_typing) {
		draw_blanks(&cleared);
		if (viewer->is_typing || *current_search(viewer)->text)
			draw_search(viewer, &pen);
		else
			draw_hints(viewer, &pen);
	}
	end_picture(viewer->is_typing);
}
