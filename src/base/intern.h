// Interned strings: equal strings of one set have equal pointers, which stay valid as long as the
// set. Any thread may add. Ids therefore depend on timing, and must never order an output.
#ifndef PM_BASE_INTERN_H
#define PM_BASE_INTERN_H

#include "base/table.h"

#include <pthread.h>

struct pm_string_header {
	uint32_t id, length;
};

// All zeros is an empty set.
struct pm_strings {
	pthread_mutex_t lock;
	PM_TABLE(const char *) table;
	struct pm_arena arena;
};

// The empty string of every set, with id 0. Adding also gives it when memory runs out.
extern const char *const pm_empty;

// Any bytes, such as a path to open or an array of structs, which stay aligned.
const char *pm_intern_bytes(struct pm_strings *strings, const void *bytes, size_t length);
// Text to show: each byte that is not valid UTF-8 becomes U+FFFD.
const char *pm_intern_text(struct pm_strings *strings, const char *text, size_t length);
const char *pm_intern(struct pm_strings *strings, const char *text);
PM_PRINTF(2) const char *pm_intern_format(struct pm_strings *strings, const char *format, ...);
void pm_strings_deinit(struct pm_strings *strings);

// Appends text as pm_intern_text() would have it.
void pm_append_valid_text(struct pm_buffer *valid, const char *text, size_t length);

static inline bool pm_is_ascii(const char *text, size_t length)
{
	uint8_t all_bits = 0;
	for (size_t i = 0; i < length; i++)
		all_bits |= (uint8_t)text[i];
	return all_bits < 0x80;
}

static inline uint32_t pm_string_id(const char *interned)
{
	return ((const struct pm_string_header *)interned)[-1].id;
}

static inline uint32_t pm_string_length(const char *interned)
{
	return ((const struct pm_string_header *)interned)[-1].length;
}

// Only while no thread adds.
static inline const char *pm_string_with_id(const struct pm_strings *strings, uint32_t id)
{
	return id ? strings->table.at[id - 1] : pm_empty;
}

// One more than the greatest id so far.
static inline size_t pm_strings_count(const struct pm_strings *strings)
{
	return strings->table.count + 1;
}

static inline bool pm_starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

static inline bool pm_ends_with(const char *text, const char *end)
{
	size_t length = strlen(text), end_length = strlen(end);
	return length >= end_length && strcmp(text + length - end_length, end) == 0;
}

static inline const char *pm_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

#endif
