// The selected function's source lines, with inlined code below the line that calls it.
#include "tui/annotated.h"

#include <inttypes.h>
#include <string.h>

#define DEEPEST_INDENT 8

static void add_source(struct page *page, const struct pm_annotated_line *source)
{
	const char *text = source->text ?: source->line ? "" : "[no line]";
	struct line *line;
	if (source->depth) {
		line = add_line(page, "%*s%s %s", 2 * (int)MIN(source->depth, DEEPEST_INDENT), "",
				glyph(GLYPH_INLINED), text + strspn(text, " "));
		line->note = formatted("  %s:%" PRIu32 " %s", basename(source->file), source->line,
				       source->function);
	} else {
		line = add_line(page, "%s", text);
	}
	line->label = formatted("%5.0" PRIu32 " ", source->depth ? 0 : source->line);
	line->self = source->self;
	line->total = source->total;
	line->item = source;
}

static void add_function(struct page *page, const struct pm_annotated_function *function)
{
	const char *file = "";
	for (size_t i = 0; i < function->line_count; i++) {
		const struct pm_annotated_line *source = &function->lines[i];
		if (!source->depth && *source->file && strcmp(source->file, file) != 0)
			add_line(page, "%s", file = source->file)->ink = INK_KEY;
		add_source(page, source);
	}
	find_hottest(page);
}

static void show(struct screen *screen)
{
	struct annotated *own = (struct annotated *)screen;
	struct page *page = &own->page;
	const struct pm_annotated_function *function = annotate_selection(own, true);
	if (function)
		add_function(page, function);
	const struct pm_call_node *wanted = &screen->viewer->selected;
	for (size_t i = 0; wanted->line && i < page->list.count; i++) {
		const struct pm_annotated_line *source = page->lines[i].item;
		if (source && !source->depth && source->line == wanted->line &&
		    strcmp(source->file, wanted->file) == 0)
			jump_in_list(&page->list, i);
	}
}

static bool act(struct screen *screen, enum action action)
{
	const struct pm_annotated_line *source = chosen_item((struct page *)screen);
	if (action != CHOOSE || !source)
		return act_on_page(screen, action);
	show_screen(screen->viewer, INSTRUCTIONS_SCREEN);
	find_instruction(screen->viewer->screens[INSTRUCTIONS_SCREEN], source->file, source->line);
	return true;
}

const struct screen_ops source_screen = {
	"Source", TEXT_TAB,   sizeof(struct annotated),	    "instructions",
	show,	  .act = act, .release = release_annotated, PAGE_OPS,
};
