#include "tui/memory.h"

#include "cli/text.h"
#include "tui/terminal.h"

#include <stdlib.h>
#include <string.h>

void must_succeed(struct pm_error *error)
{
	if (!error)
		return;
	close_terminal();
	exit((int)report_error(error));
}

void *must_have(void *allocated)
{
	if (allocated)
		return allocated;
	close_terminal();
	put_line(stderr, "perfmill: out of memory; choose fewer samples, as with --time or --comm");
	exit(FAILED);
}

void *reserve(void *items, size_t *capacity, size_t count, size_t item_size)
{
	if (items && count <= *capacity)
		return items;
	size_t larger = 2 * count + 1;
	char *moved = must_have(reallocarray(items, larger, item_size));
	memset(moved + *capacity * item_size, 0, (larger - *capacity) * item_size);
	*capacity = larger;
	return moved;
}

char *vformatted(const char *format, va_list arguments)
{
	char *text;
	return must_have(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

FILE *start_text(struct text *text)
{
	return text->stream = must_have(open_memstream(&text->bytes, &text->size));
}

char *end_text(struct text *text)
{
	return must_have(fclose(text->stream) == 0 ? text->bytes : NULL);
}
