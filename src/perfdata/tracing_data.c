#include "perfdata/tracing_data.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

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

#define WORD "[A-Za-z_]\\w*+"
#define PLAIN_TYPE WORD "(?: " WORD ")*(?: ?\\*)* |__(?:data|rel)_loc(?: " WORD ")+\\[\\] "
#define FIELD_LINE                                                                         \
	"^\\tfield:(?:(" PLAIN_TYPE ")|[^;]*?[ *])(" WORD ")(\\[(?:(\\d{1,4})|[^]]*)\\])?" \
	"(;\\toffset:\\d{1,5};\\tsize:\\d{1,5};(?:\\tsigned:[01];)?)$"
#define LONGEST_LINE 256

enum {
	TYPE = 1,
	NAME,
	BRACKETS,
	LENGTH,
	PLACE,
	GROUP_COUNT
};

static void append_group(struct pm_buffer *plain, struct pm_text line, const PCRE2_SIZE *ends,
			 size_t group, const char *otherwise)
{
	if (ends[2 * group] == PCRE2_UNSET)
		pm_append_text(plain, otherwise);
	else
		pm_append(plain, line.at + ends[2 * group], ends[2 * group + 1] - ends[2 * group]);
}

static void append_field(struct pm_buffer *plain, struct pm_text line, const PCRE2_SIZE *ends)
{
	pm_append_text(plain, "\tfield:");
	append_group(plain, line, ends, TYPE, "opaque ");
	append_group(plain, line, ends, NAME, "");
	if (ends[2 * (size_t)BRACKETS] != PCRE2_UNSET) {
		pm_append_text(plain, "[");
		append_group(plain, line, ends, LENGTH, "0");
		pm_append_text(plain, "]");
	}
	append_group(plain, line, ends, PLACE, "");
	pm_append_text(plain, "\n");
}

struct pm_buffer pm_plain_format(struct pm_text format)
{
	struct pm_buffer plain = { 0 };
	pcre2_code *pattern =
		pm_allocated(pcre2_compile((PCRE2_SPTR)FIELD_LINE, PCRE2_ZERO_TERMINATED, 0,
					   &(int){ 0 }, &(PCRE2_SIZE){ 0 }, NULL));
	pcre2_match_data *match = pm_allocated(pcre2_match_data_create(GROUP_COUNT, NULL));
	pm_append_text(
		&plain,
		"name: any\nID: 1\nformat:\n\tfield:short common_type;\toffset:0;\tsize:2;\n\n");
	// An empty line ends the fields that all events have, and another its own.
	struct pm_text line;
	while (pm_take_line(&format, &line) && line.length)
		;
	while (pattern && match && pm_take_line(&format, &line) && line.length)
		if (line.length <= LONGEST_LINE &&
		    pcre2_match(pattern, (PCRE2_SPTR)line.at, line.length, 0, 0, match, NULL) > 0)
			append_field(&plain, line, pcre2_get_ovector_pointer(match));
	pm_append_text(&plain, "\nprint fmt: \"\"\n");
	pcre2_match_data_free(match);
	pcre2_code_free(pattern);
	return plain;
}
