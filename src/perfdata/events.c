// A recording's attrs become the profile's events.
#include "perfdata/scan.h"

static bool is_selected(const struct pm_attrs *attrs, const struct pm_attr *attr,
			const char *wanted)
{
	if (!wanted || strcmp(attr->name, wanted) == 0)
		return true;
	PM_EACH(other, &attrs->list)
		if (strcmp(other->name, wanted) == 0)
			return false;
	return pm_event_is_variant(attr->name, wanted);
}

static void name_as_converter(struct pm_strings *strings, const struct pm_attrs *attrs,
			      const struct pm_attr *attr, struct pm_event *event)
{
	const char *name = attr->name;
	PM_EACH(other, &attrs->list)
		if (other->name_origin == PM_UNNAMED)
			name = pm_intern_format(strings, "event_%td", attr - attrs->list.at);
	event->pprof_count_type = pm_intern_format(strings, "%s_sample", name);
	event->pprof_type = pm_intern_format(strings, "%s_event", name);
	event->unit = pm_intern(strings, "count");
}

static struct pm_error *bind(struct pm_reading *reading, const struct pm_attrs *attrs,
			     struct pm_attr *attr)
{
	struct pm_event event = {
		.name = attr->name,
		.unit = pm_intern(&reading->profile->strings,
				  pm_attr_is_clock(attr) || attr->is_off_cpu ? "nanoseconds"
									     : "count"),
		.interval = attr->is_off_cpu ? 0 : (int64_t)pm_attr_interval(attr),
		.call_graph = pm_attr_call_graph(attr),
		.stack_dump_size = attr->stack_dump_size,
	};
	if (reading->options.layout == PM_AS_CONVERTER) {
		name_as_converter(&reading->profile->strings, attrs, attr, &event);
		if (!reading->inherited_events)
			reading->profile->default_event = reading->profile->events.count;
	}
	return pm_reading_check_fields(reading, attr->sample_type & PERF_SAMPLE_TIME,
				       attr->sample_type & PERF_SAMPLE_CPU)
		       ?: pm_reading_add_event(reading, event, &attr->event);
}

// All attrs feed the one event.
static struct pm_error *bind_wall(struct pm_scan *scan)
{
	struct pm_reading *reading = scan->shared.reading;
	struct pm_attrs *attrs = &scan->shared.metadata.attrs;
	struct pm_wall *wall = scan->shared.wall;
	const char *name = scan->shared.metadata.source->name, *wanted = reading->selection.event;
	wanted = wanted && strcmp(wanted, PM_WALL_EVENT) != 0 ? wanted : NULL;
	pm_wall_choose_roles(wall, &scan->shared.metadata, wanted);
	if (wanted && !(wall->roles >> PM_MARK_SAMPLE & 1))
		return pm_error_new(
			PM_ERROR_NOT_FOUND,
			"%s: has no event %s that samples running threads; leave out --event", name,
			wanted);
	const struct pm_attr *main = wall->attr = wall->attr ?: attrs->list.at;
	const struct pm_event event = {
		.name = pm_intern(&reading->profile->strings, PM_WALL_EVENT),
		.unit = pm_intern(&reading->profile->strings, "nanoseconds"),
		.call_graph = pm_attr_call_graph(main),
		.stack_dump_size = main->stack_dump_size,
	};
	uint32_t id = attrs->list.at->event;
	struct pm_error *err = scan->bound_attrs ? NULL : pm_reading_check_fields(reading, true, main->sample_type & PERF_SAMPLE_CPU) ?: pm_reading_add_event(reading, event, &id);
	PM_EACH(attr, &attrs->list)
		attr->event = id;
	scan->bound_attrs = attrs->list.count;
	return err;
}

struct pm_error *pm_bind_events(struct pm_scan *scan)
{
	struct pm_reading *reading = scan->shared.reading;
	struct pm_attrs *attrs = &scan->shared.metadata.attrs;
	if (scan->bound_attrs == attrs->list.count)
		return NULL;
	reading->profile->from_other_recorder |=
		scan->shared.metadata.dialect.kind != PM_DIALECT_LINUX;
	pm_metadata_name_events(&scan->shared.metadata);
	PM_EACH(attr, &attrs->list) {
		attr->name = pm_attr_name(attr, &reading->profile->strings);
		attr->is_off_cpu = attr->type == PERF_TYPE_SOFTWARE &&
				   pm_starts_with(attr->name, PM_OFF_CPU_EVENT);
	}
	scan->shared.metadata.source->monotonic_clock = attrs->list.at->monotonic_clock;

	if (scan->shared.wall)
		return bind_wall(scan);
	struct pm_error *err = NULL;
	while (!err && scan->bound_attrs < attrs->list.count) {
		struct pm_attr *attr = &attrs->list.at[scan->bound_attrs++];
		if (is_selected(attrs, attr, reading->selection.event))
			err = bind(reading, attrs, attr);
		else
			attr->event = pm_reading_skip_event(reading, attr->name);
	}
	return err;
}
