// What the user can ask for. One table binds keys to actions, and also makes the help.
#ifndef PM_TUI_KEYS_H
#define PM_TUI_KEYS_H

#include "cli/cli.h"

enum screen_id {
	TREE_SCREEN,
	INVERTED_SCREEN,
	FLAT_SCREEN,
	FLAME_SCREEN,
	SOURCE_SCREEN,
	INSTRUCTIONS_SCREEN,
	TRUST_SCREEN,
	HELP_SCREEN,
	EVENTS_SCREEN,
	THREADS_SCREEN,
	SCREEN_COUNT,
};

#define SHOW(screen_id) ((enum action)(SHOW_SCREEN + (screen_id)))

enum action {
	SHOW_SCREEN, // the first of one for each screen
	NO_ACTION = SHOW_SCREEN + SCREEN_COUNT,
	NEXT_SCREEN,
	PREVIOUS_SCREEN,
	GO_UP,
	GO_DOWN,
	GO_LEFT,
	GO_RIGHT,
	PAGE_UP,
	PAGE_DOWN,
	GO_FIRST,
	GO_LAST,
	CHOOSE,
	GO_BACK,
	GO_HOT,
	OPEN_ALL,
	CLOSE_ALL,
	START_SEARCH,
	NEXT_MATCH,
	PREVIOUS_MATCH,
	SWITCH_LINES,
	SWITCH_THREAD_ROOTS,
	SWITCH_WEIGHT,
	SWITCH_ORDER,
	REPAINT,
	QUIT,
};

// A key is a character, or one of curses' KEY_ codes made negative.
#define SPECIAL(code) (-(code))
#define CONTROL(letter) ((letter) - '@')
#define ESCAPE CONTROL('[')
#define DELETE 0x7f
#define KEY_NAME_SIZE 8

enum action action_of(int key);
// The name of an action's first key, which may be in text.
const char *key_for(enum action action, char text[KEY_NAME_SIZE]);
// The help, as plain text.
void print_keys(FILE *to);

#endif
