#include "perfdata/tracepoints.h"

#include "base/characters.h"
#include "base/library.h"
#include "perfdata/tracing_data.h"

#include <stdio.h>

#ifdef PM_WITH_TRACEEVENT
#include <traceevent/event-parse.h>

// Far more than any of the kernel's has. Each adds to every sample's size.
#define MAX_FIELDS 128

static struct {
	__typeof__(tep_alloc) *tep_alloc;
	__typeof__(tep_free) *tep_free;
	__typeof__(tep_parse_format) *tep_parse_format;
	__typeof__(tep_set_loglevel) *tep_set_loglevel;
	__typeof__(tep_set_long_size) *tep_set_long_size;
} api;

static struct pm_library library =
	PM_LIBRARY("libtraceevent.so.1", PM_IMPORT(api, tep_alloc), PM_IMPORT(api, tep_free),
		   PM_IMPORT(api, tep_parse_format), PM_IMPORT(api, tep_set_loglevel),
		   PM_IMPORT(api, tep_set_long_size));

static struct pm_tracepoint_field field_of(struct pm_strings *strings,
					   const struct tep_format_field *field)
{
	return (struct pm_tracepoint_field){
		.name = pm_intern(strings, field->name),
		.offset = (uint32_t)field->offset,
		.size = (uint32_t)field->size,
		.element_size = field->elementsize,
		.is_signed = field->flags & TEP_FIELD_IS_SIGNED,
		.is_array = field->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC),
		// libtraceevent also takes arrays of u8, such as addresses, for text.
		.is_text = field->flags & TEP_FIELD_IS_STRING && strstr(field->type, "char") &&
			   !strstr(field->type, "unsigned") && !strchr(field->type, '*'),
		.is_elsewhere = field->flags & TEP_FIELD_IS_DYNAMIC,
		.is_relative = field->flags & TEP_FIELD_IS_RELATIVE,
	};
}

// Returns why there are none, or NULL.
static const char *add_fields(struct pm_tracepoints *tracepoints, struct pm_strings *strings,
			      struct pm_text format, int long_size)
{
	if (!pm_library_load(&library))
		return "libtraceevent.so.1 is not installed; install libtraceevent1";
	PM_AUTO_FREE struct pm_buffer text = pm_plain_format(format);
	struct tep_handle *parser = pm_starved ? NULL : pm_allocated(api.tep_alloc());
	if (!parser)
		return NULL;
	api.tep_set_long_size(parser, long_size);
	// Its parser keeps its place in global variables.
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	pthread_mutex_lock(&lock);
	api.tep_set_loglevel(TEP_LOG_NONE);
	struct tep_event *event = NULL;
	bool parsed = api.tep_parse_format(parser, &event, (char *)text.at, text.count, "") == 0 &&
		      event && event->format.nr_fields <= MAX_FIELDS;
	pthread_mutex_unlock(&lock);
	for (const struct tep_format_field *field = parsed ? event->format.fields : NULL; field;
	     field = field->next)
		pm_push(&tracepoints->fields, field_of(strings, field));
	api.tep_free(parser);
	return parsed ? NULL : "their description is damaged; record again";
}
#else
static const char *add_fields(struct pm_tracepoints *tracepoints, struct pm_strings *strings,
			      struct pm_text format, int long_size)
{
	(void)tracepoints, (void)strings, (void)format, (void)long_size;
	return "perfmill was built without libtraceevent; build it with libtraceevent-dev";
}
#endif

void pm_tracepoints_learn(struct pm_tracepoints *tracepoints, struct pm_profile *profile,
			  const struct pm_metadata *metadata)
{
	if (tracepoints->seen_attrs == metadata->attrs.list.count &&
	    tracepoints->seen_bytes == metadata->tracing_data.count)
		return;
	tracepoints->seen_attrs = metadata->attrs.list.count;
	tracepoints->seen_bytes = metadata->tracing_data.count;
	PM_CLEANUP(pm_tracing_data_deinit)
	struct pm_tracing_data data = pm_tracing_data_parse(&metadata->tracing_data);
	PM_EACH(attr, &metadata->attrs.list) {
		const struct pm_tracepoint_format *format =
			pm_table_find(&data.formats, attr->config);
		if (attr->type != PERF_TYPE_TRACEPOINT || !format || attr->event == PM_NO_ID ||
		    pm_table_find(&tracepoints->known, attr->config))
			continue;
		size_t first = tracepoints->fields.count;
		const char *problem =
			add_fields(tracepoints, &profile->strings, format->text, data.long_size);
		struct pm_tracepoint *tracepoint = pm_table_get(&tracepoints->known, attr->config);
		if (tracepoint)
			*tracepoint = (struct pm_tracepoint){ attr->config, first,
							      tracepoints->fields.count - first };
		if (problem)
			pm_profile_warn(profile, "%s: tracepoint fields are left out, as %s",
					metadata->source->name, problem);
	}
}

void pm_tracepoints_deinit(struct pm_tracepoints *tracepoints)
{
	pm_table_deinit(&tracepoints->known);
	free(tracepoints->fields.at);
}

static void append_string(struct pm_buffer *json, struct pm_text text)
{
	PM_AUTO_FREE struct pm_buffer valid = { 0 };
	if (!pm_is_ascii(text.at, text.length)) {
		pm_append_valid_text(&valid, text.at, text.length);
		text = (struct pm_text){ (char *)valid.at, valid.count };
	}
	pm_append_text(json, "\"");
	for (const char *at = text.at; text.length && at < text.at + text.length; at++) {
		size_t control = pm_control_size(at);
		char escape[8];
		at += control == 2;
		if (control || *at == '"' || *at == '\\')
			pm_append(json, escape,
				  (size_t)snprintf(escape, sizeof escape, "\\u%04x", (uint8_t)*at));
		else
			pm_push(json, (uint8_t)*at);
	}
	pm_append_text(json, "\"");
}

static bool is_number_size(size_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

// SQLite's integers are signed, so 64 bits always are.
static void append_number(struct pm_buffer *json, struct pm_cursor *c, size_t size, bool is_signed)
{
	uint64_t value = size == 8   ? pm_take_u64(c)
			 : size == 4 ? pm_take_u32(c)
			 : size == 2 ? pm_take_u16(c)
				     : pm_take_u8(c);
	uint64_t sign = (uint64_t)1 << (8 * size - 1);
	bool negative = (is_signed || size == 8) && value & sign;
	value = negative ? 2 * sign - value : value;
	char digits[24], *start = digits + sizeof digits;
	do
		*--start = (char)('0' + value % 10);
	while (value /= 10);
	if (negative)
		*--start = '-';
	pm_append(json, start, (size_t)(digits + sizeof digits - start));
}

static struct pm_cursor part_of(struct pm_cursor raw, uint64_t offset, uint64_t size)
{
	pm_take(&raw, offset, 1);
	return pm_take_part(&raw, size);
}

static struct pm_cursor data_of(const struct pm_tracepoint_field *field, struct pm_cursor raw)
{
	// An array with no size runs to the end.
	uint64_t rest = pm_left(&raw) - PM_MIN(pm_left(&raw), field->offset);
	struct pm_cursor c = part_of(raw, field->offset, field->size ?: rest);
	if (!field->is_elsewhere || c.overrun)
		return c;
	uint32_t place = pm_take_u32(&c);
	uint64_t base = field->is_relative ? (uint64_t)field->offset + field->size : 0;
	return part_of(raw, base + (place & UINT16_MAX), place >> 16);
}

static void append_value(struct pm_buffer *json, const struct pm_tracepoint_field *field,
			 struct pm_cursor c)
{
	if (c.overrun) {
		pm_append_text(json, "null");
	} else if (field->is_text) {
		append_string(json, pm_take_text(&c, pm_left(&c)));
	} else if (!field->is_array && is_number_size(field->size)) {
		append_number(json, &c, field->size, field->is_signed);
	} else {
		size_t size = is_number_size(field->element_size) ? field->element_size : 1;
		pm_append_text(json, "[");
		while (pm_left(&c) >= size) {
			append_number(json, &c, size, field->is_signed);
			pm_append_text(json, pm_left(&c) >= size ? "," : "");
		}
		pm_append_text(json, "]");
	}
}

void pm_tracepoints_decode(const struct pm_tracepoints *tracepoints,
			   const struct pm_sample_record *sample, struct pm_buffer *json)
{
	if (sample->attr->type != PERF_TYPE_TRACEPOINT || !pm_left(&sample->raw))
		return;
	const struct pm_tracepoint *tracepoint =
		pm_table_find(&tracepoints->known, sample->attr->config);
	if (!tracepoint || !tracepoint->count)
		return;
	for (size_t i = 0; i < tracepoint->count; i++) {
		const struct pm_tracepoint_field *field =
			&tracepoints->fields.at[tracepoint->first + i];
		pm_append_text(json, i ? "," : "{");
		append_string(json, (struct pm_text){ field->name, pm_string_length(field->name) });
		pm_append_text(json, ":");
		append_value(json, field, data_of(field, sample->raw));
	}
	pm_append_text(json, "}");
}
