// Reading the protobuf wire format. Damage shows as an overrun of the cursor.
#ifndef PM_BASE_PROTOBUF_READER_H
#define PM_BASE_PROTOBUF_READER_H

#include "base/cursor.h"
#include "base/protobuf.h"

struct pm_field {
	uint64_t number;
	enum pm_wire_type type;
	uint64_t value;		// 0 for bytes
	struct pm_cursor bytes; // empty for a number
};

// NOLINTNEXTLINE(bugprone-macro-parentheses): field is declared here
#define PM_EACH_FIELD(field, c) for (struct pm_field field; pm_take_field(c, &(field));)

// False at the end, or at damage.
PM_INLINE bool pm_take_field(struct pm_cursor *c, struct pm_field *field)
{
	if (c->at == c->end)
		return false;
	uint64_t tag = pm_take_varint(c, false);
	field->number = tag >> 3;
	field->type = tag & 7;
	field->value = 0;
	field->bytes = (struct pm_cursor){ .at = c->at, .end = c->at };
	if (field->type == PM_WIRE_VARINT)
		field->value = pm_take_varint(c, false);
	else if (field->type == PM_WIRE_BYTES)
		field->bytes = pm_take_part(c, pm_take_varint(c, false));
	else // no format here has a use for fixed-size numbers, or has groups
		pm_take(c,
			field->type == PM_WIRE_FIXED64	 ? 8
			: field->type == PM_WIRE_FIXED32 ? 4
							 : UINT64_MAX,
			1);
	c->overrun |= !field->number;
	return !c->overrun;
}

// Takes the next number of a repeated field, which may be packed or not.
PM_INLINE bool pm_take_repeated(struct pm_field *field, uint64_t *value)
{
	if (field->type == PM_WIRE_VARINT) {
		field->type = PM_WIRE_BYTES;
		*value = field->value;
		return true;
	}
	if (field->bytes.at == field->bytes.end)
		return false;
	*value = pm_take_varint(&field->bytes, false);
	return true;
}

// A message's fields by their number, the last of each. Those from PM_FLAT_FIELDS on are left out.
#define PM_FLAT_FIELDS 48

struct pm_flat_message {
	uint64_t present; // a bit for each
	uint64_t values[PM_FLAT_FIELDS];
	struct pm_text texts[PM_FLAT_FIELDS];
};

PM_INLINE void pm_flat_add(struct pm_flat_message *message, const struct pm_field *field)
{
	if (field->number >= PM_FLAT_FIELDS)
		return;
	message->present |= (uint64_t)1 << field->number;
	message->values[field->number] = field->value;
	message->texts[field->number] =
		(struct pm_text){ (const char *)field->bytes.at, pm_left(&field->bytes) };
}

// Returns false at damage.
PM_INLINE bool pm_flatten(struct pm_cursor c, struct pm_flat_message *message)
{
	message->present = 0;
	PM_EACH_FIELD(field, &c)
		pm_flat_add(message, &field);
	return !c.overrun;
}

PM_INLINE bool pm_has_field(const struct pm_flat_message *message, unsigned number)
{
	return message->present >> number & 1;
}

PM_INLINE uint64_t pm_number_field(const struct pm_flat_message *message, unsigned number)
{
	return pm_has_field(message, number) ? message->values[number] : 0;
}

PM_INLINE struct pm_text pm_text_field(const struct pm_flat_message *message, unsigned number)
{
	return pm_has_field(message, number) ? message->texts[number] : (struct pm_text){ "", 0 };
}

PM_INLINE struct pm_cursor pm_message_field(const struct pm_flat_message *message, unsigned number)
{
	struct pm_text bytes = pm_text_field(message, number);
	return pm_cursor(bytes.at, bytes.length, false);
}

#endif
