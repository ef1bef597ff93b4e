// Ranks functions, lines, files, objects or threads by weight.
#include "analysis/attribute.h"
#include "base/error.h"
#include "base/sort.h"

// Strings are interned, so their pointers can be compared.
struct group_key {
	const char *name, *object, *file;
	uint64_t line;
};

struct group {
	struct group_key key;
};

// The one object that has a function of this name.
struct home {
	const char *key;
	const char *object; // empty if there are several
};

struct ranking {
	struct pm_top top; // first, as callers hold a pointer to it
	enum pm_top_by by;
	PM_TABLE(struct group) groups;
	PM_TABLE(struct home) homes;
	PM_VECTOR(struct pm_top_row) rows;
};

static uint32_t group_of(void *context, const struct pm_location *location,
			 const struct pm_line *line)
{
	struct ranking *ranking = context;
	const struct pm_object *object = pm_object_of(location->image);
	struct group_key key = { line->function, object ? object->path : pm_empty, pm_empty, 0 };
	const struct home *home = object ? NULL : pm_table_find(&ranking->homes, line->function);
	if (home)
		key.object = home->object;
	if (ranking->by == PM_TOP_LINE) {
		key.file = line->file;
		key.line = line->line;
	} else if (ranking->by == PM_TOP_FILE && *line->file) {
		key.name = key.file = line->file;
	} else if (ranking->by != PM_TOP_FUNCTION && object) {
		key.name = object->path;
	}
	return pm_table_id(&ranking->groups, key);
}

// Folded stacks give no objects, so their functions join those of other inputs by name.
static void find_homes(struct ranking *ranking, const struct pm_profile *profile)
{
	bool needed = false;
	PM_EACH(location, &profile->locations)
		needed |= location->names && !pm_object_of(location->image);
	PM_EACH(location, &profile->locations) {
		const struct pm_object *object = needed ? pm_object_of(location->image) : NULL;
		for (uint32_t i = 0; object && i < location->line_count; i++) {
			struct home *home =
				pm_table_get(&ranking->homes, location->lines[i].function);
			if (home)
				home->object = !home->object || home->object == object->path
						       ? object->path
						       : pm_empty;
		}
	}
}

static void rank_frames(struct ranking *ranking, const struct pm_profile *profile, size_t event,
			enum pm_weight weight)
{
	if (ranking->by == PM_TOP_FUNCTION)
		find_homes(ranking, profile);
	PM_AUTO_FREE struct pm_share *shares =
		pm_attribute(profile, event, weight, group_of, ranking);
	for (size_t i = 0; shares && i < ranking->groups.count; i++) {
		const struct group_key *key = &ranking->groups.at[i].key;
		if (shares[i].total || shares[i].self)
			pm_push(&ranking->rows,
				(struct pm_top_row){
					key->name, key->object, key->file, (uint32_t)key->line, -1,
					-1, (int64_t)shares[i].self, (int64_t)shares[i].total });
	}
	pm_table_deinit(&ranking->groups);
	pm_table_deinit(&ranking->homes);
}

static void rank_threads(struct ranking *ranking, const struct pm_profile *profile, size_t event,
			 enum pm_weight weight)
{
	PM_AUTO_FREE uint64_t *sums = PM_NEW(uint64_t, profile->threads.count);
	if (!sums)
		return;
	PM_EACH(row, &profile->rows)
		sums[row->key.thread] += row->key.event == event ? pm_row_weight(row, weight) : 0;
	for (size_t i = 0; i < profile->threads.count; i++) {
		const struct pm_thread *thread = &profile->threads.at[i];
		if (sums[i])
			pm_push(&ranking->rows,
				(struct pm_top_row){ thread->comm, pm_empty, pm_empty, 0,
						     thread->pid, thread->tid, (int64_t)sums[i],
						     (int64_t)sums[i] });
	}
}

// A difference of two profiles has negative weights.
static uint64_t magnitude(int64_t weight)
{
	return weight < 0 ? -(uint64_t)weight : (uint64_t)weight;
}

static int by_weight(const void *left, const void *right)
{
	const struct pm_top_row *a = left, *b = right;
	int order = PM_COMPARE(magnitude(b->self), magnitude(a->self))
			    ?: PM_COMPARE(magnitude(b->total), magnitude(a->total));
	order = order ?: strcmp(a->name, b->name) ?: strcmp(a->object, b->object);
	order = order ?: strcmp(a->file, b->file) ?: PM_COMPARE(a->line, b->line);
	return order ?: PM_COMPARE(a->pid, b->pid) ?: PM_COMPARE(a->tid, b->tid);
}

struct pm_error *pm_top_create(const struct pm_profile *profile,
			       const struct pm_top_options *options, struct pm_top **out)
{
	pm_out_of_memory = false;
	*out = NULL;
	struct pm_top_options chosen;
	struct pm_error *err = pm_options_copy(&chosen, sizeof chosen, options);
	struct ranking *ranking = err ? NULL : PM_NEW(struct ranking, 1);
	if (!ranking)
		return err ?: pm_error_memory();
	size_t main_event = pm_profile_main_event(profile);
	const struct pm_event *event = &profile->events.at[main_event];
	ranking->by = chosen.by;
	(chosen.by == PM_TOP_THREAD ? rank_threads : rank_frames)(ranking, profile, main_event,
								  chosen.weight);
	pm_sort(&ranking->rows, by_weight);
	bool counted = chosen.weight == PM_WEIGHT_SAMPLES;
	ranking->top =
		(struct pm_top){ event->name, counted ? "samples" : event->unit,
				 counted ? event->samples : event->period, ranking->rows.count };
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
