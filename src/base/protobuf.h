// Writing the protobuf wire format. Fields with the value 0 are left out, as proto3 does.
#ifndef PM_BASE_PROTOBUF_H
#define PM_BASE_PROTOBUF_H

#include "base/memory.h"

#define PM_MAX_VARINT 10

enum pm_wire_type {
	PM_WIRE_VARINT = 0,
	PM_WIRE_FIXED64 = 1,
	PM_WIRE_BYTES = 2,
	PM_WIRE_FIXED32 = 5,
};

PM_INLINE size_t pm_varint_size(uint64_t value)
{
	return (size_t)(63 - __builtin_clzll(value | 1)) / 7 + 1;
}

// Stores up to PM_MAX_VARINT bytes and returns their end.
PM_INLINE uint8_t *pm_store_varint(uint8_t *at, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*at++ = (uint8_t)value | 0x80;
	*at = (uint8_t)value;
	return at + 1;
}

PM_INLINE void pm_put_varint(struct pm_buffer *out, uint64_t value)
{
	if (pm_reserve(out, PM_MAX_VARINT))
		out->count = (size_t)(pm_store_varint(out->at + out->count, value) - out->at);
}

PM_INLINE void pm_put_number(struct pm_buffer *out, unsigned field, uint64_t value)
{
	if (value) {
		pm_put_varint(out, field << 3 | PM_WIRE_VARINT);
		pm_put_varint(out, value);
	}
}

PM_INLINE void pm_put_bytes(struct pm_buffer *out, unsigned field, const void *bytes, size_t size)
{
	pm_put_varint(out, field << 3 | PM_WIRE_BYTES);
	pm_put_varint(out, size);
	pm_append(out, bytes, size);
}

// Opens a nested message or a packed list. Hand the result to pm_end_field().
PM_INLINE size_t pm_begin_field(struct pm_buffer *out, unsigned field)
{
	pm_put_bytes(out, field, NULL, 0);
	return out->count;
}

// One byte was left for the length, so a longer field moves up to make room.
PM_INLINE void pm_end_field(struct pm_buffer *out, size_t start)
{
	size_t size = out->count - start;
	if (!start || !pm_reserve(out, PM_MAX_VARINT))
		return;
	if (size >= 0x80) {
		size_t extra = pm_varint_size(size) - 1;
		memmove(out->at + start + extra, out->at + start, size);
		out->count += extra;
	}
	pm_store_varint(out->at + start - 1, size);
}

#endif
