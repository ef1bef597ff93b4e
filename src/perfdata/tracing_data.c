#include "perfdata/tracing_data.h"

#define MAGIC "\027\010Dtracing"

static void take_formats(struct pm_tracing_data *data, struct pm_cursor *c)
{
	for (uint32_t left = pm_take_u32(c); left && !c->overrun; left--) {
		struct pm_text text = pm_take_text(c, pm_take_u64(c)), rest = text;
		pm_take_until(&rest, '\n'); // its name
		uint64_t id;
		struct pm_tracepoint_format *format;
		if (pm_take_prefix(&rest, "ID: ") && pm_take_decimal(&rest, &id) &&
		    (format = pm_table_get(&data->formats, id)))
			format->text = text;
	}
}

struct pm_tracing_data pm_tracing_data_parse(const struct pm_buffer *bytes)
{
	struct pm_tracing_data data = { 0 };
	struct pm_cursor c = pm_cursor(bytes->at, bytes->count, false);
	if (!pm_text_is(pm_take_text(&c, strlen(MAGIC)), MAGIC))
		return data;
	pm_take_terminated(&c); // version
	c.swap = pm_take_u8(&c) != (BYTE_ORDER == BIG_ENDIAN);
	data.long_size = pm_take_u8(&c);
	pm_take_u32(&c); // page size
	for (int header = 0; header < 2; header++) {
		pm_take_terminated(&c); // header_page, header_event
		pm_take(&c, pm_take_u64(&c), 1);
	}
	take_formats(&data, &c); // ftrace's own
	for (uint32_t systems = pm_take_u32(&c); systems && !c.overrun; systems--) {
		pm_take_terminated(&c);
		take_formats(&data, &c);
	}
	return data;
}
