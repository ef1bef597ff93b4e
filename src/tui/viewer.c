// Turns input into actions, and carries out those that are not one screen's own.
#include "tui/viewer.h"

#include "tui/walk.h"

#include <stdlib.h>
#include <string.h>

#define WHEEL_ROWS 3
#define TAB_COUNT (TRUST_SCREEN + 1)

const struct screen_ops *const screen_table[SCREEN_COUNT] = {
	[TREE_SCREEN] = &tree_screen,	  [INVERTED_SCREEN] = &inverted_screen,
	[FLAT_SCREEN] = &flat_screen,	  [FLAME_SCREEN] = &flame_screen,
	[SOURCE_SCREEN] = &source_screen, [INSTRUCTIONS_SCREEN] = &instructions_screen,
	[TRUST_SCREEN] = &trust_screen,	  [HELP_SCREEN] = &help_screen,
	[EVENTS_SCREEN] = &events_screen, [THREADS_SCREEN] = &threads_screen,
};

bool same_function(const struct pm_call_node *a, const struct pm_call_node *b)
{
	return a->name && b->name && strcmp(a->name, b->name) == 0 &&
	       strcmp(a->object, b->object) == 0;
}

struct search *current_search(struct viewer *viewer)
{
	return screen_table[viewer->current]->kind == FRAMES_TAB ? &viewer->frame_search
								 : &viewer->text_search;
}

void show_screen(struct viewer *viewer, enum screen_id id)
{
	const struct screen_ops *ops = screen_table[id];
	if (!viewer->screens[id]) {
		viewer->screens[id] = must_have(calloc(1, ops->size));
		*viewer->screens[id] = (struct screen){ ops, viewer };
	}
	viewer->current = id;
	if (ops->kind != POPUP)
		viewer->tab = id;
	if (ops->kind == FRAMES_TAB)
		viewer->frames_tab = id;
	viewer->text_search = (struct search){ 0 };
	viewer->is_typing = false;
	lay_out(viewer);
	ops->show(viewer->screens[id]);
}

void change_scope(struct viewer *viewer, struct scope scope)
{
	// The cheapest way to the total.
	const struct pm_top_options options = { sizeof options, PM_TOP_THREAD, COUNTING(scope) };
	struct pm_top *threads;
	must_succeed(pm_top_create(viewer->profile, &options, &threads));
	viewer->figures = figures_for(threads->total, threads->unit);
	pm_top_destroy(threads);
	viewer->scope = scope;
	viewer->turn++;
	show_screen(viewer, viewer->tab);
}

static void go_back(struct viewer *viewer)
{
	enum screen_kind kind = screen_table[viewer->current]->kind;
	if (kind != FRAMES_TAB)
		show_screen(viewer, kind == POPUP ? viewer->tab : viewer->frames_tab);
}

static void act_on_viewer(struct viewer *viewer, enum action action)
{
	struct scope scope = viewer->scope;
	bool in_popup = screen_table[viewer->current]->kind == POPUP;
	switch (action) {
	case NEXT_SCREEN:
	case PREVIOUS_SCREEN:
		show_screen(viewer, (viewer->tab + (action == NEXT_SCREEN ? 1 : TAB_COUNT - 1)) %
					    TAB_COUNT);
		return;
	case START_SEARCH:
		viewer->is_typing = true;
		return;
	case SWITCH_LINES:
		scope.by_line = !scope.by_line;
		break;
	case SWITCH_THREAD_ROOTS:
		scope.thread_roots = !scope.thread_roots;
		break;
	case SWITCH_WEIGHT:
		scope.weight =
			scope.weight == PM_WEIGHT_PERIOD ? PM_WEIGHT_SAMPLES : PM_WEIGHT_PERIOD;
		break;
	case REPAINT:
		forget_picture();
		return;
	case QUIT:
		viewer->is_done = !in_popup;
		if (in_popup)
			go_back(viewer);
		return;
	case GO_BACK:
		go_back(viewer);
		return;
	default:
		if (in_popup && action == SHOW(viewer->current))
			go_back(viewer);
		else if (action < SHOW(SCREEN_COUNT))
			show_screen(viewer, (enum screen_id)(action - SHOW_SCREEN));
		return;
	}
	change_scope(viewer, scope);
}

static void act(struct viewer *viewer, enum action action)
{
	struct screen *screen = viewer->screens[viewer->current];
	struct search *search = current_search(viewer);
	if (*search->text && (action == GO_BACK || action == START_SEARCH)) {
		*search->text = '\0';
		screen->ops->search(screen);
		if (action == GO_BACK)
			return;
	}
	if (!screen->ops->act(screen, action))
		act_on_viewer(viewer, action);
}

// Returns false if the key has its usual meaning.
static bool edit_search(struct viewer *viewer, int key)
{
	struct screen *screen = viewer->screens[viewer->current];
	struct search *search = current_search(viewer);
	size_t length = strlen(search->text), room = sizeof search->text - length;
	if (key == '\n') {
		viewer->is_typing = false;
		// In a menu it also chooses what was found.
		return screen->ops->kind != POPUP || !screen->ops->choosing || !*search->outcome;
	}
	if (key == ESCAPE || key == CONTROL('U') || (key == DELETE && !length)) {
		viewer->is_typing = key == CONTROL('U');
		length = 0;
	} else if (key == DELETE) {
		while (--length && (search->text[length] & 0xc0) == 0x80)
			;
	} else if (key >= ' ') {
		int size = snprintf(search->text + length, room, "%lc", (unsigned)key);
		length += size > 0 && (size_t)size < room ? (size_t)size : 0;
	} else {
		return false;
	}
	search->text[length] = '\0';
	screen->ops->search(screen);
	return true;
}

static void click(struct viewer *viewer, int y, int x)
{
	struct screen *screen = viewer->screens[viewer->current];
	enum screen_id tab = tab_at(viewer, y, x);
	int row = y - viewer->body;
	viewer->is_typing = false;
	if (tab != SCREEN_COUNT)
		act(viewer, SHOW(tab));
	else if (row >= -1 && row < viewer->height && screen->ops->click(screen, row, x))
		act(viewer, CHOOSE);
}

static void take_input(struct viewer *viewer, struct input input)
{
	struct screen *screen = viewer->screens[viewer->current];
	switch (input.kind) {
	case INPUT_END:
		viewer->is_done = true;
		break;
	case INPUT_KEY:
		if (!viewer->is_typing || !edit_search(viewer, input.key))
			act(viewer, action_of(input.key));
		break;
	case INPUT_CLICK:
		click(viewer, input.y, input.x);
		break;
	case INPUT_WHEEL:
		screen->ops->wheel(screen, WHEEL_ROWS * input.turns);
		break;
	case INPUT_RESIZE:
		lay_out(viewer);
		break;
	}
}

void run_viewer(const struct view_request *request, const struct pm_profile *profile)
{
	struct viewer viewer = { .request = request, .profile = profile };
	choose_inks();
	change_scope(&viewer,
		     (struct scope){
			     .event = pm_profile_event(profile, pm_profile_main_event(profile)),
			     .weight = request->request.weight,
			     .by_line = request->request.by,
		     });
	while (!viewer.is_done) {
		draw_viewer(&viewer);
		take_input(&viewer, read_input());
	}
	for (size_t i = 0; i < SCREEN_COUNT; i++) {
		if (viewer.screens[i] && screen_table[i]->release)
			screen_table[i]->release(viewer.screens[i]);
		free(viewer.screens[i]);
	}
	for (size_t i = 0; i < COUNT(viewer.walks); i++)
		destroy_walk(viewer.walks[i]);
}
