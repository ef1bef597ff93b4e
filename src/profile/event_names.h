// The events that are known by their names, whatever input they come from.
#ifndef PM_PROFILE_EVENT_NAMES_H
#define PM_PROFILE_EVENT_NAMES_H

#include "base/intern.h"
#include "perfmill.h"

// What an event without a name is called, unless another input names one.
#define PM_WEIGHT_EVENT "weight"
#define PM_WALL_EVENT "wall"
#define PM_OFF_CPU_EVENT "offcpu-time"

static inline bool pm_event_is_unknown(const struct pm_event *event)
{
	return strcmp(event->name, PM_WEIGHT_EVENT) == 0;
}

static inline bool pm_is_cpu_clock(const char *name)
{
	return pm_starts_with(name, "cpu-clock") || pm_starts_with(name, "task-clock");
}

// Its periods are nanoseconds too, but not of CPU time alone.
static inline bool pm_is_waiting_clock(const char *name)
{
	return strcmp(name, PM_WALL_EVENT) == 0 || pm_starts_with(name, PM_OFF_CPU_EVENT);
}

#endif
