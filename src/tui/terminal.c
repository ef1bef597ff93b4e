#include "tui/terminal.h"

#include "cli/text.h"
#include "tui/keys.h"
#include "tui/memory.h"

#include <curses.h>
#include <errno.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <term.h>
#include <unistd.h>

// How long the rest of a key's escape sequence may take.
#define ESCAPE_MILLISECONDS 25

static const int ending_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };

static SCREEN *session;
static FILE *keyboard;
static sigset_t usual_mask;
static volatile sig_atomic_t ending_signal;

enum exit_status check_terminal(void)
{
	if (!isatty(STDOUT_FILENO)) {
		put_line(stderr, "perfmill: standard output: not a terminal; perfmill tree and "
				 "perfmill top print text");
		return FAILED;
	}
	int found;
	bool is_known = setupterm(NULL, STDOUT_FILENO, &found) == OK;
	bool can_draw = is_known && cursor_address;
	if (is_known)
		del_curterm(cur_term);
	if (can_draw)
		return DONE;
	put_line(stderr, "perfmill: TERM=%s: %s; set TERM to your terminal's type, such as xterm",
		 getenv("TERM") ?: "", is_known ? "cannot move the cursor" : "unknown terminal");
	return FAILED;
}

static void note_signal(int number)
{
	ending_signal = number;
}

// Signals arrive only while waiting for input. So none is missed, and the handlers that curses has
// for resizing and Ctrl-Z never interrupt it.
static void hold_signals(void)
{
	sigset_t held;
	sigemptyset(&held);
	sigaddset(&held, SIGWINCH);
	sigaddset(&held, SIGTSTP);
	for (size_t i = 0; i < COUNT(ending_signals); i++) {
		sigaddset(&held, ending_signals[i]);
		if (signal(ending_signals[i], note_signal) == SIG_IGN)
			signal(ending_signals[i], SIG_IGN);
	}
	sigprocmask(SIG_BLOCK, &held, &usual_mask);
}

enum exit_status open_terminal(void)
{
	// Standard input may have been the profile.
	keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
	if (!keyboard) {
		put_line(stderr, "perfmill: /dev/tty: cannot read keys: %s; run this in a terminal",
			 strerror(errno));
		return FAILED;
	}
	setlocale(LC_CTYPE, "");
	hold_signals();
	unsetenv("LINES"); // these would pin the size
	unsetenv("COLUMNS");
	session = must_have(newterm(NULL, stdout, keyboard));
	cbreak();
	noecho();
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(ESCAPE_MILLISECONDS);
	mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
	mouseinterval(0);
	return DONE;
}

void close_terminal(void)
{
	if (!session)
		return;
	endwin();
	delscreen(session);
	session = NULL;
	if (keyboard != stdin)
		(void)fclose(keyboard);
	for (size_t i = 0; i < COUNT(ending_signals); i++)
		if (signal(ending_signals[i], SIG_DFL) == SIG_IGN)
			signal(ending_signals[i], SIG_IGN);
	if (ending_signal)
		raise(ending_signal);
	sigprocmask(SIG_SETMASK, &usual_mask, NULL);
}

// curses reports a burst of mouse events as one key.
static bool read_mouse(struct input *input)
{
	*input = (struct input){ .kind = INPUT_WHEEL };
	MEVENT event;
	while (getmouse(&event) == OK) {
		if (event.bstate & BUTTON1_PRESSED) {
			*input = (struct input){ .kind = INPUT_CLICK, .y = event.y, .x = event.x };
			return true;
		}
		input->turns +=
			!!(event.bstate & BUTTON5_PRESSED) - !!(event.bstate & BUTTON4_PRESSED);
	}
	return input->turns;
}

// Terminals differ in what Enter and Backspace send.
static int key_of(bool is_special, int code)
{
	if (is_special)
		return code == KEY_ENTER ? '\n' : code == KEY_BACKSPACE ? DELETE : SPECIAL(code);
	return code == '\b' ? DELETE : code;
}

struct input read_input(void)
{
	struct pollfd waiting = { .fd = fileno(keyboard), .events = POLLIN };
	while (!ending_signal && !(waiting.revents & (POLLHUP | POLLERR | POLLNVAL))) {
		struct input input;
		wint_t code;
		int got = get_wch(&code);
		if (got == ERR)
			ppoll(&waiting, 1, NULL, &usual_mask);
		else if (got == KEY_CODE_YES && code == KEY_RESIZE)
			return (struct input){ .kind = INPUT_RESIZE };
		else if (got != KEY_CODE_YES || code != KEY_MOUSE)
			return (struct input){ INPUT_KEY,
					       .key = key_of(got == KEY_CODE_YES, (int)code) };
		else if (read_mouse(&input))
			return input;
	}
	return (struct input){ .kind = INPUT_END };
}

void forget_picture(void)
{
	clearok(curscr, true);
}
