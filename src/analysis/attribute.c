#include "analysis/attribute.h"

struct attribution {
	const struct pm_profile *profile;
	const uint32_t *starts, *groups;
	uint64_t *weights; // by stack
	uint32_t *on_path; // by group: how many frames of the current stack it has
	uint32_t *path;	   // by depth: the location
};

static void attribution_deinit(struct attribution *work)
{
	free(work->weights);
	free(work->on_path);
	free(work->path);
}

static void add_self(struct attribution *work, const struct pm_measure *measure,
		     struct pm_share *shares)
{
	PM_EACH(row, &work->profile->rows) {
		uint64_t weight = pm_measure_row(work->profile, measure, row);
		if (!weight)
			continue;
		const uint32_t *start =
			&work->starts[work->profile->stacks.at[row->key.stack].location];
		work->weights[row->key.stack] += weight;
		if (start[0] < start[1])
			shares[work->groups[*start]].self += weight;
	}
}

// A group gets the weight of the whole subtree under each of its outermost frames.
static void add_totals(struct attribution *work, struct pm_share *shares)
{
	const struct pm_stack *stacks = work->profile->stacks.at;
	const uint32_t *starts = work->starts, *groups = work->groups;
	for (size_t i = work->profile->stacks.count - 1; i; i--)
		work->weights[stacks[i].parent] += work->weights[i];
	for (size_t i = 1; i < work->profile->stacks.count; i++) {
		for (uint32_t depth = stacks[i - 1].depth; depth >= stacks[i].depth; depth--)
			for (uint32_t at = starts[work->path[depth]];
			     at < starts[work->path[depth] + 1]; at++)
				work->on_path[groups[at]]--;
		uint32_t location = work->path[stacks[i].depth] = stacks[i].location;
		for (uint32_t at = starts[location]; at < starts[location + 1]; at++)
			shares[groups[at]].total +=
				work->on_path[groups[at]]++ ? 0 : work->weights[i];
	}
}

struct pm_share *pm_attribute_listed(const struct pm_profile *profile,
				     const struct pm_measure *measure, const uint32_t *starts,
				     const uint32_t *groups, size_t group_count)
{
	PM_CLEANUP(attribution_deinit)
	struct attribution work = {
		.profile = profile,
		.starts = starts,
		.groups = groups,
		.weights = PM_NEW(uint64_t, profile->stacks.count),
		.on_path = PM_NEW(uint32_t, group_count),
		.path = PM_NEW(uint32_t, (size_t)profile->max_depth + 1),
	};
	PM_AUTO_FREE struct pm_share *shares = PM_NEW(struct pm_share, group_count);
	if (!shares || !work.weights || !work.on_path || !work.path || pm_starved)
		return NULL;
	if (groups) {
		add_self(&work, measure, shares);
		add_totals(&work, shares);
	}
	return PM_TAKE(shares);
}

struct pm_share *pm_attribute(const struct pm_profile *profile, const struct pm_measure *measure,
			      pm_group_function *group_of, void *context)
{
	PM_AUTO_FREE uint32_t *starts = PM_NEW(uint32_t, profile->locations.count + 1);
	PM_AUTO_FREE PM_VECTOR(uint32_t) groups = { 0 };
	size_t group_count = 0;
	if (!starts)
		return NULL;
	uint32_t *start = starts;
	PM_EACH(location, &profile->locations) {
		for (uint32_t i = 0; i < location->line_count; i++) {
			uint32_t group = group_of(context, location, &location->lines[i]);
			if (group != PM_NO_ID && pm_push(&groups, group))
				group_count = PM_MAX(group_count, (size_t)group + 1);
		}
		*++start = (uint32_t)groups.count;
	}
	return pm_attribute_listed(profile, measure, starts, groups.at, group_count);
}
