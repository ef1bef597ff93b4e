#include "profile/selection.h"

#include "base/file.h"
#include "base/intern.h"

#include <ctype.h>

static bool take_character(const char **at, char character)
{
	bool present = **at == character;
	*at += present;
	return present;
}

static bool take_number(const char **at, uint64_t *number)
{
	if (!isdigit((unsigned char)**at))
		return false;
	char *end;
	*number = strtoull(*at, &end, 10);
	*at = end;
	return *number <= UINT32_MAX;
}

static struct pm_error *parse_ranges(const char *option, const char *text, struct pm_ranges *out)
{
	for (const char *at = text; at;) {
		struct pm_range range;
		bool valid = take_number(&at, &range.first);
		range.last = valid ? range.first : 0;
		if (valid && take_character(&at, '-'))
			valid = take_number(&at, &range.last) && range.first <= range.last;
		if (!valid || (*at && *at != ','))
			return pm_error_new(PM_ERROR_ARGUMENT,
					    "%s %s: not a list of numbers; write it like 3,8-11",
					    option, text);
		pm_push(out, range);
		at = *at ? at + 1 : NULL;
	}
	return NULL;
}

static bool take_bound(const char **at, bool is_end, struct pm_time_bound *bound)
{
	if (!**at || **at == ',')
		return true;
	bound->kind = take_character(at, '+') ? PM_TIME_RELATIVE : PM_TIME_ABSOLUTE;
	uint64_t whole = 0, unit = PM_NS_PER_SECOND;
	if (**at != '.' && !take_number(at, &whole))
		return false;
	bound->billionths = whole * unit;
	if (take_character(at, '.'))
		for (; isdigit((unsigned char)**at); (*at)++)
			bound->billionths += (uint64_t)(**at - '0') * (unit /= 10);
	if (bound->kind == PM_TIME_ABSOLUTE && take_character(at, '%')) {
		bound->kind = PM_TIME_PERCENT;
		return bound->billionths <= 100ULL * PM_NS_PER_SECOND;
	}
	// perf script cuts times to microseconds, and the sample that it shows as TO is included.
	if (is_end && bound->kind == PM_TIME_ABSOLUTE && unit >= 1000)
		bound->billionths += 999;
	return true;
}

static struct pm_error *parse_time(const char *text, struct pm_selection *selection)
{
	const char *at = text;
	struct pm_time_bound *from = &selection->from, *to = &selection->to;
	if (!take_bound(&at, false, from) || !take_character(&at, ',') ||
	    !take_bound(&at, true, to) || *at)
		return pm_error_new(PM_ERROR_ARGUMENT,
				    "--time %s: not a range; write FROM,TO, each as SECONDS, "
				    "+SECONDS, N%% or nothing",
				    text);
	if (from->kind == to->kind && from->billionths > to->billionths)
		return pm_error_new(PM_ERROR_ARGUMENT,
				    "--time %s: the range ends before it starts; swap its ends",
				    text);
	return NULL;
}

struct pm_error *pm_selection_init(struct pm_selection *selection,
				   const struct pm_read_options *options)
{
	*selection = (struct pm_selection){ .event = options->event, .comms = options->comms };
	struct pm_error *err;
	if ((err = parse_ranges("--pid", options->pids, &selection->pids)) ||
	    (err = parse_ranges("--tid", options->tids, &selection->tids)) ||
	    (err = parse_ranges("--cpu", options->cpus, &selection->cpus)))
		return err;
	return options->time ? parse_time(options->time, selection) : NULL;
}

void pm_selection_deinit(struct pm_selection *selection)
{
	free(selection->pids.at);
	free(selection->tids.at);
	free(selection->cpus.at);
}

bool pm_selects_comm(const struct pm_selection *selection, const char *comm)
{
	// Matching whole stretches between commas also finds a name that has a comma in it.
	size_t length = strlen(comm);
	for (const char *at = selection->comms; at; at = (at = strchr(at, ',')) ? at + 1 : NULL)
		if (strncmp(at, comm, length) == 0 && (!at[length] || at[length] == ','))
			return true;
	return !selection->comms;
}

static uint64_t bound_time(struct pm_time_bound bound, struct pm_range recorded, uint64_t open)
{
	unsigned __int128 span = recorded.last - recorded.first;
	switch (bound.kind) {
	case PM_TIME_ABSOLUTE:
		return bound.billionths;
	case PM_TIME_RELATIVE:
		return recorded.first + PM_MIN(bound.billionths, UINT64_MAX - recorded.first);
	case PM_TIME_PERCENT:
		return recorded.first +
		       (uint64_t)(span * bound.billionths / 100 / PM_NS_PER_SECOND);
	default:
		return open;
	}
}

struct pm_range pm_selected_times(const struct pm_selection *selection, struct pm_range recorded)
{
	return (struct pm_range){ bound_time(selection->from, recorded, 0),
				  bound_time(selection->to, recorded, UINT64_MAX) };
}

static bool starts_with_word(const char *text, const char *word)
{
	return pm_starts_with(text, word) && text[strlen(word)] &&
	       strchr(":/,", text[strlen(word)]);
}

bool pm_event_is_variant(const char *name, const char *wanted)
{
	const char *pmu_end = strchr(name, '/');
	return starts_with_word(name, wanted) || (pmu_end && starts_with_word(pmu_end + 1, wanted));
}
