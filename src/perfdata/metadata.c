#include "perfdata/metadata.h"

#define FIRST_ATTR_SIZE 64
#define TYPE_NAME_SIZE 64
#define BUILD_ID_FIELD_SIZE 24
// Early releases of perf 6.12 left this many zeros after each build id.
#define BUILD_ID_GAP 36
#define UPDATE_NAME 2

void pm_metadata_init(struct pm_metadata *metadata, struct pm_strings *strings,
		      struct pm_source *source)
{
	*metadata = (struct pm_metadata){ .strings = strings, .source = source };
	metadata->perf_version = metadata->arch = metadata->cpu = metadata->command = pm_empty;
}

void pm_metadata_deinit(struct pm_metadata *metadata)
{
	pm_attrs_deinit(&metadata->attrs);
	pm_dialect_deinit(&metadata->dialect);
	pm_table_deinit(&metadata->build_ids);
	pm_table_deinit(&metadata->cgroups);
	free(metadata->type_names.at);
	free(metadata->tracing_data.at);
	free(metadata->snapshots.at);
}

static const char *take_field(struct pm_metadata *metadata, struct pm_cursor *c, uint64_t size)
{
	struct pm_text text = pm_take_text(c, size);
	return pm_intern_text(metadata->strings, text.at, text.length);
}

const char *pm_metadata_take_string(struct pm_metadata *metadata, struct pm_cursor *c)
{
	return take_field(metadata, c, pm_take_u32(c));
}

static void add_build_id(struct pm_metadata *metadata, struct pm_record record)
{
	struct pm_cursor *c = &record.body;
	pm_take_u32(c); // pid
	const uint8_t *bytes = pm_take(c, BUILD_ID_FIELD_SIZE, 1);
	struct pm_text text = pm_take_text(c, pm_left(c));
	if (!bytes || pm_is_from_guest(&record))
		return;
	size_t size = PM_BUILD_ID_SIZE;
	if (record.misc & PM_MISC_BUILD_ID_SIZE)
		size = bytes[PM_BUILD_ID_SIZE];
	else // a shorter id was padded
		while (size && !pm_load_u32(bytes + size - 4, false))
			size -= 4;
	pm_metadata_list_build_id(
		metadata, pm_intern_bytes(metadata->strings, text.at, text.length),
		pm_build_id(bytes, size), pm_cpu_mode(&record) == PERF_RECORD_MISC_KERNEL);
}

void pm_metadata_list_build_id(struct pm_metadata *metadata, const char *path,
			       struct pm_build_id id, bool in_kernel)
{
	struct pm_listed_id *listed = pm_table_get(&metadata->build_ids, path);
	if (!listed || !id.size || listed->given)
		return;
	listed->ambiguous |= listed->id.size && !pm_build_id_equal(&listed->id, &id);
	listed->id = id;

	bool is_vmlinux = in_kernel && strstr(path, "vmlinu");
	if (pm_starts_with(path, PM_KERNEL_PATH) ||
	    (is_vmlinux && !metadata->source->kernel_build_id.size))
		metadata->source->kernel_build_id = id;
}

void pm_metadata_give_build_ids(struct pm_metadata *metadata, const struct pm_given_ids *ids)
{
	// The last for a path wins, as a given id is never replaced.
	for (size_t i = ids->count; i--;) {
		pm_metadata_list_build_id(metadata, ids->at[i].path, ids->at[i].id, false);
		struct pm_listed_id *listed = pm_table_get(&metadata->build_ids, ids->at[i].path);
		if (listed)
			listed->given = true;
	}
}

static void add_build_ids(struct pm_metadata *metadata, struct pm_cursor *c)
{
	while (pm_left(c)) {
		struct pm_record record;
		if (pm_take_record(c, &record))
			add_build_id(metadata, record);
		else if (pm_left(c) < BUILD_ID_GAP ||
			 pm_load_u64(pm_take(c, BUILD_ID_GAP, 1), false))
			return;
	}
}

static void add_command(struct pm_metadata *metadata, struct pm_cursor *c)
{
	PM_AUTO_FREE struct pm_buffer command = { 0 };
	for (uint32_t count = pm_take_u32(c), i = 0; i < count; i++) {
		struct pm_text argument = pm_take_text(c, pm_take_u32(c));
		if (c->overrun)
			break;
		pm_append_text(&command, i ? " " : "");
		pm_append(&command, argument.at, argument.length);
	}
	metadata->command = pm_intern_text(metadata->strings, (char *)command.at, command.count);
}

static void add_event_names(struct pm_metadata *metadata, struct pm_cursor *c)
{
	uint32_t count = pm_take_u32(c), attr_size = pm_take_u32(c);
	for (size_t i = 0; i < count && i < metadata->attrs.list.count; i++) {
		pm_take(c, attr_size, 1);
		uint32_t id_count = pm_take_u32(c);
		pm_attr_set_name(&metadata->attrs.list.at[i], pm_metadata_take_string(metadata, c),
				 PM_NAMED_BY_FEATURE);
		pm_take(c, id_count, sizeof(uint64_t));
	}
}

// If one event of a group asks for branch counters, the branch stacks of all have them.
static void add_groups(struct pm_metadata *metadata, struct pm_cursor *c)
{
	struct pm_attr *attrs = metadata->attrs.list.at;
	for (uint32_t left = pm_take_u32(c); left && !c->overrun; left--) {
		pm_take(c, pm_take_u32(c), 1); // name
		size_t first = pm_take_u32(c), end = first + pm_take_u32(c);
		end = PM_MIN(end, metadata->attrs.list.count);
		bool counters = false;
		for (size_t i = first; i < end; i++)
			counters |= attrs[i].branch_counters;
		for (size_t i = first; i < end; i++)
			attrs[i].branch_counters = counters;
	}
}

static void add_clock_data(struct pm_metadata *metadata, struct pm_cursor *c)
{
	uint32_t version = pm_take_u32(c);
	pm_take_u32(c); // clock id
	uint64_t wall = pm_take_u64(c), clock = pm_take_u64(c);
	metadata->has_clock_data = version == 1 && !c->overrun;
	metadata->source->clock_offset_ns = metadata->has_clock_data ? (int64_t)(wall - clock) : 0;
}

bool pm_metadata_wants_feature(uint64_t feature)
{
	return (feature >= PM_FEATURE_TRACING_DATA && feature <= PM_FEATURE_EVENTS) ||
	       feature == PM_FEATURE_GROUPS || feature == PM_FEATURE_DIRECTORY ||
	       feature == PM_FEATURE_CLOCK_DATA;
}

void pm_metadata_add_feature(struct pm_metadata *metadata, uint64_t feature, struct pm_cursor body)
{
	// An empty feature closes a pipe's list, under a number that a later perf gave to a real
	// one.
	switch (pm_left(&body) ? feature : 0) {
	case PM_FEATURE_TRACING_DATA:
		metadata->tracing_data.count = 0;
		pm_append(&metadata->tracing_data, body.at, pm_left(&body));
		break;
	case PM_FEATURE_BUILD_IDS:
		add_build_ids(metadata, &body);
		break;
	case PM_FEATURE_HOSTNAME:
		metadata->source->hostname = pm_metadata_take_string(metadata, &body);
		break;
	case PM_FEATURE_KERNEL_RELEASE:
		metadata->source->kernel_release = pm_metadata_take_string(metadata, &body);
		break;
	case PM_FEATURE_PERF_VERSION:
		metadata->perf_version = pm_metadata_take_string(metadata, &body);
		break;
	case PM_FEATURE_ARCH:
		metadata->arch = pm_metadata_take_string(metadata, &body);
		break;
	case PM_FEATURE_CPU:
		metadata->cpu = pm_metadata_take_string(metadata, &body);
		break;
	case PM_FEATURE_COMMAND:
		add_command(metadata, &body);
		break;
	case PM_FEATURE_EVENTS:
		add_event_names(metadata, &body);
		break;
	case PM_FEATURE_GROUPS:
		add_groups(metadata, &body);
		break;
	case PM_FEATURE_DIRECTORY:
		metadata->has_thread_files = pm_take_u64(&body);
		break;
	case PM_FEATURE_CLOCK_DATA:
		add_clock_data(metadata, &body);
		break;
	default:
		break;
	}
}

void pm_metadata_add_type_names(struct pm_metadata *metadata, struct pm_cursor list)
{
	while (pm_left(&list) > sizeof(uint64_t)) {
		struct pm_type_name entry = { .config = pm_take_u64(&list) };
		entry.name = take_field(metadata, &list, PM_MIN(pm_left(&list), TYPE_NAME_SIZE));
		pm_push(&metadata->type_names, entry);
	}
}

void pm_metadata_name_events(struct pm_metadata *metadata)
{
	// The list has no types, so a config that two types of event share names neither.
	PM_EACH(entry, &metadata->type_names) {
		struct pm_attr *named = NULL;
		size_t matches = 0;
		PM_EACH(attr, &metadata->attrs.list)
			if (attr->config == entry->config) {
				named = attr;
				matches++;
			}
		size_t position = (size_t)(entry - metadata->type_names.at);
		if (metadata->type_names.count == metadata->attrs.list.count &&
		    metadata->attrs.list.at[position].config == entry->config)
			pm_attr_set_name(&metadata->attrs.list.at[position], entry->name,
					 PM_NAMED_BY_TYPE_LIST);
		else if (matches == 1)
			pm_attr_set_name(named, entry->name, PM_NAMED_BY_TYPE_LIST);
	}
}

static bool add_attr(struct pm_metadata *metadata, struct pm_cursor c)
{
	struct pm_cursor start = c;
	pm_take_u32(&start); // type
	uint32_t size = pm_take_u32(&start) ?: FIRST_ATTR_SIZE;
	struct pm_cursor attr = pm_take_part(&c, size);
	if (c.overrun || size < FIRST_ATTR_SIZE)
		return false;
	pm_attrs_add(&metadata->attrs, attr, c);
	return true;
}

static void add_update(struct pm_metadata *metadata, struct pm_cursor c)
{
	uint64_t kind = pm_take_u64(&c), id = pm_take_u64(&c);
	if (kind == UPDATE_NAME)
		pm_attr_set_name(pm_attr_with_id(&metadata->attrs, id),
				 take_field(metadata, &c, pm_left(&c)), PM_NAMED_BY_UPDATE);
}

bool pm_metadata_add_record(struct pm_metadata *metadata, const struct pm_record *record)
{
	struct pm_cursor c = record->body;
	if (record->type == PM_RECORD_ATTR)
		return add_attr(metadata, c);
	if (record->type == PM_RECORD_EVENT_TYPE) {
		pm_metadata_add_type_names(metadata, c);
	} else if (record->type == PM_RECORD_TRACING_DATA) {
		pm_metadata_add_feature(metadata, PM_FEATURE_TRACING_DATA, c);
	} else if (record->type == PM_RECORD_BUILD_ID) {
		add_build_id(metadata, *record);
	} else if (record->type == PERF_RECORD_CGROUP) {
		struct pm_cgroup *cgroup = pm_table_get(&metadata->cgroups, pm_take_u64(&c));
		if (cgroup)
			cgroup->path = take_field(metadata, &c, pm_left(&c));
	} else if (record->type == PM_RECORD_EVENT_UPDATE) {
		add_update(metadata, c);
	} else if (record->type == PM_RECORD_FEATURE) {
		uint64_t feature = pm_take_u64(&c);
		pm_metadata_add_feature(metadata, feature, c);
	}
	return true;
}
