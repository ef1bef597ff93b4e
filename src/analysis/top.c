// Ranks functions, lines, files, objects or threads by weight.
#include "analysis/attribute.h"
#include "base/error.h"
#include "base/sort.h"

struct group {
	struct pm_frame_key key;
	const char *file;
	uint64_t as_first_field; // weight of the stacks that have it only there
};

struct ranking {
	struct pm_top top; // first, as callers hold a pointer to it
	PM_VECTOR(struct pm_top_row) rows;
};

struct grouping {
	const struct pm_profile *profile;
	enum pm_top_by by;
	struct pm_frames frames;
	PM_TABLE(struct group) groups;
};

static uint32_t group_of(void *context, const struct pm_location *location,
			 const struct pm_line *line)
{
	struct grouping *grouping = context;
	const struct pm_frames *frames = &grouping->frames;
	uint32_t start = frames->starts[location - grouping->profile->locations.at];
	const struct pm_shown_frame *frame =
		&frames->distinct.at[frames->ids.at[start + (line - location->lines)]];
	struct pm_frame_key key = frame->key;
	if (grouping->by == PM_TOP_FILE && *line->file)
		key.name = key.file = line->file;
	else if (grouping->by >= PM_TOP_FILE && *key.object)
		key.name = key.object;
	uint32_t id = pm_table_id(&grouping->groups, key);
	if (id < grouping->groups.count)
		grouping->groups.at[id].file =
			grouping->by == PM_TOP_FUNCTION ? frame->file : key.file;
	return id;
}

static bool has_group(struct grouping *grouping, uint32_t stack, uint32_t group)
{
	const struct pm_profile *profile = grouping->profile;
	for (; stack; stack = profile->stacks.at[stack].parent) {
		const struct pm_location *location = pm_leaf(profile, stack);
		for (uint32_t i = 0; i < location->line_count; i++)
			if (location->lines[i].function == grouping->groups.at[group].key.name &&
			    group_of(grouping, location, &location->lines[i]) == group)
				return true;
	}
	return false;
}

static void add_first_fields(struct grouping *grouping, const struct pm_measure *measure)
{
	const struct pm_profile *profile = grouping->profile;
	size_t functions = grouping->groups.count;
	PM_EACH(row, &profile->rows) {
		const char *comm = profile->threads.at[row->key.thread].comm;
		uint32_t id = *comm ? pm_table_id(&grouping->groups, pm_key_of_first_field(comm))
				    : PM_NO_ID;
		if (id < grouping->groups.count &&
		    (id >= functions || !has_group(grouping, row->key.stack, id)))
			grouping->groups.at[id].as_first_field +=
				pm_measure_row(profile, measure, row);
	}
}

static void rank_frames(struct ranking *ranking, const struct pm_profile *profile,
			const struct pm_measure *measure, enum pm_top_by by)
{
	struct grouping grouping = { .profile = profile, .by = by };
	PM_AUTO_FREE struct pm_share *shares =
		pm_frames_init(&grouping.frames, profile, by == PM_TOP_LINE ? PM_BY_LINE : 0)
			? pm_attribute(profile, measure, group_of, &grouping)
			: NULL;
	size_t share_count = grouping.groups.count;
	if (shares && by <= PM_TOP_LINE && pm_threads_are_frames(profile))
		add_first_fields(&grouping, measure);
	for (size_t i = 0; shares && i < grouping.groups.count; i++) {
		const struct group *group = &grouping.groups.at[i];
		struct pm_share share = i < share_count ? shares[i] : (struct pm_share){ 0 };
		share.total += group->as_first_field;
		if (share.total || share.self)
			pm_push(&ranking->rows,
				(struct pm_top_row){ group->key.name, group->key.object,
						     group->file ?: pm_empty, group->key.line, -1,
						     -1, (int64_t)share.self,
						     (int64_t)share.total });
	}
	pm_table_deinit(&grouping.groups);
	pm_frames_deinit(&grouping.frames);
}

static void rank_threads(struct ranking *ranking, const struct pm_profile *profile,
			 const struct pm_measure *measure)
{
	PM_AUTO_FREE uint64_t *sums = PM_NEW(uint64_t, profile->threads.count);
	if (!sums)
		return;
	PM_EACH(row, &profile->rows)
		sums[row->key.thread] += pm_measure_row(profile, measure, row);
	// The profile also tells threads apart by their labels and CPUs, but those lie side by
	// side.
	for (size_t i = 0; i < profile->threads.count; i++) {
		const struct pm_thread *thread = &profile->threads.at[i], *next = thread + 1;
		if (i + 1 < profile->threads.count && next->comm == thread->comm &&
		    next->pid == thread->pid && next->tid == thread->tid)
			sums[i + 1] += sums[i];
		else if (sums[i])
			pm_push(&ranking->rows,
				(struct pm_top_row){ thread->comm, pm_empty, pm_empty, 0,
						     thread->pid, thread->tid, (int64_t)sums[i],
						     (int64_t)sums[i] });
	}
}

static int by_weight(const void *left, const void *right)
{
	const struct pm_top_row *a = left, *b = right;
	int order = PM_COMPARE(pm_magnitude(b->self), pm_magnitude(a->self))
			    ?: PM_COMPARE(pm_magnitude(b->total), pm_magnitude(a->total));
	order = order ?: strcmp(a->name, b->name) ?: strcmp(a->object, b->object);
	order = order ?: strcmp(a->file, b->file) ?: PM_COMPARE(a->line, b->line);
	return order ?: PM_COMPARE(a->pid, b->pid) ?: PM_COMPARE(a->tid, b->tid);
}

struct pm_error *pm_top_create(const struct pm_profile *profile,
			       const struct pm_top_options *options, struct pm_top **out)
{
	pm_starved = false;
	*out = NULL;
	struct pm_top_options chosen;
	struct pm_error *err = pm_options_copy(&chosen, sizeof chosen, options);
	struct ranking *ranking = err ? NULL : PM_NEW(struct ranking, 1);
	if (!ranking)
		return err ?: pm_error_memory();
	const struct pm_measure measure =
		pm_measure(profile, chosen.event, chosen.weight, chosen.comm, chosen.tid);
	if (chosen.by == PM_TOP_THREAD)
		rank_threads(ranking, profile, &measure);
	else
		rank_frames(ranking, profile, &measure, chosen.by);
	pm_sort(&ranking->rows, by_weight);
	uint64_t total = 0;
	PM_EACH(row, &profile->rows)
		total += pm_measure_row(profile, &measure, row);
	ranking->top = (struct pm_top){ profile->events.at[measure.event].name,
					pm_measure_unit(profile, &measure), (int64_t)total,
					ranking->rows.count };
	if ((err = pm_error_settle(NULL)))
		pm_top_destroy(&ranking->top);
	else
		*out = &ranking->top;
	return err;
}

const struct pm_top_row *pm_top_row(const struct pm_top *top, size_t index)
{
	return index < top->row_count ? &((const struct ranking *)top)->rows.at[index] : NULL;
}

void pm_top_destroy(struct pm_top *top)
{
	if (top)
		free(((struct ranking *)top)->rows.at);
	free(top);
}
