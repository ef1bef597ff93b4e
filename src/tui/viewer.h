// The terminal viewer. It holds what all screens share: which samples count, the selected frame
// and the search. A screen is a file behind one table of operations, and keeps the rest.
#ifndef PM_TUI_VIEWER_H
#define PM_TUI_VIEWER_H

#include "cli/text.h"
#include "tui/draw.h"
#include "tui/keys.h"
#include "tui/memory.h"
#include "tui/terminal.h"

struct view_request {
	struct request request;
	const char **source_dirs;
	int intel_syntax;
};

// Which samples count and how they are added up, as in struct pm_call_tree_options.
struct scope {
	const struct pm_event *event;
	const char *comm;
	int32_t tid;
	enum pm_weight weight;
	bool by_line, thread_roots;
};

// For the options of any of the library's views.
#define COUNTING(scope) \
	.weight = (scope).weight, .event = (scope).event, .comm = (scope).comm, .tid = (scope).tid

struct search {
	char text[256];
	char outcome[64]; // such as "3 matches"; empty if there is none
};

struct viewer {
	const struct view_request *request;
	const struct pm_profile *profile;

	struct scope scope;
	unsigned turn;		// counts the scopes, so that a screen can tell that its own is old
	struct figures figures; // of the scope
	// A copy without a place in any tree. Its name is NULL until there is one.
	struct pm_call_node selected;
	struct walk *walks[2]; // top-down and inverted; NULL until shown

	// Screens of frames share one search. Each other starts its own.
	struct search frame_search, text_search;
	bool is_typing;

	struct screen *screens[SCREEN_COUNT]; // NULL until shown
	enum screen_id current;
	enum screen_id tab, frames_tab; // the last shown among the tabs, and among those of frames
	int body, height;		// the screen's first row, and how many it has
	bool is_done;
};

enum screen_kind {
	FRAMES_TAB,
	TEXT_TAB,
	POPUP,
};

// The first member of each screen's own struct, which starts as zeros.
struct screen {
	const struct screen_ops *ops;
	struct viewer *viewer;
};

struct screen_ops {
	const char *title;
	enum screen_kind kind;
	size_t size;
	const char *choosing; // what Enter does, or NULL
	// Catches up with the scope, the selection and the search.
	void (*show)(struct screen *screen);
	// The body, and the heading in the row above it.
	void (*draw)(struct screen *screen);
	// Returns false if the action means nothing here.
	bool (*act)(struct screen *screen, enum action action);
	// Returns true if that was on the selection. Row -1 is the heading.
	bool (*click)(struct screen *screen, int row, int column);
	void (*wheel)(struct screen *screen, int rows);
	// The search's text has changed.
	void (*search)(struct screen *screen);
	void (*release)(struct screen *screen); // may be NULL
};

extern const struct screen_ops tree_screen, inverted_screen, flat_screen, flame_screen,
	source_screen, instructions_screen, trust_screen, help_screen, events_screen,
	threads_screen;
extern const struct screen_ops *const screen_table[SCREEN_COUNT];

// viewer.c

// Returns when the user quits. The terminal must be open.
void run_viewer(const struct view_request *request, const struct pm_profile *profile);
void show_screen(struct viewer *viewer, enum screen_id id);
// Also closes a popup.
void change_scope(struct viewer *viewer, struct scope scope);
struct search *current_search(struct viewer *viewer);
bool same_function(const struct pm_call_node *a, const struct pm_call_node *b);

// border.c: the title, tabs, details and hints around a screen.

// Sets the body's rows for the terminal's size.
void lay_out(struct viewer *viewer);
void draw_viewer(struct viewer *viewer);
// SCREEN_COUNT if there is none.
enum screen_id tab_at(const struct viewer *viewer, int y, int x);
// A pen for a row of the body, or for the heading at -1.
struct pen body_pen(const struct viewer *viewer, int row);

// rows.c: what the rows of all screens have in common.

// Two weights, the first with a bar, in as many columns as the terminal can spare. There is no
// second if its heading is NULL.
struct columns {
	const char *first, *second;
};

void draw_headings(const struct figures *figures, struct pen *pen, struct columns columns);
void draw_weights(const struct figures *figures, struct pen *pen, struct columns columns,
		  int64_t first, int64_t second);
// A frame's name and place, in the rest of the row.
void draw_frame(struct pen *pen, const struct pm_call_node *frame, enum ink ink);
enum ink ink_of_frame(const struct pm_call_node *frame);
double magnitude(int64_t weight);

#endif
