// The viewer has nothing to save, so running out of memory restores the terminal and ends it.
#ifndef PM_TUI_MEMORY_H
#define PM_TUI_MEMORY_H

#include "cli/cli.h"

#include <stdarg.h>

#define NEVER_NULL __attribute__((returns_nonnull))

// For calls that can fail in no other way.
void must_succeed(struct pm_error *error);
NEVER_NULL void *must_have(void *allocated);
// Makes room for at least count items. New ones are zero.
NEVER_NULL void *reserve(void *items, size_t *capacity, size_t count, size_t item_size);
// A string to free.
#define formatted(...)                                                               \
	({                                                                           \
		char *text_;                                                         \
		(char *)must_have(asprintf(&text_, __VA_ARGS__) < 0 ? NULL : text_); \
	})
NEVER_NULL __attribute__((format(printf, 1, 0))) char *vformatted(const char *format,
								  va_list arguments);

// A string that is printed piece by piece.
struct text {
	FILE *stream;
	char *bytes; // to free, once ended
	size_t size;
};

FILE *start_text(struct text *text);
char *end_text(struct text *text);

#endif
