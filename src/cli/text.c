#include "cli/text.h"

#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#define PERCENT_WIDTH 9 // with the spaces around it
#define HOT_PERCENT 20
#define WARM_PERCENT 5

static void put_range(FILE *to, const unsigned char *at, const unsigned char *end)
{
	for (; at < end; at++) {
		bool wide_control = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
		at += wide_control;
		if (wide_control || *at < ' ' || *at == 0x7f)
			fprintf(to, "\\x%02x", *at);
		else
			putc_unlocked(*at, to);
	}
}

void put_text(FILE *to, const char *text)
{
	put_range(to, (const unsigned char *)text, (const unsigned char *)text + strlen(text));
}

void put_text_part(FILE *to, const char *text, size_t length)
{
	put_range(to, (const unsigned char *)text, (const unsigned char *)text + length);
}

void put_line(FILE *to, const char *format, ...)
{
	char *line;
	va_list arguments;
	va_start(arguments, format);
	if (vasprintf(&line, format, arguments) >= 0) {
		put_text(to, line);
		free(line);
	}
	va_end(arguments);
	putc('\n', to);
}

wchar_t take_code(const unsigned char **at)
{
	wchar_t code = *(*at)++;
	if (code >= 0xc0)
		code &= 0x7f >> __builtin_clz(~((unsigned)code << 24));
	while (code && (**at & 0xc0) == 0x80 && code < 0x10000)
		code = code << 6 | (*(*at)++ & 0x3f);
	return code;
}

// Moves past one character, and returns the columns that put_range() gives it.
static size_t take_character(const unsigned char **at)
{
	static locale_t utf8;
	wchar_t code = take_code(at);
	if (code < 0xa0)
		return code < ' ' || code >= 0x7f ? strlen("\\xNN") : 1;
	utf8 = utf8 ?: newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	locale_t before = uselocale(utf8);
	int width = wcwidth(code);
	uselocale(before);
	return width < 0 ? 1 : (size_t)width;
}

size_t text_width(const char *text)
{
	size_t width = 0;
	for (const unsigned char *at = (const unsigned char *)text; *at;)
		width += take_character(&at);
	return width;
}

size_t put_fitted(FILE *to, const char *text, size_t width)
{
	size_t left = text_width(text), used = 0;
	if (!width || left <= width) {
		put_text(to, text);
		return left;
	}
	const unsigned char *start = (const unsigned char *)text, *at = start;
	for (const unsigned char *next = at;; at = next) {
		size_t size = take_character(&next);
		if (used + size > (width - 1) / 2)
			break;
		used += size;
	}
	put_range(to, start, at);
	fputs("…", to);
	for (left -= used++; used + left > width;)
		left -= take_character(&at);
	put_text(to, (const char *)at);
	return used + left;
}

size_t put_name(FILE *to, const char *name, size_t width)
{
	char *shorter = width ? pm_abbreviate(name, width) : NULL;
	size_t used = put_fitted(to, shorter ?: name, width);
	free(shorter);
	return used;
}

size_t terminal_width(void)
{
	static long width = -1;
	struct winsize size;
	if (width < 0)
		width = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
	return (size_t)width;
}

void put_style(enum style style)
{
	static const char *const codes[] = { "0", "1", "2", "31", "32", "33" };
	static int wanted = -1;
	static enum style current;
	if (wanted < 0)
		wanted = isatty(STDOUT_FILENO) && !*(secure_getenv("NO_COLOR") ?: "") &&
			 strcmp(secure_getenv("TERM") ?: "dumb", "dumb") != 0;
	if (wanted && style != current)
		printf("\033[%s%sm", current && style ? "0;" : "", codes[style]);
	current = style;
}

double percent(int64_t part, int64_t whole)
{
	double exact = whole ? 100.0 * (double)part / (double)whole : 0;
	return exact > 0 && exact < 0.1			       ? 0.1
	       : part != whole && exact > 99.9 && exact <= 100 ? 99.9
							       : exact;
}

struct figures figures_for(int64_t whole, const char *unit)
{
	char text[PM_WEIGHT_TEXT_SIZE];
	int width = (int)strlen(pm_weight_text(whole, unit, text));
	int least = (int)strlen(!strchr(text, ' ')  ? "total"
				: strchr(text, 'B') ? "1023.99 MiB"
						    : "999.99 ms");
	return (struct figures){ whole, unit, width > least ? width : least };
}

const char *format_share(int64_t part, int64_t whole, char text[PM_WEIGHT_TEXT_SIZE])
{
	double exact = whole ? 100.0 * (double)part / (double)whole : 0;
	if (exact > 0 && exact < 0.05)
		return "<0.1%";
	snprintf(text, PM_WEIGHT_TEXT_SIZE, "%.1f%%", percent(part, whole));
	return text;
}

enum style heat_of(int64_t part, int64_t whole)
{
	double share = percent(part, whole);
	return share >= HOT_PERCENT ? RED : share >= WARM_PERCENT ? YELLOW : PLAIN;
}

void put_figure(const struct figures *figures, int64_t weight)
{
	char text[PM_WEIGHT_TEXT_SIZE];
	if (!weight) {
		printf("%*s", figures->width + PERCENT_WIDTH, "");
		return;
	}
	printf("%*s ", figures->width,
	       figures->width ? pm_weight_text(weight, figures->unit, text) : "");
	put_style(heat_of(weight, figures->whole));
	printf("%6s", format_share(weight, figures->whole, text));
	put_style(PLAIN);
	fputs("  ", stdout);
}

void put_figure_heading(const struct figures *figures, const char *heading)
{
	int after = figures->width ? PERCENT_WIDTH : 2;
	printf("%*s%*s", figures->width + PERCENT_WIDTH - after, heading, after, "");
}

size_t room_after(const struct figures *figures, size_t count)
{
	size_t width = terminal_width(), taken = count * ((size_t)figures->width + PERCENT_WIDTH);
	return !width ? 0 : width > taken ? width - taken : 1;
}

void describe_total(FILE *to, const struct pm_profile *profile, const char *event,
		    const struct figures *figures)
{
	char text[PM_WEIGHT_TEXT_SIZE];
	put_text(to, event);
	fprintf(to, ": %s", pm_weight_text(figures->whole, figures->unit, text));
	if (!strchr(text, ' ') && strcmp(figures->unit, "count") != 0) {
		putc(' ', to);
		put_text(to, figures->unit);
	}
	fputs(" in all", to);
	int64_t duration = (int64_t)pm_profile_summary(profile)->duration_ns;
	if (duration)
		fprintf(to, ", over %s", pm_weight_text(duration, "nanoseconds", text));
}

void put_total(const struct pm_profile *profile, const char *event, const struct figures *figures)
{
	describe_total(stdout, profile, event, figures);
}
