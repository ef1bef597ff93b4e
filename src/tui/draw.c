#include "tui/draw.h"

#include "cli/text.h"
#include "tui/memory.h"

#include <curses.h>
#include <langinfo.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define NARROWEST_WITH_BOTH_ENDS 16
#define SHADES 4
#define USUAL (-1) // the terminal's own colour
#define ALL(colour)                            \
	{                                      \
		colour, colour, colour, colour \
	}

// Colours are the text's or, for a box, the background's under black or white text.
static const struct look {
	attr_t attributes, without_colour;
	short of_8, of_256[SHADES];
} looks[INK_COUNT] = {
	[INK_PLAIN] = { 0, 0, USUAL, ALL(USUAL) },
	[INK_FAINT] = { A_DIM, A_DIM, USUAL, ALL(USUAL) },
	[INK_STRONG] = { A_BOLD, A_BOLD, USUAL, ALL(USUAL) },
	[INK_SELECTED] = { A_REVERSE, A_REVERSE, USUAL, ALL(USUAL) },
	[INK_TITLE] = { A_REVERSE | A_BOLD, A_REVERSE, COLOR_CYAN, ALL(31) },
	[INK_KEY] = { A_BOLD, A_BOLD, COLOR_CYAN, ALL(31) },
	[INK_WARNING] = { A_BOLD, A_BOLD, COLOR_RED, ALL(167) },
	[INK_MATCH] = { A_BOLD, A_BOLD | A_UNDERLINE, COLOR_MAGENTA, ALL(170) },
	[INK_HOT] = { 0, 0, COLOR_RED, ALL(203) },
	[INK_WARM] = { 0, 0, COLOR_YELLOW, ALL(172) },
	[INK_NEGATIVE] = { 0, 0, COLOR_CYAN, ALL(69) },
	[INK_KERNEL] = { 0, 0, COLOR_CYAN, ALL(68) },
	[INK_GENERATED] = { 0, 0, COLOR_GREEN, ALL(71) },
	[INK_BOX_NATIVE] = { 0, 0, COLOR_YELLOW, { 209, 215, 214, 216 } },
	[INK_BOX_INLINED] = { 0, 0, COLOR_YELLOW, { 222, 223, 221, 229 } },
	[INK_BOX_KERNEL] = { 0, 0, COLOR_CYAN, { 110, 117, 111, 153 } },
	[INK_BOX_GENERATED] = { 0, 0, COLOR_GREEN, { 114, 150, 113, 149 } },
	[INK_BOX_NEGATIVE] = { 0, A_DIM, COLOR_BLUE, ALL(69) },
	[INK_BOX_OTHER] = { 0, A_DIM, COLOR_WHITE, { 248, 250, 249, 251 } },
	[INK_BOX_MATCH] = { 0, A_BOLD | A_UNDERLINE, COLOR_MAGENTA, ALL(213) },
	[INK_BOX_SELECTED] = { A_BOLD, A_REVERSE, COLOR_RED, ALL(21) },
};

static attr_t attributes[INK_COUNT][SHADES];
static bool is_utf8;
static struct pen marked;

static void define_pair(int pair, enum ink ink, size_t shade)
{
	bool is_rich = COLORS >= 256;
	int colour = is_rich ? looks[ink].of_256[shade] : looks[ink].of_8;
	if (ink < INK_BOX_NATIVE)
		init_extended_pair(pair, colour, USUAL);
	else if (ink == INK_BOX_SELECTED || colour == COLOR_BLUE)
		init_extended_pair(pair, is_rich ? 231 : COLOR_WHITE, colour);
	else
		init_extended_pair(pair, is_rich ? 16 : COLOR_BLACK, colour);
}

void choose_inks(void)
{
	is_utf8 = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
	bool has_colour = !*(getenv("NO_COLOR") ?: "") && has_colors() && start_color() == OK &&
			  COLORS >= 8 && use_default_colors() == OK;
	short pair = 0;
	for (size_t ink = 0; ink < INK_COUNT; ink++) {
		const struct look *look = &looks[ink];
		for (size_t shade = 0; shade < SHADES; shade++) {
			if (has_colour && (COLORS >= 256 || !shade))
				define_pair(++pair, ink, shade);
			attributes[ink][shade] = has_colour ? look->attributes | COLOR_PAIR(pair)
							    : look->without_colour;
		}
	}
}

void start_picture(void)
{
	erase();
	marked = pen_at(0);
}

void mark_place(const struct pen *pen)
{
	marked = *pen;
}

void end_picture(bool shows_cursor)
{
	curs_set(shows_cursor);
	move(marked.y, MIN(marked.x, COLS - 1));
	refresh();
}

int row_count(void)
{
	return LINES;
}

struct pen pen_at(int y)
{
	return (struct pen){ .y = y, .end = y >= 0 && y < LINES ? COLS : 0 };
}

struct pen take_columns(struct pen *pen, int width)
{
	struct pen part = *pen;
	part.end = pen->x = MIN(pen->x + MAX(width, 0), pen->end);
	return part;
}

const char *glyph(enum glyph glyph)
{
	static const char *const glyphs[][2] = {
		[GLYPH_OPEN] = { "-", "▾" },	     [GLYPH_CLOSED] = { "+", "▸" },
		[GLYPH_FURTHER_LEFT] = { "<", "«" }, [GLYPH_FURTHER_RIGHT] = { ">", "»" },
		[GLYPH_EDGE] = { "|", "▏" },	     [GLYPH_THIN] = { ":", "░" },
		[GLYPH_SEPARATOR] = { "|", "·" },    [GLYPH_INLINED] = { ">", "↳" },
		[GLYPH_ELLIPSIS] = { "~", "…" },
	};
	return glyphs[glyph][is_utf8];
}

// One character, as it is to be shown.
struct shown {
	wchar_t text[sizeof "\\U0010ffff"];
	int width;
};

// They would reorder the rest of the row.
static bool sets_direction(wchar_t code)
{
	return (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

static struct shown next_character(const char **text)
{
	const unsigned char *at = (const unsigned char *)*text;
	wchar_t code = take_code(&at);
	*text = (const char *)at;
	if (code == L'…' && !is_utf8) // from pm_abbreviate()
		code = (wchar_t)btowc(*glyph(GLYPH_ELLIPSIS));
	struct shown shown = { { code }, code ? wcwidth(code) : -1 };
	if (shown.width < 0 || sets_direction(code))
		shown.width = swprintf(shown.text, COUNT(shown.text),
				       code < 0xa0	? L"\\x%02x"
				       : code <= 0xffff ? L"\\u%04x"
							: L"\\U%08x",
				       code);
	return shown;
}

int shown_width(const char *text)
{
	int width = 0;
	while (*text)
		width += next_character(&text).width;
	return width;
}

static void take_up(const struct pen *pen)
{
	attrset(attributes[pen->ink][pen->shade % SHADES]);
	move(pen->y, pen->x);
}

// Draws the characters that lie wholly in these columns of the text.
static void draw_part(struct pen *pen, const char *text, int from, int to)
{
	take_up(pen);
	bool has_base = false; // for a combining character
	for (int column = 0; *text;) {
		struct shown shown = next_character(&text);
		if (column + shown.width > to ||
		    pen->x + (column < from ? 0 : shown.width) > pen->end)
			break;
		if (column >= from && (shown.width || (has_base && pen->x < COLS))) {
			addwstr(shown.text);
			pen->x += shown.width;
			has_base = true;
		}
		column += shown.width;
	}
}

static void draw_cut(struct pen *pen, const char *text, int from, bool keeps_end)
{
	int room = pen->end - pen->x, width = room > 0 ? shown_width(text) : 0;
	if (width - from <= room) {
		draw_part(pen, text, from, width);
		return;
	}
	int tail = keeps_end ? (room - 1) / 2 : 0;
	draw_part(pen, text, from, from + room - 1 - tail);
	draw_part(pen, glyph(GLYPH_ELLIPSIS), 0, 1);
	if (tail)
		draw_part(pen, text, width - tail, width);
}

void draw_text(struct pen *pen, const char *text)
{
	draw_cut(pen, text, 0, false);
}

void draw_in(struct pen *pen, enum ink ink, const char *text)
{
	enum ink usual = pen->ink;
	pen->ink = ink;
	draw_text(pen, text);
	pen->ink = usual;
}

void draw_format(struct pen *pen, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = vformatted(format, arguments);
	va_end(arguments);
	draw_text(pen, text);
	free(text);
}

void draw_shifted(struct pen *pen, const char *text, int columns)
{
	draw_cut(pen, text, columns, false);
}

void draw_name(struct pen *pen, const char *name)
{
	int room = pen->end - pen->x;
	if (room <= 0)
		return;
	char *shorter = must_have(pm_abbreviate(name, (size_t)room));
	draw_cut(pen, shorter, 0, room >= NARROWEST_WITH_BOTH_ENDS);
	free(shorter);
}

void draw_blanks(struct pen *pen)
{
	take_up(pen);
	if (pen->x < pen->end)
		hline(' ', pen->end - pen->x);
	pen->x = pen->end;
}

void draw_bar(struct pen *pen, double share)
{
	static const char *const parts[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" };
	int eighths = (int)(MIN(share, 1) * 8 * (pen->end - pen->x) + 0.5);
	for (; eighths > 0; eighths -= 8)
		draw_text(pen, is_utf8 ? parts[MIN(eighths, 8)] : eighths >= 4 ? "#" : "");
	pen->x = pen->end;
}
