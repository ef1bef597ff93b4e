#include "perfdata/simpleperf.h"

#include "base/input.h"

enum record_type {
	KERNEL_SYMBOLS = PM_RECORD_SIMPLEPERF + 1,
	SPLIT = PM_RECORD_SIMPLEPERF + 4,
	SPLIT_END,
	EVENT_IDS,
};

struct event_key {
	uint64_t type, config;
};

struct event_name {
	struct event_key key;
	const char *name;
};

// Cuts ",NUMBER" off the end of line.
static uint64_t cut_number(char *line)
{
	char *comma = strrchr(line, ',');
	if (!comma)
		return UINT64_MAX;
	*comma = 0;
	return strtoull(comma + 1, NULL, 10);
}

// Each line of the list is NAME,TYPE,CONFIG.
static void name_events(struct pm_metadata *metadata, struct pm_text list)
{
	PM_AUTO_FREE char *lines = pm_allocated(strndup(list.at, list.length));
	PM_TABLE(struct event_name) names = { 0 };
	for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
		struct event_key key = { .config = cut_number(line) };
		key.type = cut_number(line);
		struct event_name *known = pm_table_get(&names, key);
		if (known && !known->name && *line)
			known->name = pm_intern(metadata->strings, line);
	}
	PM_EACH(attr, &metadata->attrs.list) {
		const struct event_name *known =
			pm_table_find(&names, (struct event_key){ attr->type, attr->config });
		if (known && known->name)
			pm_attr_set_name(attr,
					 pm_intern_format(metadata->strings, "%s%s", known->name,
							  pm_attr_modifier(attr)),
					 PM_NAMED_BY_FEATURE);
	}
	pm_table_deinit(&names);
}

static bool read_meta_info(struct pm_metadata *metadata, struct pm_cursor c)
{
	struct pm_text events = { "", 0 };
	while (pm_left(&c)) {
		struct pm_text key = pm_take_terminated(&c), value = pm_take_terminated(&c);
		if (pm_text_is(key, "event_type_info"))
			events = value;
		else if (pm_text_is(key, "simpleperf_version"))
			metadata->perf_version =
				pm_intern_text(metadata->strings, value.at, value.length);
	}
	name_events(metadata, events);
	return true;
}

pm_feature_reader *pm_simpleperf_feature_reader(unsigned feature)
{
	switch (feature) {
	case PM_SIMPLEPERF_FILES:
		return pm_simpleperf_read_files;
	case PM_SIMPLEPERF_META_INFO:
		return read_meta_info;
	case PM_SIMPLEPERF_PROTOBUF_FILES:
		return pm_simpleperf_read_protobuf_files;
	default:
		return NULL;
	}
}

// For the threads and CPUs that came after the header was written.
static void add_event_ids(struct pm_attrs *attrs, struct pm_cursor *c)
{
	for (uint64_t left = pm_take_u64(c); left && !c->overrun; left--) {
		uint64_t attr = pm_take_u64(c), id = pm_take_u64(c);
		struct pm_attr_id *known =
			attr < attrs->list.count ? pm_table_get(&attrs->ids, id) : NULL;
		if (known)
			known->attr = (uint32_t)attr;
	}
}

static bool add_whole_record(struct pm_metadata *metadata, uint32_t type, struct pm_cursor body)
{
	if (type == EVENT_IDS) {
		add_event_ids(&metadata->attrs, &body);
	} else if (type == KERNEL_SYMBOLS) {
		struct pm_text text = pm_take_text(&body, pm_take_u32(&body));
		metadata->source->kallsyms =
			pm_intern_bytes(metadata->strings, text.at, text.length);
	}
	return !body.overrun;
}

// A record that is too large for perf comes in parts, header and all.
struct pm_error *pm_simpleperf_add_record(struct pm_metadata *metadata, struct pm_record record)
{
	struct pm_buffer *parts = &metadata->dialect.split_record;
	if (record.type == SPLIT)
		pm_append(parts, record.body.at, pm_left(&record.body));
	if (record.type == SPLIT_END) {
		record.body = pm_cursor(parts->at, parts->count, record.body.swap);
		record.type = pm_take_u32(&record.body);
		pm_take_u32(&record.body); // size
		parts->count = 0;
	}
	// It splits only its own kinds.
	if (record.type < PM_RECORD_SIMPLEPERF ||
	    !add_whole_record(metadata, record.type, record.body))
		return pm_error_damaged(metadata->source->name,
					"one of simpleperf's own records is invalid");
	return NULL;
}
