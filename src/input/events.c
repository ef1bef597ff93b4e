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
	return strcmp(event->unit, "nanoseconds") == 0 && pm_is_cpu_clock(event->name);
}

// Less the modifiers that perf adds by itself, which differ by version, machine and user. A clock's
// time is CPU time with or without the kernel's, and pprof files do not tell the two apart.
static size_t bare_length(const char *name)
{
	const char *colon = strrchr(name, ':');
	return colon && !colon[1 + strspn(colon + 1, pm_is_cpu_clock(name) ? "pPHu" : "pPH")]
		       ? (size_t)(colon - name)
		       : strlen(name);
}

static bool have_one_bare_name(const char *a, const char *b)
{
	size_t length = bare_length(a);
	return length == bare_length(b) && strncmp(a, b, length) == 0;
}

bool pm_events_are_alike(const struct pm_event *a, const struct pm_event *b)
{
	return strcmp(a->unit, b->unit) == 0 && (have_one_bare_name(a->name, b->name) ||
						 (strcmp(a->name, "cpu") == 0 && is_cpu_time(b)) ||
						 (strcmp(b->name, "cpu") == 0 && is_cpu_time(a)));
}

// Two events of one input stay apart, even under one name.
static uint32_t find_inherited(const struct pm_reading *reading, const struct pm_event *event)
{
	const struct pm_profile *profile = reading->profile;
	uint32_t alike = PM_NO_ID;
	for (uint32_t id = (uint32_t)reading->inherited_events; id--;) {
		const struct pm_event *known = &profile->events.at[id];
		bool same = known->name == event->name;
		if ((same || pm_events_are_alike(known, event)) && !is_own(reading, id) &&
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

struct pm_error *pm_error_no_wall(const char *name, const char *cause)
{
	return pm_error_new(
		PM_ERROR_NOT_FOUND,
		"%s: --wall cannot apply, as %s; use a recording made with perfmill record --wall",
		name, cause);
}

static struct pm_event named_weight(struct pm_profile *profile, struct pm_event event)
{
	event.name = pm_intern(&profile->strings, PM_WEIGHT_EVENT);
	event.unit = pm_intern(&profile->strings, "count");
	return event;
}

struct pm_error *pm_reading_add_event(struct pm_reading *reading, struct pm_event event,
				      uint32_t *id)
{
	struct pm_profile *profile = reading->profile;
	bool is_wall = event.name && strcmp(event.name, PM_WALL_EVENT) == 0 &&
		       strcmp(event.unit, "nanoseconds") == 0;
	if (reading->options.wall && !is_wall)
		return pm_error_no_wall(reading->source->name,
					"it does not say when its threads stop");
	profile->is_wall |= is_wall;
	if (!event.name && reading->input_count > 1) {
		reading->common->has_unnamed_event = true;
		*id = PM_UNNAMED_EVENT;
		return NULL;
	}
	event = event.name ? event : named_weight(profile, event);
	event.pprof_type = event.pprof_type ?: pm_empty;
	event.pprof_count_type = event.pprof_count_type ?: pm_empty;
	*id = find_inherited(reading, &event);
	if (*id == PM_NO_ID && profile->events.count == PM_UNCOUNTED_EVENT)
		return pm_error_new(PM_ERROR_UNSUPPORTED,
				    "%s: has over %d events; choose one with --event",
				    reading->source->name, PM_UNCOUNTED_EVENT);
	if (*id == PM_NO_ID) {
		*id = (uint32_t)profile->events.count;
		if (!pm_push(&profile->events, event))
			return pm_error_memory();
	} else {
		struct pm_event *known = &profile->events.at[*id];
		if (known->unit != event.unit)
			return mismatched_units(reading, &event, known);
		known->interval = known->interval == event.interval ? event.interval : 0;
	}
	return pm_push(&reading->own_events, *id) ? NULL : pm_error_memory();
}

struct pm_error *pm_reading_end_events(struct pm_reading *reading)
{
	const char *wanted = reading->selection.event;
	if (!reading->common->has_unnamed_event || reading->profile->events.count)
		return NULL;
	if (wanted && strcmp(wanted, PM_WEIGHT_EVENT) != 0) {
		pm_reading_skip_event(reading, PM_WEIGHT_EVENT);
		return NULL;
	}
	uint32_t id;
	struct pm_event event = { .call_graph = PM_CALL_GRAPH_GIVEN };
	return pm_reading_add_event(reading, named_weight(reading->profile, event), &id);
}

uint32_t pm_reading_skip_event(struct pm_reading *reading, const char *name)
{
	pm_table_get(&reading->common->unselected_events,
		     pm_intern(&reading->profile->strings, name));
	return PM_NO_ID;
}

// A pprof file has each of perf's events as a pair, such as cycles_sample and cycles_event.
static bool is_sampled(const struct pm_event *event)
{
	return !*event->pprof_type || *event->pprof_count_type;
}

// perf's events can stand side by side, as they do in one recording. pprof's other kinds of profile
// cannot.
static struct pm_error *check_units(const struct pm_reading *reading)
{
	const struct pm_event *events = reading->profile->events.at;
	if (!reading->inherited_events || !reading->own_events.count)
		return NULL;
	PM_EACH(own, &reading->own_events)
		if (*own < reading->inherited_events)
			return NULL;
	const struct pm_event *known = &events[reading->profile->default_event];
	const struct pm_event *own = &events[reading->own_events.at[reading->own_events.count - 1]];
	return is_sampled(known) && is_sampled(own) ? NULL : mismatched_units(reading, own, known);
}

void pm_reading_take_turn(struct pm_reading *reading)
{
	if (reading->has_had_turn)
		return;
	pm_turns_wait(reading->turns, reading->input_number);
	reading->has_turn = reading->has_had_turn = true;
	reading->inherited_events = reading->profile->events.count;
}

struct pm_error *pm_reading_end_turn(struct pm_reading *reading)
{
	if (!reading->has_turn)
		return NULL;
	struct pm_error *err = check_units(reading);
	reading->has_turn = false;
	pm_turns_end(reading->turns, reading->input_number);
	return err;
}
