// Drawing on the terminal. All text passes through here: it is UTF-8, and whatever the terminal
// would obey or cannot show becomes an escape such as \x1b.
#ifndef PM_TUI_DRAW_H
#define PM_TUI_DRAW_H

#include "cli/cli.h"

#include <sys/param.h>

enum ink {
	INK_PLAIN,
	INK_FAINT,
	INK_STRONG,
	INK_SELECTED,
	INK_TITLE,
	INK_KEY,
	INK_WARNING,
	INK_MATCH,
	INK_HOT,
	INK_WARM,
	INK_NEGATIVE,
	INK_KERNEL,
	INK_GENERATED,
	// The flame graph's boxes.
	INK_BOX_NATIVE,
	INK_BOX_INLINED,
	INK_BOX_KERNEL,
	INK_BOX_GENERATED,
	INK_BOX_NEGATIVE,
	INK_BOX_OTHER,
	INK_BOX_MATCH,
	INK_BOX_SELECTED,
	INK_COUNT,
};

enum glyph {
	GLYPH_OPEN,
	GLYPH_CLOSED,
	GLYPH_FURTHER_LEFT,
	GLYPH_FURTHER_RIGHT,
	GLYPH_EDGE,
	GLYPH_THIN,
	GLYPH_SEPARATOR,
	GLYPH_INLINED,
	GLYPH_ELLIPSIS,
};

// Writes along one row, and never at or past end.
struct pen {
	int y, x, end;
	enum ink ink;
	unsigned shade; // any number; it varies a box's colour
};

// Once the terminal is open.
void choose_inks(void);
// Around each picture. The terminal's cursor ends up at the last mark, which is how a screen
// reader finds the selection.
void start_picture(void);
void mark_place(const struct pen *pen);
void end_picture(bool shows_cursor);
int row_count(void);
// A pen for a whole row.
struct pen pen_at(int y);
// A pen for the next width columns, which this one skips.
struct pen take_columns(struct pen *pen, int width);
// One column wide, and ASCII unless the locale is UTF-8.
const char *glyph(enum glyph glyph);
int shown_width(const char *text);

// Text that is too long loses its end.
void draw_text(struct pen *pen, const char *text);
void draw_in(struct pen *pen, enum ink ink, const char *text);
PRINTF(2) void draw_format(struct pen *pen, const char *format, ...);
// The same without the first columns.
void draw_shifted(struct pen *pen, const char *text, int columns);
// A name that is too long loses what is in its brackets, then its scopes or folders, and then
// its middle or end.
void draw_name(struct pen *pen, const char *name);
// Fills the pen's remaining columns with blanks, or with a bar for a share from 0 to 1.
void draw_blanks(struct pen *pen);
void draw_bar(struct pen *pen, double share);

#endif
