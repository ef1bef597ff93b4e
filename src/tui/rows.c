#include "tui/viewer.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SHARE_WIDTH 7 // with the space after it
#define NARROWEST_NAME 12

// What a terminal of at least some width has room for.
static const struct layout {
	int least_width, bar_width;
	bool has_weights, has_second_share;
} layouts[] = { { 110, 10, true, true }, { 70, 6, true, false }, { 46, 4, false, true }, { 0 } };

static const struct layout *layout_for(const struct pen *pen)
{
	const struct layout *layout = layouts;
	while (pen->end < layout->least_width)
		layout++;
	return layout;
}

double magnitude(int64_t weight)
{
	return fabs((double)weight);
}

// A number is never cut: if it is too wide, it pushes on the rest of its row.
static void draw_number(struct pen *pen, enum ink ink, int width, const char *text)
{
	take_columns(pen, width - 1 - (int)strlen(text));
	draw_in(pen, ink, text);
	take_columns(pen, 1);
}

// With room for a sign, if a difference of two profiles may need it.
static int weight_width(const struct figures *figures)
{
	return figures->width + 2;
}

void draw_headings(const struct figures *figures, struct pen *pen, struct columns columns)
{
	const struct layout *layout = layout_for(pen);
	int width = layout->has_weights ? weight_width(figures) : SHARE_WIDTH;
	draw_number(pen, INK_FAINT, width, columns.first);
	take_columns(pen,
		     (layout->has_weights ? SHARE_WIDTH : !!layout->bar_width) + layout->bar_width);
	if (columns.second && layout->least_width) {
		draw_number(pen, INK_FAINT, width, columns.second);
		take_columns(pen,
			     layout->has_weights && layout->has_second_share ? SHARE_WIDTH : 0);
	}
	take_columns(pen, !!layout->bar_width);
	pen->ink = INK_FAINT;
}

static enum ink ink_of_weight(int64_t weight, int64_t whole)
{
	enum style heat = heat_of(weight, whole);
	return weight < 0	? INK_NEGATIVE
	       : heat == RED	? INK_HOT
	       : heat == YELLOW ? INK_WARM
				: INK_PLAIN;
}

static void draw_weight(const struct figures *figures, struct pen *pen, int64_t weight,
			bool with_share)
{
	char text[PM_WEIGHT_TEXT_SIZE];
	if (layout_for(pen)->has_weights)
		draw_number(pen, INK_PLAIN, weight_width(figures),
			    weight ? pm_weight_text(weight, figures->unit, text) : "");
	if (with_share)
		draw_number(pen, ink_of_weight(weight, figures->whole), SHARE_WIDTH,
			    weight && figures->whole ? format_share(weight, figures->whole, text)
						     : "");
}

void draw_weights(const struct figures *figures, struct pen *pen, struct columns columns,
		  int64_t first, int64_t second)
{
	const struct layout *layout = layout_for(pen);
	int64_t whole = figures->whole;
	draw_weight(figures, pen, first, true);
	struct pen bar = take_columns(pen, layout->bar_width);
	bar.ink = ink_of_weight(first, whole);
	draw_bar(&bar, whole ? magnitude(first) / magnitude(whole) : 0);
	take_columns(pen, layout->bar_width && !layout->has_weights);
	if (columns.second)
		draw_weight(figures, pen, second, layout->has_second_share);
	take_columns(pen, !!layout->bar_width);
}

enum ink ink_of_frame(const struct pm_call_node *frame)
{
	static const enum ink inks[] = { [PM_FRAME_KERNEL] = INK_KERNEL,
					 [PM_FRAME_GENERATED] = INK_GENERATED,
					 [PM_FRAME_THREAD] = INK_STRONG };
	return inks[frame->kind];
}

void draw_frame(struct pen *pen, const struct pm_call_node *frame, enum ink ink)
{
	const char *mark = frame->inlined ? " (inlined)" : "";
	const char *path = *frame->file ? frame->file : *frame->name == '[' ? "" : frame->object;
	char *place =
		formatted("  %s%s%.0" PRIu32, basename(path), frame->line ? ":" : "", frame->line);
	int room = pen->end - pen->x - NARROWEST_NAME, place_width = shown_width(place);
	// The name comes first, but for a line, which tells rows of one name apart.
	int kept = MIN((int)strlen(mark) + (frame->line ? place_width : 0), MAX(room, 0));
	if (ink == INK_SELECTED)
		mark_place(pen);
	pen->ink = ink;
	pen->end -= kept;
	draw_name(pen, frame->name);
	pen->end += kept;
	pen->ink = ink == INK_SELECTED ? ink : INK_FAINT;
	draw_text(pen, mark);
	if (frame->line || place_width <= pen->end - pen->x)
		draw_name(pen, place);
	if (ink == INK_SELECTED)
		draw_blanks(pen);
	free(place);
}
