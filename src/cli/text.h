// Printing text that came from a profile, so that it stays text.
#ifndef PM_CLI_TEXT_H
#define PM_CLI_TEXT_H

#include "cli/cli.h"

// Shows control characters as \xNN.
void put_text(FILE *to, const char *text);
void put_text_part(FILE *to, const char *text, size_t length);
// The same for one whole line, which the newline is added to.
PRINTF(2) void put_line(FILE *to, const char *format, ...);
// The same, cut in the middle to width columns unless that is 0. Returns the columns used.
size_t put_fitted(FILE *to, const char *text, size_t width);
// The same for a function's name, which is first abbreviated.
size_t put_name(FILE *to, const char *name, size_t width);
// Moves past one character of UTF-8, whatever the locale, and returns it.
wchar_t take_code(const unsigned char **at);
// The columns that put_text() takes.
size_t text_width(const char *text);
// Standard output's width, or 0 if it is not a terminal.
size_t terminal_width(void);

enum style {
	PLAIN,
	BOLD,
	DIM,
	RED,
	GREEN,
	YELLOW
};

// For what follows on standard output. Does nothing in a pipe or under NO_COLOR.
void put_style(enum style style);

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

// Never 0.0 or 100.0 unless it is exactly that.
double percent(int64_t part, int64_t whole);
// "12.5%" or "<0.1%", which may be in text.
const char *format_share(int64_t part, int64_t whole, char text[PM_WEIGHT_TEXT_SIZE]);
// RED, YELLOW or PLAIN.
enum style heat_of(int64_t part, int64_t whole);

// Columns of weights, each with its share of the whole, on standard output.
struct figures {
	int64_t whole;
	const char *unit;
	int width; // of a weight; 0 leaves only its share
};

struct figures figures_for(int64_t whole, const char *unit);
// A weight of 0 leaves the column blank.
void put_figure(const struct figures *figures, int64_t weight);
void put_figure_heading(const struct figures *figures, const char *heading);
// What a terminal has left after count columns, or 0 in a pipe.
size_t room_after(const struct figures *figures, size_t count);
// "cpu-clock: 1.25 s in all, over 2.00 s".
void describe_total(FILE *to, const struct pm_profile *profile, const char *event,
		    const struct figures *figures);
// The same on standard output, to start a table's first line.
void put_total(const struct pm_profile *profile, const char *event, const struct figures *figures);

#endif
