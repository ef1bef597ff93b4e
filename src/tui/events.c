// The menu of events, which in a pprof input are its sample types.
#include "tui/page.h"

static void show(struct screen *screen)
{
	struct page *page = (struct page *)screen;
	const struct viewer *viewer = screen->viewer;
	start_page(page, (struct columns){ 0 }, "Choose the event or sample type");
	const struct pm_event *event;
	for (size_t i = 0; (event = pm_profile_event(viewer->profile, i)); i++) {
		char text[PM_WEIGHT_TEXT_SIZE];
		struct line *line = add_line(page, "%s", event->name);
		line->label =
			formatted(" %14s  ", pm_weight_text(event->period, event->unit, text));
		line->item = event;
		if (event == viewer->scope.event)
			jump_in_list(&page->list, i);
	}
}

static bool act(struct screen *screen, enum action action)
{
	if (action != CHOOSE)
		return act_on_page(screen, action);
	struct scope scope = screen->viewer->scope;
	scope.event = chosen_item((struct page *)screen);
	change_scope(screen->viewer, scope);
	return true;
}

const struct screen_ops events_screen = {
	"Events", POPUP,      sizeof(struct page),     "choose",
	show,	  .act = act, .release = release_page, PAGE_OPS,
};
