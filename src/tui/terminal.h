// Taking the terminal over, reading from it, and giving it back however the viewer ends.
#ifndef PM_TUI_TERMINAL_H
#define PM_TUI_TERMINAL_H

#include "cli/cli.h"

struct input {
	enum {
		INPUT_END, // a signal asks to end, or the terminal has gone
		INPUT_KEY,
		INPUT_CLICK,
		INPUT_WHEEL,
		INPUT_RESIZE,
	} kind;
	int key;   // as in keys.h
	int y, x;  // of a click
	int turns; // of the wheel; negative is up
};

// Says why if there is no terminal to use. It changes nothing, so it can precede a long read.
enum exit_status check_terminal(void);
enum exit_status open_terminal(void);
struct input read_input(void);
// Has the next picture sent whole, over whatever another program wrote.
void forget_picture(void);
// Does not return if a signal ended the input.
void close_terminal(void);

#endif
