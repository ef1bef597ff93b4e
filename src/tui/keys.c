#include "tui/keys.h"

#include <curses.h>

struct binding {
	const char *heading; // NULL to go on under the last
	enum action action;
	int keys[2];
	const char *help;
};

static const struct binding bindings[] = {
	{ "Screens", SHOW(TREE_SCREEN), { '1' }, "the call tree, from the outermost frames" },
	{ NULL, SHOW(INVERTED_SCREEN), { '2', 'i' }, "the inverted tree: who calls what is hot" },
	{ NULL, SHOW(FLAT_SCREEN), { '3' }, "the flat list" },
	{ NULL, SHOW(FLAME_SCREEN), { '4', 'f' }, "the flame graph" },
	{ NULL, SHOW(SOURCE_SCREEN), { '5', 's' }, "the selected function's source" },
	{ NULL, SHOW(INSTRUCTIONS_SCREEN), { '6', 'a' }, "its instructions" },
	{ NULL, SHOW(TRUST_SCREEN), { '7' }, "how far to trust the profile" },
	{ NULL, NEXT_SCREEN, { '\t' }, "the next screen" },
	{ NULL, PREVIOUS_SCREEN, { SPECIAL(KEY_BTAB) }, "the previous screen" },
	{ NULL, SHOW(HELP_SCREEN), { '?', SPECIAL(KEY_F(1)) }, "this help" },
	{ NULL, REPAINT, { CONTROL('L') }, "paint the screen again" },
	{ NULL, QUIT, { 'q' }, "quit, or close the help or a menu" },

	{ "Moving", GO_UP, { SPECIAL(KEY_UP), 'k' }, "up" },
	{ NULL, GO_DOWN, { SPECIAL(KEY_DOWN), 'j' }, "down" },
	{ NULL, GO_LEFT, { SPECIAL(KEY_LEFT), 'h' }, "left; in a tree, close or go to the parent" },
	{ NULL, GO_RIGHT, { SPECIAL(KEY_RIGHT), 'l' }, "right; in a tree, open or go to a child" },
	{ NULL, PAGE_UP, { SPECIAL(KEY_PPAGE), CONTROL('B') }, "a page up" },
	{ NULL, PAGE_DOWN, { SPECIAL(KEY_NPAGE), CONTROL('F') }, "a page down" },
	{ NULL, GO_FIRST, { SPECIAL(KEY_HOME), 'g' }, "to the top" },
	{ NULL, GO_LAST, { SPECIAL(KEY_END), 'G' }, "to the bottom" },
	{ NULL, CHOOSE, { '\n', ' ' }, "open or close, zoom in, look closer, or choose" },
	{ NULL, GO_BACK, { ESCAPE, DELETE }, "end the search, zoom out, or go back" },
	{ NULL, GO_HOT, { 'p' }, "down the hot path, or to the next hottest line" },
	{ NULL, OPEN_ALL, { '+', '*' }, "open all below the selection" },
	{ NULL, CLOSE_ALL, { '-' }, "close all below the selection" },

	{ "Searching", START_SEARCH, { '/' }, "search names and files as you type" },
	{ NULL, NEXT_MATCH, { 'n' }, "the next match" },
	{ NULL, PREVIOUS_MATCH, { 'N' }, "the previous match" },

	{ "What counts", SHOW(EVENTS_SCREEN), { 'e' }, "choose the event or sample type" },
	{ NULL, SHOW(THREADS_SCREEN), { 't' }, "choose a thread" },
	{ NULL, SWITCH_THREAD_ROOTS, { 'T' }, "thread names as the outermost frames, or not" },
	{ NULL, SWITCH_LINES, { 'L' }, "add up by function or by line" },
	{ NULL, SWITCH_WEIGHT, { 'w' }, "weigh by period or count samples" },
	{ NULL, SWITCH_ORDER, { 'o' }, "order the flat list by self or by total" },
};

static const struct {
	int key;
	const char *name;
} key_names[] = {
	{ SPECIAL(KEY_UP), "Up" },
	{ SPECIAL(KEY_DOWN), "Down" },
	{ SPECIAL(KEY_LEFT), "Left" },
	{ SPECIAL(KEY_RIGHT), "Right" },
	{ SPECIAL(KEY_PPAGE), "PgUp" },
	{ SPECIAL(KEY_NPAGE), "PgDn" },
	{ SPECIAL(KEY_HOME), "Home" },
	{ SPECIAL(KEY_END), "End" },
	{ SPECIAL(KEY_BTAB), "Shift-Tab" },
	{ SPECIAL(KEY_F(1)), "F1" },
	{ '\t', "Tab" },
	{ '\n', "Enter" },
	{ ' ', "Space" },
	{ ESCAPE, "Esc" },
	{ DELETE, "Backspace" },
};

enum action action_of(int key)
{
	for (size_t i = 0; key && i < COUNT(bindings); i++)
		for (size_t j = 0; j < COUNT(bindings[i].keys); j++)
			if (bindings[i].keys[j] == key)
				return bindings[i].action;
	return NO_ACTION;
}

static const char *name_key(int key, char text[KEY_NAME_SIZE])
{
	for (size_t i = 0; i < COUNT(key_names); i++)
		if (key_names[i].key == key)
			return key_names[i].name;
	snprintf(text, KEY_NAME_SIZE, "%s%c", key < ' ' ? "Ctrl-" : "",
		 key < ' ' ? key + '@' : key);
	return text;
}

const char *key_for(enum action action, char text[KEY_NAME_SIZE])
{
	const struct binding *binding = bindings;
	while (binding->action != action)
		binding++;
	return name_key(binding->keys[0], text);
}

void print_keys(FILE *to)
{
	const int keys_width = 18;
	for (const struct binding *binding = bindings; binding < bindings + COUNT(bindings);
	     binding++) {
		if (binding->heading)
			fprintf(to, "%s%s:\n", binding == bindings ? "" : "\n", binding->heading);
		char text[KEY_NAME_SIZE];
		int width = 0;
		for (size_t i = 0; i < COUNT(binding->keys) && binding->keys[i]; i++)
			width += fprintf(to, "%s%s", i ? ", " : "  ",
					 name_key(binding->keys[i], text));
		fprintf(to, "%*s%s\n", keys_width - width, "", binding->help);
	}
	fputs("\nMouse:\n"
	      "  A click selects, and a click on the selection acts as Enter. The wheel scrolls.\n",
	      to);
}
