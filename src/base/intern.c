#include "base/intern.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <wchar.h>
#include <xxhash.h>

static const _Alignas(uint64_t) struct pm_string_header empty[2];
const char *const pm_empty = (const char *)&empty[1];

static const char *find_or_add(struct pm_strings *strings, const void *bytes, size_t length,
			       struct pm_probe probe)
{
	__auto_type table = &strings->table;
	if (!pm_index_reserve(&table->index) || !pm_reserve(table, 1))
		return pm_empty;
	for (uint32_t id; (id = pm_index_next(&table->index, &probe)) != PM_NO_ID;) {
		const char *known = table->at[id];
		if (pm_string_length(known) == length && memcmp(known, bytes, length) == 0)
			return known;
	}
	struct pm_string_header *header =
		pm_arena_alloc(&strings->arena, sizeof *header + length + 1);
	if (!header)
		return pm_empty;
	*header = (struct pm_string_header){ (uint32_t)table->count + 1, (uint32_t)length };
	pm_index_put(&table->index, probe, table->count);
	return table->at[table->count++] = memcpy(header + 1, bytes, length);
}

const char *pm_intern_bytes(struct pm_strings *strings, const void *bytes, size_t length)
{
	if (!length)
		return pm_empty;
	struct pm_probe probe = pm_probe_start((uint32_t)XXH3_64bits(bytes, length));
	pthread_mutex_lock(&strings->lock);
	const char *interned = find_or_add(strings, bytes, length, probe);
	pthread_mutex_unlock(&strings->lock);
	return interned;
}

static locale_t utf8;

static void load_utf8(void)
{
	utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

void pm_append_valid_text(struct pm_buffer *valid, const char *text, size_t length)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, load_utf8);
	locale_t previous = uselocale(utf8);
	for (size_t at = 0, size; at < length; at += size) {
		wchar_t character = 0;
		size = mbrtowc(&character, text + at, length - at, &(mbstate_t){ 0 });
		if (size && size <= length - at && character <= 0x10ffff) {
			pm_append(valid, text + at, size);
		} else {
			pm_append_text(valid, "\uFFFD");
			size = 1;
		}
	}
	uselocale(previous);
}

const char *pm_intern_text(struct pm_strings *strings, const char *text, size_t length)
{
	if (pm_is_ascii(text, length))
		return pm_intern_bytes(strings, text, length);
	PM_AUTO_FREE struct pm_buffer valid = { 0 };
	pm_append_valid_text(&valid, text, length);
	return pm_intern_bytes(strings, valid.at, valid.count);
}

const char *pm_intern(struct pm_strings *strings, const char *text)
{
	return text ? pm_intern_text(strings, text, strlen(text)) : pm_empty;
}

const char *pm_intern_format(struct pm_strings *strings, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	PM_AUTO_FREE char *text = pm_vsprintf(format, arguments);
	va_end(arguments);
	return pm_intern(strings, text);
}

void pm_strings_deinit(struct pm_strings *strings)
{
	pm_table_deinit(&strings->table);
	pm_arena_deinit(&strings->arena);
}
