#include "import/reconcile.h"

struct likeness {
	const char *path, *build_id;
	uint64_t offset, lines;
};

struct original {
	struct likeness key;
	const struct pm_location *location;
};

struct reconciler {
	struct pm_profile *profile;
	PM_TABLE(struct original) originals;
	uint32_t *sites, *nodes; // in the tally, by location and by stack
	struct pm_tally tally;
	uint32_t main_event;
	double mean_period; // of that event
};

static bool has_given_names(const struct pm_profile *profile)
{
	PM_EACH(location, &profile->locations)
		if (location->names)
			return true;
	return false;
}

// Equal offsets in two files without names or a build id need not be the same code.
static const struct pm_location *original_of(struct reconciler *reconciler,
					     const struct pm_location *location)
{
	const struct pm_object *object = &location->image->object;
	uint32_t lines = location->names
				 ?: pm_profile_names(reconciler->profile, location->lines,
						     location->line_count);
	struct original *original = pm_table_get(
		&reconciler->originals,
		(struct likeness){ object->path, object->build_id, location->offset, lines });
	if (!original)
		return location;
	original->location = original->location ?: location;
	return location->names || *object->build_id ? original->location : location;
}

// Returns whether any were joined. Those that were looked up go first, as their images know more.
static bool join_locations(struct reconciler *reconciler)
{
	const struct pm_profile *profile = reconciler->profile;
	bool joined = false;
	for (int given = 0; given <= 1; given++)
		PM_EACH(location, &profile->locations) {
			if ((location->names != 0) != given)
				continue;
			const struct pm_location *original = original_of(reconciler, location);
			joined |= original != location;
			reconciler->sites[location - profile->locations.at] =
				pm_table_id(&reconciler->tally.sites, pm_site_of(original));
		}
	return joined;
}

// The events' sums decide which is the main one, and are then left for pm_profile_total().
static void find_main_event(struct reconciler *reconciler)
{
	struct pm_profile *profile = reconciler->profile;
	PM_EACH(row, &profile->rows)
		if (row->key.event < profile->events.count)
			pm_event_add_row(&profile->events.at[row->key.event], row);
	reconciler->main_event = (uint32_t)pm_profile_main_event(profile);
	const struct pm_event *main = &profile->events.at[reconciler->main_event];
	reconciler->mean_period = main->samples > 0 && main->period >= main->samples
					  ? (double)main->period / (double)main->samples
					  : (double)PM_MAX(main->interval, 1);
	PM_EACH(event, &profile->events)
		event->samples = event->period = 0;
}

// A stack that has any weight was sampled at least once.
static uint64_t samples_in(uint64_t weight, double mean_period)
{
	if (mean_period <= 1 || !weight)
		return weight;
	bool negative = (int64_t)weight < 0;
	uint64_t count = (uint64_t)((double)(negative ? -weight : weight) / mean_period + 0.5) ?: 1;
	return negative ? -count : count;
}

static void copy_rows(struct reconciler *reconciler)
{
	const struct pm_profile *profile = reconciler->profile;
	struct pm_tally *tally = &reconciler->tally;
	for (size_t i = 1; i < profile->stacks.count; i++) {
		const struct pm_stack *stack = &profile->stacks.at[i];
		reconciler->nodes[i] =
			pm_tree_child(&tally->stacks, reconciler->nodes[stack->parent],
				      reconciler->sites[stack->location]);
	}
	PM_EACH(row, &profile->rows) {
		struct pm_row_key key = row->key;
		uint64_t count = key.event == PM_UNCOUNTED_EVENT
					 ? samples_in(row->period, reconciler->mean_period)
					 : row->count;
		key.event = key.event < profile->events.count ? key.event : reconciler->main_event;
		key.stack = reconciler->nodes[key.stack];
		key.thread = pm_tally_thread(tally, profile->threads.at[key.thread]);
		pm_tally_add(tally, key, count, row->period);
	}
}

static void reconciler_deinit(struct reconciler *reconciler)
{
	pm_table_deinit(&reconciler->originals);
	free(reconciler->sites);
	free(reconciler->nodes);
	pm_tally_deinit(&reconciler->tally);
}

void pm_reconcile(struct pm_reading *reading)
{
	struct pm_profile *profile = reading->profile;
	if (reading->input_count == 1 ||
	    (!reading->common->has_unnamed_event && !has_given_names(profile)))
		return;
	PM_CLEANUP(reconciler_deinit)
	struct reconciler reconciler = {
		.profile = profile,
		.sites = PM_NEW(uint32_t, profile->locations.count),
		.nodes = PM_NEW(uint32_t, profile->stacks.count),
	};
	if (!pm_tally_init(&reconciler.tally) || pm_starved ||
	    (!join_locations(&reconciler) && !reading->common->has_unnamed_event))
		return;
	find_main_event(&reconciler);
	copy_rows(&reconciler);
	pm_tallies_merge(profile, NULL, &reconciler.tally, 1);
}
