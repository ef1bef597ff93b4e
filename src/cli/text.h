// Printing text that came from a profile, so that it stays text.
#ifndef PM_CLI_TEXT_H
#define PM_CLI_TEXT_H

#include "cli/cli.h"

// Shows control characters as \xNN.
void put_text(FILE *to, const char *text);
// The same for one whole line, which the newline is added to.
PRINTF(2) void put_line(FILE *to, const char *format, ...);
// The same, cut in the middle to about width characters.
void put_fitted(FILE *to, const char *text, size_t width);
// Standard output's width, or 0 if it is not a terminal.
size_t terminal_width(void);

// A weight in a unit that suits its size, such as "1.25 s". Returns text.
const char *format_weight(int64_t weight, const char *unit, char text[32]);
// Never 0.0 or 100.0 unless it is exactly that.
double percent(int64_t part, int64_t whole);

#endif
