// Takes in the runs of two builds, and ranks what changed.
#include "analysis/comparison.h"
#include "base/sort.h"
#include "input/reading.h"

#include <math.h>

#define PERCENT 100.0
// Folded stacks have no unit. One that weighs this many times more or less must have another.
#define OTHER_UNIT_RATIO 100

// Text formats drop argument lists, so it takes all runs to tell whether those can be matched.
enum naming {
	WITH_ARGUMENTS,
	BARE,
	NAMINGS
};

struct pm_diff {
	struct pm_diff_options options;
	struct pm_comparison comparison;
	struct pm_event event;
	const char *first_name; // of the run that gave the event
	bool has_bare_run, has_arguments, finished;
	double last_weight;		// of a run that had any
	struct pm_side_weights weights; // of all runs
	struct pm_series total;
	PM_VECTOR(struct pm_series) series[NAMINGS]; // by function
	PM_VECTOR(struct pm_diff_row) rows;
	struct pm_diff_result result;
};

struct pm_error *pm_diff_create(const struct pm_diff_options *options, struct pm_diff **out)
{
	pm_starved = false;
	*out = NULL;
	struct pm_diff *diff = PM_NEW(struct pm_diff, 1);
	if (!diff)
		return pm_error_memory();
	pm_comparison_init(&diff->comparison);
	struct pm_error *err =
		pm_error_settle(pm_options_copy(&diff->options, sizeof diff->options, options));
	if (err)
		pm_diff_destroy(diff);
	else
		*out = diff;
	return err;
}

void pm_diff_destroy(struct pm_diff *diff)
{
	if (!diff)
		return;
	pm_comparison_deinit(&diff->comparison);
	for (size_t i = 0; i < NAMINGS; i++)
		free(diff->series[i].at);
	free(diff->rows.at);
	free(diff);
}

static struct pm_cost cost_of(const struct pm_compared_run *run, uint64_t count, uint64_t period)
{
	// Only some of pprof's counts are of samples. Without those, each unit stands for one.
	const struct pm_event *event = &run->profile->events.at[run->event];
	bool is_sampled = !*event->pprof_type || strstr(event->pprof_count_type, "sample");
	double cost = (double)(int64_t)(run->weight == PM_WEIGHT_SAMPLES ? count : period);
	return (struct pm_cost){ cost, fabs(is_sampled ? (double)(int64_t)count : cost) };
}

static struct pm_cost total_of(const struct pm_compared_run *run)
{
	const struct pm_event *event = &run->profile->events.at[run->event];
	return cost_of(run, (uint64_t)event->samples, (uint64_t)event->period);
}

static bool is_same_event(const struct pm_event *a, const struct pm_event *b)
{
	return (strcmp(a->name, b->name) == 0 && strcmp(a->unit, b->unit) == 0) ||
	       pm_events_are_alike(a, b);
}

static bool may_share_unit(const struct pm_diff *diff, const struct pm_compared_run *run)
{
	double weight = fabs(total_of(run).weight), known = diff->last_weight;
	return diff->options.normalize || !weight || !known ||
	       fmax(weight, known) < OTHER_UNIT_RATIO * fmin(weight, known);
}

static void adopt_event(struct pm_diff *diff, const struct pm_compared_run *run, const char *name)
{
	struct pm_strings *strings = &diff->comparison.profile->strings;
	const struct pm_event *event = &run->profile->events.at[run->event];
	diff->event = (struct pm_event){ .name = pm_intern(strings, event->name),
					 .unit = pm_intern(strings, event->unit),
					 .call_graph = event->call_graph,
					 .pprof_type = pm_empty,
					 .pprof_count_type = pm_empty };
	diff->first_name = pm_intern(strings, name);
}

static struct pm_error *choose_event(struct pm_diff *diff, struct pm_compared_run *run,
				     const char *name)
{
	const struct pm_event *events = run->profile->events.at;
	run->event = pm_profile_main_event(run->profile);
	const struct pm_event *own = &events[run->event];
	if (!diff->first_name || (pm_event_is_unknown(&diff->event) && may_share_unit(diff, run)))
		adopt_event(diff, run, name);
	if (is_same_event(own, &diff->event) ||
	    (pm_event_is_unknown(own) && may_share_unit(diff, run)))
		return NULL;
	for (run->event = 0; run->event < run->profile->events.count; run->event++)
		if (is_same_event(&events[run->event], &diff->event))
			return NULL;
	return pm_error_new(PM_ERROR_UNSUPPORTED,
			    "%s: measures %s in %s, but %s measures %s in %s; "
			    "compare runs of one event",
			    name, own->name, own->unit, diff->first_name, diff->event.name,
			    diff->event.unit);
}

// Each function's self cost, under both namings. NULL if memory ran out.
static struct pm_cost *measure_functions(struct pm_diff *diff, const struct pm_compared_run *run)
{
	struct pm_comparison *comparison = &diff->comparison;
	PM_AUTO_FREE PM_VECTOR(struct pm_cost) costs = { 0 };
	bool has_arguments = false;
	PM_EACH(row, &run->profile->rows) {
		if (row->key.event != run->event)
			continue;
		uint32_t id = pm_comparison_function(comparison, run,
						     pm_leaf(run->profile, row->key.stack), 0);
		if (pm_starved || !pm_extend(&costs, NAMINGS * comparison->functions.count) ||
		    !costs.at)
			return NULL;
		const size_t ids[NAMINGS] = { id, comparison->functions.at[id].bare };
		has_arguments |= ids[BARE] != id;
		struct pm_cost cost = cost_of(run, row->count, row->period);
		for (size_t naming = 0; naming < NAMINGS; naming++) {
			costs.at[NAMINGS * ids[naming] + naming].weight += cost.weight;
			costs.at[NAMINGS * ids[naming] + naming].samples += cost.samples;
		}
	}
	const char *format = run->profile->summary.format;
	diff->has_arguments |= has_arguments;
	diff->has_bare_run |= run->profile->rows.count && !has_arguments &&
			      (strcmp(format, "folded") == 0 || strcmp(format, "script") == 0);
	return pm_extend(&costs, NAMINGS * comparison->functions.count + 1) ? PM_TAKE(costs.at)
									    : NULL;
}

static void add_costs(struct pm_diff *diff, const struct pm_compared_run *run)
{
	PM_AUTO_FREE struct pm_cost *costs = measure_functions(diff, run);
	size_t count = diff->comparison.functions.count, runs = ++diff->result.runs[run->side];
	if (!costs)
		return;
	struct pm_cost total = total_of(run);
	diff->weights.sides[run->side] += total.weight;
	diff->last_weight = fabs(total.weight) ?: diff->last_weight;
	double scale = diff->options.normalize ? PERCENT / total.weight : 1;
	if (diff->options.normalize)
		total = (struct pm_cost){ PERCENT, 0 }; // which is exact
	struct pm_moments *totals = &diff->total.sides[run->side];
	pm_moments_add(totals, runs, total, totals);
	for (size_t naming = 0; naming < NAMINGS && pm_extend(&diff->series[naming], count);
	     naming++)
		for (size_t i = 0; i < count; i++) {
			struct pm_cost cost = costs[NAMINGS * i + naming];
			cost.weight *= scale;
			pm_moments_add(&diff->series[naming].at[i].sides[run->side], runs, cost,
				       totals);
		}
}

struct pm_error *pm_diff_add(struct pm_diff *diff, enum pm_side side,
			     const struct pm_profile *profile, const char *name)
{
	pm_starved = false;
	if (diff->finished || (unsigned)side >= PM_SIDES)
		return pm_error_new(PM_ERROR_ARGUMENT,
				    "%s: cannot be added; choose a side of an unfinished diff",
				    name);
	PM_AUTO_FREE uint32_t *functions = PM_NEW(uint32_t, pm_strings_count(&profile->strings));
	struct pm_compared_run run = { .profile = profile,
				       .weight = diff->options.weight,
				       .side = side,
				       .functions = functions };
	struct pm_error *err = functions ? choose_event(diff, &run, name) : pm_error_memory();
	if (err)
		return pm_error_settle(err);
	if (diff->options.normalize && !(total_of(&run).weight > 0))
		return pm_error_new(PM_ERROR_UNSUPPORTED,
				    "%s: has no weight to take shares of; leave it out", name);
	pm_comparison_match_program(&diff->comparison, &run);
	add_costs(diff, &run);
	pm_comparison_describe(&diff->comparison, &run);
	if (diff->options.keep_stacks && !pm_starved)
		pm_comparison_add_stacks(&diff->comparison, &run);
	diff->finished = pm_starved; // as it now holds a part of the run
	return pm_error_settle(NULL);
}

static int by_change(const void *left, const void *right)
{
	const struct pm_diff_row *a = left, *b = right;
	return PM_COMPARE(fabs(b->change), fabs(a->change))
		       ?: PM_COMPARE(b->change, a->change) ?: strcmp(a->name, b->name);
}

static void rank(struct pm_diff *diff, enum naming naming)
{
	struct pm_series *series = diff->series[naming].at;
	for (size_t i = 0; i < diff->series[naming].count; i++) {
		const struct pm_function *function = &diff->comparison.functions.at[i];
		const struct pm_object *object = pm_object_of(function->image);
		if (!series[i].sides[0].sampling && !series[i].sides[1].sampling &&
		    !series[i].sides[0].mean && !series[i].sides[1].mean)
			continue;
		series[diff->rows.count] = series[i];
		pm_push(&diff->rows, (struct pm_diff_row){ .name = function->key,
							   .object = object ? object->path : "" });
	}
	diff->result.row_count = diff->rows.count;
	diff->result.total = (struct pm_diff_row){ .name = "(total)", .object = "" };
	pm_judge(&diff->total, series, diff->rows.at, &diff->result);
	pm_sort(&diff->rows, by_change);
}

struct pm_error *pm_diff_finish(struct pm_diff *diff, const struct pm_diff_result **out)
{
	pm_starved = false;
	*out = NULL;
	const size_t *runs = diff->result.runs;
	if (diff->finished || !runs[PM_SIDE_BASE] || !runs[PM_SIDE_NEW])
		return pm_error_new(
			PM_ERROR_ARGUMENT,
			"diff: cannot be finished; add a run to each side, and finish once");
	diff->finished = true;
	enum naming naming = diff->has_bare_run && diff->has_arguments ? BARE : WITH_ARGUMENTS;
	rank(diff, naming);
	if (diff->options.weight == PM_WEIGHT_SAMPLES)
		diff->event.unit = pm_intern(&diff->comparison.profile->strings, "samples");
	diff->result.event = diff->event.name;
	diff->result.unit = diff->options.normalize ? "percent" : diff->event.unit;

	struct pm_side_weights scales = { { 1 / (double)runs[0], 1 / (double)runs[1] } };
	if (diff->options.normalize)
		scales.sides[1] = scales.sides[0] * diff->weights.sides[0] / diff->weights.sides[1];
	struct pm_profile *profile = diff->comparison.profile;
	pm_push(&profile->comments,
		pm_intern_format(&profile->strings, "%s of %zu base and %zu new runs%s",
				 diff->options.normalize ? "Shares" : "Means", runs[0], runs[1],
				 diff->result.judged ? "" : ", too few to tell change from noise"));
	if (diff->options.keep_stacks && !pm_starved)
		pm_comparison_finish(&diff->comparison, &diff->event, scales, naming == BARE);
	*out = pm_starved ? NULL : &diff->result;
	return pm_error_settle(NULL);
}

const struct pm_diff_row *pm_diff_row(const struct pm_diff *diff, size_t index)
{
	return index < diff->rows.count ? &diff->rows.at[index] : NULL;
}

const struct pm_profile *pm_diff_profile(const struct pm_diff *diff)
{
	return diff->comparison.profile->is_comparison ? diff->comparison.profile : NULL;
}
