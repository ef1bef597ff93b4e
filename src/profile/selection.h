// The selection options that look at one sample at a time. Readers apply them.
#ifndef PM_PROFILE_SELECTION_H
#define PM_PROFILE_SELECTION_H

#include "base/error.h"

// Both ends are inside.
struct pm_range {
	uint64_t first, last;
};

// An empty list lets every number pass.
struct pm_ranges {
	struct pm_range *at;
	size_t count, capacity;
};

struct pm_time_bound {
	enum {
		PM_TIME_OPEN,
		PM_TIME_ABSOLUTE,
		PM_TIME_RELATIVE,
		PM_TIME_PERCENT
	} kind;
	uint64_t billionths; // of a second or of a percent
};

struct pm_selection {
	const char *event, *comms; // borrowed; NULL selects all
	struct pm_ranges pids, tids, cpus;
	struct pm_time_bound from, to;
};

// Deinitialize it even after a failure.
struct pm_error *pm_selection_init(struct pm_selection *selection,
				   const struct pm_read_options *options);
void pm_selection_deinit(struct pm_selection *selection);

static inline bool pm_ranges_pass(const struct pm_ranges *ranges, uint64_t number)
{
	PM_EACH(range, ranges)
		if (range->first <= number && number <= range->last)
			return true;
	return !ranges->count;
}

static inline bool pm_selects_by_time(const struct pm_selection *selection)
{
	return selection->from.kind != PM_TIME_OPEN || selection->to.kind != PM_TIME_OPEN;
}

// Whether the times depend on when the last sample was taken.
static inline bool pm_selects_by_percent(const struct pm_selection *selection)
{
	return selection->from.kind == PM_TIME_PERCENT || selection->to.kind == PM_TIME_PERCENT;
}

// Whether some samples of an event may be left out.
static inline bool pm_options_narrow(const struct pm_read_options *options)
{
	return options->pids || options->tids || options->cpus || options->comms || options->time ||
	       options->focus || options->ignore;
}

// Whether skip_callers is given, and no other option needs a stack or the fields behind it.
static inline bool pm_options_skip_callers(const struct pm_read_options *options)
{
	return options->skip_callers && !options->focus && !options->ignore && !options->hide &&
	       !options->wall && !options->details && !options->labels && !options->archive &&
	       options->layout == PM_BY_OBJECT;
}

// Whether the caller says where else to look for binaries.
static inline bool pm_options_name_places(const struct pm_read_options *options)
{
	return options->sysroot || (options->symbol_dirs && *options->symbol_dirs);
}

bool pm_selects_comm(const struct pm_selection *selection, const char *comm);
// The selected times of a recording whose samples span recorded.
struct pm_range pm_selected_times(const struct pm_selection *selection, struct pm_range recorded);
// Whether name is wanted with modifiers or a PMU added.
bool pm_event_is_variant(const char *name, const char *wanted);

#endif
