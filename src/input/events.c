// Which events of different inputs are the same, and so are added together.
#include "input/reading.h"

static bool is_own(const struct pm_reading *reading, size_t id)
{
	PM_EACH(own, &reading->own_events)
		if (*own == id)
			return true;
	return false;
}

static bool is_cpu_time(const struct pm_event *event)
{
	return strcmp(event->unit, "nanoseconds") == 0 &&
	       (pm_starts_with(event->name, "cpu-clock") ||
		pm_starts_with(event->name, "task-clock"));
}

bool pm_events_are_alike(const struct pm_event *a, const struct pm_event *b)
{
	return strcmp(a->unit, b->unit) == 0 && ((strcmp(a->name, "cpu") == 0 && is_cpu_time(b)) ||
						 (strcmp(b->name, "cpu") == 0 && is_cpu_time(a)));
}

// Two events of one input stay apart, even under one name.
static uint32_t find_inherited(const struct pm_reading *reading, const struct pm_event *event)
{
	const struct pm_profile *profile = reading->profile;
	uint32_t alike = PM_NO_ID;
	if (!event->name && reading->inherited_events)
		return (uint32_t)profile->default_event;
	for (uint32_t id = (uint32_t)reading->inherited_events; id--;) {
		const struct pm_event *known = &profile->events.at[id];
		bool same = known->name == event->name,
		     unknown = !id && profile->first_event_is_unknown;
		if ((same || unknown || pm_events_are_alike(known, event)) &&
		    !is_own(reading, id) &&
		    (same || alike == PM_NO_ID || profile->events.at[alike].name != event->name))
			alike = id;
	}
	return alike;
}

static struct pm_error *mismatched_units(const struct pm_reading *reading,
					 const struct pm_event *own, const struct pm_event *known)
{
	return pm_error_new(
		PM_ERROR_UNSUPPORTED,
		"%s: measures %s in %s, but an earlier input %s in %s; convert them one at a time",
		reading->source->name, own->name, own->unit, known->name, known->unit);
}

struct pm_error *pm_reading_add_event(struct pm_reading *reading, struct pm_event event,
				      uint32_t *id)
{
	struct pm_profile *profile = reading->profile;
	event.pprof_type = event.pprof_type ?: pm_empty;
	event.pprof_count_type = event.pprof_count_type ?: pm_empty;
	*id = find_inherited(reading, &event);
	if (*id == PM_NO_ID && profile->events.count == UINT16_MAX)
		return pm_error_new(PM_ERROR_UNSUPPORTED,
				    "%s: has over %d events; choose one with --event",
				    reading->source->name, UINT16_MAX);
	if (*id == PM_NO_ID) {
		profile->first_event_is_unknown |= !event.name;
		event.unit = event.name ? event.unit : pm_intern(&profile->strings, "count");
		event.name = event.name ?: pm_intern(&profile->strings, "weight");
		*id = (uint32_t)profile->events.count;
		if (!pm_push(&profile->events, event))
			return pm_error_memory();
	} else if (event.name) {
		struct pm_event *known = &profile->events.at[*id];
		if (!*id && profile->first_event_is_unknown)
			*known = event;
		if (known->unit != event.unit)
			return mismatched_units(reading, &event, known);
		profile->first_event_is_unknown = false;
		known->interval = known->interval == event.interval ? event.interval : 0;
	}
	return pm_push(&reading->own_events, *id) ? NULL : pm_error_memory();
}

uint32_t pm_reading_skip_event(struct pm_reading *reading, const char *name)
{
	pm_append_text(&reading->unselected_events, reading->unselected_events.count ? ", " : "");
	pm_append_text(&reading->unselected_events, name);
	return PM_NO_ID;
}

// perf's events can stand side by side, as they do in one recording. pprof's kinds of profile
// cannot.
struct pm_error *pm_reading_check_units(const struct pm_reading *reading)
{
	const struct pm_event *events = reading->profile->events.at;
	if (!reading->inherited_events || !reading->own_events.count)
		return NULL;
	PM_EACH(own, &reading->own_events)
		if (*own < reading->inherited_events)
			return NULL;
	const struct pm_event *known = &events[reading->profile->default_event];
	const struct pm_event *own = &events[reading->own_events.at[reading->own_events.count - 1]];
	return *known->pprof_type || *own->pprof_type ? mismatched_units(reading, own, known)
						      : NULL;
}
