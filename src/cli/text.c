#include "cli/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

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

static const unsigned char *character_start(const unsigned char *at)
{
	while ((*at & 0xc0) == 0x80)
		at++;
	return at;
}

void put_fitted(FILE *to, const char *text, size_t width)
{
	const unsigned char *start = (const unsigned char *)text, *end = start + strlen(text);
	if (!width || (size_t)(end - start) <= width) {
		put_range(to, start, end);
		return;
	}
	put_range(to, start, character_start(start + (width - 1) / 2));
	fputs("…", to);
	put_range(to, character_start(end - width / 2), end);
}

size_t terminal_width(void)
{
	struct winsize size;
	return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

const char *format_weight(int64_t weight, const char *unit, char text[32])
{
	static const char *const times[] = { "ns", "us", "ms", "s" };
	if (strcmp(unit, "nanoseconds") != 0 || !weight) {
		snprintf(text, 32, "%" PRId64, weight);
		return text;
	}
	double value = (double)weight;
	size_t scale = 0;
	for (; scale + 1 < COUNT(times) && value >= 1000; scale++)
		value /= 1000;
	snprintf(text, 32, "%.*f %s", scale ? 2 : 0, value, times[scale]);
	return text;
}

double percent(int64_t part, int64_t whole)
{
	double exact = whole ? 100.0 * (double)part / (double)whole : 0;
	return part > 0 && exact < 0.1 ? 0.1 : part < whole && exact > 99.9 ? 99.9 : exact;
}
