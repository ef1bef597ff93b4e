// Bounds-checked reading of untrusted bytes, at any alignment and in either byte order.
//
// Failure sticks and later reads give zeros, so a decoder reads like its format and tests once.
#ifndef PM_BASE_CURSOR_H
#define PM_BASE_CURSOR_H

#include "base/memory.h"

struct pm_cursor {
	const uint8_t *at, *end;
	bool swap; // the writer had the other byte order
	bool overrun;
};

// Text that is borrowed and has no terminator.
struct pm_text {
	const char *at;
	size_t length;
};

static inline bool pm_text_is(struct pm_text text, const char *string)
{
	return text.length == strlen(string) && memcmp(text.at, string, text.length) == 0;
}

PM_INLINE struct pm_cursor pm_cursor(const void *bytes, size_t size, bool swap)
{
	const uint8_t *start = bytes ? bytes : "";
	return (struct pm_cursor){ .at = start, .end = start + (bytes ? size : 0), .swap = swap };
}

PM_INLINE size_t pm_left(const struct pm_cursor *c)
{
	return (size_t)(c->end - c->at);
}

// Borrows count items, or returns NULL. Dividing keeps a huge count from wrapping.
PM_INLINE const uint8_t *pm_take(struct pm_cursor *c, uint64_t count, size_t size)
{
	if (PM_UNLIKELY(count > pm_left(c) / size)) {
		c->overrun = true;
		c->end = c->at;
		return NULL;
	}
	c->at += count * size;
	return c->at - count * size;
}

#define PM_DEFINE_READERS(bits)                                                  \
	PM_INLINE uint##bits##_t pm_load_u##bits(const void *bytes, bool swap)   \
	{                                                                        \
		uint##bits##_t value;                                            \
		memcpy(&value, bytes, sizeof value);                             \
		return PM_UNLIKELY(swap) ? __builtin_bswap##bits(value) : value; \
	}                                                                        \
	PM_INLINE uint##bits##_t pm_take_u##bits(struct pm_cursor *c)            \
	{                                                                        \
		const uint8_t *bytes = pm_take(c, 1, (bits) / 8);                \
		return bytes ? pm_load_u##bits(bytes, c->swap) : 0;              \
	}

PM_DEFINE_READERS(16)
PM_DEFINE_READERS(32)
PM_DEFINE_READERS(64)

PM_INLINE uint8_t pm_take_u8(struct pm_cursor *c)
{
	const uint8_t *byte = pm_take(c, 1, 1);
	return byte ? *byte : 0;
}

// Seven bits a byte, lowest first: DWARF's LEB128 and protobuf's varint.
PM_INLINE uint64_t pm_take_varint(struct pm_cursor *c, bool is_signed)
{
	uint64_t value = 0;
	unsigned shift = 0;
	uint8_t byte;
	do {
		byte = pm_take_u8(c);
		value |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
		shift += shift < 64 ? 7 : 0;
	} while (byte & 0x80);
	return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

// A cursor over the next size bytes.
static inline struct pm_cursor pm_take_part(struct pm_cursor *c, uint64_t size)
{
	struct pm_cursor part = pm_cursor(pm_take(c, size, 1), size, c->swap);
	part.overrun = c->overrun;
	return part;
}

// The text in a field of size bytes, up to its first NUL.
static inline struct pm_text pm_take_text(struct pm_cursor *c, uint64_t size)
{
	struct pm_cursor field = pm_take_part(c, size);
	const char *text = (const char *)field.at;
	return (struct pm_text){ text, strnlen(text, pm_left(&field)) };
}

// Text that ends with a NUL, which is consumed too.
static inline struct pm_text pm_take_terminated(struct pm_cursor *c)
{
	return pm_take_text(c, strnlen((const char *)c->at, pm_left(c)) + 1);
}

#endif
