// Taking apart lines of text.
#ifndef PM_BASE_TEXT_H
#define PM_BASE_TEXT_H

#include "base/cursor.h"

#define PM_TEXT(literal) ((struct pm_text){ literal, sizeof(literal) - 1 })

static inline bool pm_is_digit(char character)
{
	return character >= '0' && character <= '9';
}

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

static inline bool pm_starts_with_text(struct pm_text text, const char *prefix)
{
	return pm_take_prefix(&text, prefix);
}

static inline bool pm_take_suffix(struct pm_text *text, const char *suffix)
{
	size_t length = strlen(suffix);
	bool present = text->length >= length &&
		       memcmp(text->at + text->length - length, suffix, length) == 0;
	text->length -= present ? length : 0;
	return present;
}

// Takes what comes before the separator, or everything, and drops the separator.
static inline struct pm_text pm_take_until(struct pm_text *text, char separator)
{
	const char *found = memchr(text->at, separator, text->length);
	struct pm_text part = { text->at, found ? (size_t)(found - text->at) : text->length };
	pm_skip(text, part.length + (found != NULL));
	return part;
}

// Takes the first word and the blanks before it.
static inline struct pm_text pm_take_word(struct pm_text *text)
{
	size_t start = 0;
	while (start < text->length && pm_is_blank(text->at[start]))
		start++;
	size_t end = start;
	while (end < text->length && !pm_is_blank(text->at[end]))
		end++;
	struct pm_text word = { text->at + start, end - start };
	pm_skip(text, end);
	return word;
}

// Takes the last word and the blanks on both sides of it.
static inline struct pm_text pm_take_last_word(struct pm_text *text)
{
	size_t end = text->length;
	while (end && pm_is_blank(text->at[end - 1]))
		end--;
	size_t start = end;
	while (start && !pm_is_blank(text->at[start - 1]))
		start--;
	for (text->length = start; text->length && pm_is_blank(text->at[text->length - 1]);)
		text->length--;
	return (struct pm_text){ text->at + start, end - start };
}

// Takes digits, and fails if there are none or their number does not fit.
static inline bool pm_take_decimal(struct pm_text *text, uint64_t *number)
{
	size_t digits = 0;
	uint64_t value = 0;
	for (; digits < text->length && pm_is_digit(text->at[digits]); digits++)
		value = value * 10 + (uint64_t)(text->at[digits] - '0');
	*number = value;
	pm_skip(text, digits);
	return digits && digits < 20;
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

static inline bool pm_take_hex_digits(struct pm_text *text, uint64_t *number)
{
	size_t digits = 0;
	for (*number = 0; digits < text->length; digits++) {
		unsigned character = (unsigned char)text->at[digits];
		if (character - '0' > 9 && (character | 0x20) - 'a' > 5)
			break;
		*number = *number << 4 | ((character & 15) + (character >> 6) * 9);
	}
	pm_skip(text, digits);
	return digits && digits <= 16;
}

// Takes a hexadecimal number that a blank follows, and trims the rest. A file's first number may
// have a byte order mark before it.
static inline bool pm_take_hex(struct pm_text *text, uint64_t *number)
{
	pm_take_prefix(text, "\uFEFF");
	*text = pm_trim(*text);
	pm_take_prefix(text, "0x");
	if (!pm_take_hex_digits(text, number) || !text->length || !pm_is_blank(*text->at))
		return false;
	*text = pm_trim(*text);
	return true;
}

#endif
