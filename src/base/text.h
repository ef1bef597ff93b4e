// Taking apart lines of text.
#ifndef PM_BASE_TEXT_H
#define PM_BASE_TEXT_H

#include "base/cursor.h"

static inline bool pm_is_blank(char character)
{
	return character == ' ' || character == '\t' || character == '\r';
}

static inline void pm_skip(struct pm_text *text, size_t length)
{
	text->at += length;
	text->length -= length;
}

static inline struct pm_text pm_trim(struct pm_text text)
{
	while (text.length && pm_is_blank(text.at[0]))
		pm_skip(&text, 1);
	while (text.length && pm_is_blank(text.at[text.length - 1]))
		text.length--;
	return text;
}

// Takes prefix if text starts with it.
static inline bool pm_take_prefix(struct pm_text *text, const char *prefix)
{
	size_t length = strlen(prefix);
	bool present = text->length >= length && memcmp(text->at, prefix, length) == 0;
	pm_skip(text, present ? length : 0);
	return present;
}

// Takes one line, or returns false and leaves a last one that has no newline.
static inline bool pm_take_line(struct pm_text *text, struct pm_text *line)
{
	const char *newline = memchr(text->at, '\n', text->length);
	if (!newline)
		return false;
	*line = (struct pm_text){ text->at, (size_t)(newline - text->at) };
	pm_skip(text, line->length + 1);
	return true;
}

// Takes a hexadecimal number that a blank follows, and trims the rest. A file's first number may
// have a byte order mark before it.
static inline bool pm_take_hex(struct pm_text *text, uint64_t *number)
{
	pm_take_prefix(text, "\uFEFF");
	*text = pm_trim(*text);
	pm_take_prefix(text, "0x");
	size_t digits = 0;
	for (*number = 0; digits < text->length; digits++) {
		unsigned character = (unsigned char)text->at[digits];
		if (character - '0' > 9 && (character | 0x20) - 'a' > 5)
			break;
		*number = *number << 4 | ((character & 15) + (character >> 6) * 9);
	}
	if (!digits || digits > 16 || digits == text->length || !pm_is_blank(text->at[digits]))
		return false;
	pm_skip(text, digits);
	*text = pm_trim(*text);
	return true;
}

#endif
