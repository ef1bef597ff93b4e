// A recording's attrs become the profile's events.
#include "perfdata/scan.h"

static struct pm_error *check_fields(const struct pm_scan *scan, const struct pm_attr *attr)
{
	const struct pm_selection *selection = &scan->shared.reading->selection;
	const struct {
		bool needed;
		uint64_t field;
		const char *option, *what, *flag;
	} needs[] = {
		{ selection->cpus.count, PERF_SAMPLE_CPU, "--cpu", "CPU", "--sample-cpu" },
		{ pm_selects_by_time(selection), PERF_SAMPLE_TIME, "--time", "time", "-T" },
	};
	for (size_t i = 0; i < PM_COUNT(needs); i++)
		if (needs[i].needed && !(attr->sample_type & needs[i].field))
			return pm_error_new(
				PM_ERROR_NOT_FOUND,
				"%s: %s cannot apply, as its samples have no %s; record with %s",
				scan->shared.metadata.source->name, needs[i].option, needs[i].what,
				needs[i].flag);
	return NULL;
}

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

static bool is_taken(const struct pm_attrs *attrs, size_t event)
{
	PM_EACH(attr, &attrs->list)
		if (attr->event == event)
			return true;
	return false;
}

// Inputs share the events that have the same name, but two attrs of one input stay apart.
static uint32_t event_for(struct pm_profile *profile, const struct pm_attrs *attrs,
			  const struct pm_attr *attr, size_t inherited)
{
	struct pm_event event = {
		.name = attr->name,
		.unit = pm_intern(&profile->strings,
				  pm_attr_is_clock(attr) ? "nanoseconds" : "count"),
		.interval = (int64_t)pm_attr_interval(attr),
		.call_graph = pm_attr_call_graph(attr),
		.stack_dump_size = attr->stack_dump_size,
	};
	for (size_t i = 0; i < inherited; i++) {
		struct pm_event *known = &profile->events.at[i];
		if (known->name == event.name && known->unit == event.unit && !is_taken(attrs, i)) {
			known->interval = known->interval == event.interval ? event.interval : 0;
			return (uint32_t)i;
		}
	}
	return pm_push(&profile->events, event) ? (uint32_t)profile->events.count - 1 : PM_NO_ID;
}

struct pm_error *pm_bind_events(struct pm_scan *scan)
{
	struct pm_reading *reading = scan->shared.reading;
	struct pm_attrs *attrs = &scan->shared.metadata.attrs;
	if (scan->bound_attrs == attrs->list.count)
		return NULL;
	pm_metadata_name_events(&scan->shared.metadata);
	PM_EACH(attr, &attrs->list)
		attr->name = pm_attr_name(attr, &reading->profile->strings);
	scan->shared.metadata.source->monotonic_clock = attrs->list.at->monotonic_clock;

	size_t inherited = reading->profile->events.count;
	while (scan->bound_attrs < attrs->list.count) {
		struct pm_attr *attr = &attrs->list.at[scan->bound_attrs++];
		if (!is_selected(attrs, attr, reading->selection.event)) {
			pm_append_text(&reading->unselected_events,
				       reading->unselected_events.count ? ", " : "");
			pm_append_text(&reading->unselected_events, attr->name);
			continue;
		}
		struct pm_error *err = check_fields(scan, attr);
		if (err)
			return err;
		attr->event = event_for(reading->profile, attrs, attr, inherited);
	}
	return NULL;
}
