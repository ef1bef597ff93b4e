#include "analysis/trust.h"

#include "analysis/attribute.h"
#include "base/sort.h"

const char *pm_stop_reason_name(enum pm_stop_reason reason)
{
	static const char *const names[] = {
		[PM_STOP_DUMP_TOO_SHORT] = "dump-too-short",
		[PM_STOP_NO_DUMP] = "no-dump",
		[PM_STOP_NO_UNWIND_DATA] = "no-unwind-data",
		[PM_STOP_BINARY_MISSING] = "binary-missing",
		[PM_STOP_BINARY_MISMATCH] = "binary-mismatch",
		[PM_STOP_OTHER_STACK] = "other-stack",
		[PM_STOP_BAD_ADDRESS] = "bad-address",
		[PM_STOP_DEPTH_LIMIT] = "depth-limit",
		[PM_STOP_UNKNOWN_CPU] = "unknown-cpu",
		[PM_STOP_UNSTATED] = "unstated",
	};
	return reason && reason < PM_COUNT(names) ? names[reason] : "";
}

const char *pm_stop_reason_text(enum pm_stop_reason reason)
{
	static const char *const causes[] = {
		[PM_STOP_DUMP_TOO_SHORT] = "where the stack dump ends",
		[PM_STOP_NO_DUMP] = "where the kernel could not copy the stack",
		[PM_STOP_NO_UNWIND_DATA] = "for lack of unwind data in ",
		[PM_STOP_BINARY_MISSING] = "in the missing ",
		[PM_STOP_BINARY_MISMATCH] = "in the mismatched ",
		[PM_STOP_OTHER_STACK] = "where a signal handler or coroutine changed stacks",
		[PM_STOP_BAD_ADDRESS] = "at an address outside all known code",
		[PM_STOP_DEPTH_LIMIT] = "at the kernel's depth limit",
		[PM_STOP_UNKNOWN_CPU] = "at once, as this CPU's stack dumps cannot be unwound",
		[PM_STOP_UNSTATED] = "short, for a reason that the input does not give",
	};
	return reason && reason < PM_COUNT(causes) ? causes[reason] : "";
}

static void count_stop(const struct pm_profile *profile, struct pm_assessment *out,
		       const struct pm_location *root, uint64_t samples)
{
	const struct pm_image *image = profile->images.at[root->offset >> 32].image;
	struct pm_stop stop = { (uint32_t)root->offset, pm_object_of(image), (int64_t)samples };
	PM_EACH(known, &out->stops)
		if (known->reason == stop.reason && known->object == stop.object) {
			pm_add_wrapping(&known->samples, samples);
			return;
		}
	pm_push(&out->stops, stop);
}

// The frame above all others in a wall-clock profile.
static bool is_state(const struct pm_profile *profile, uint32_t stack)
{
	return profile->is_wall && profile->stacks.at[stack].depth == 1 &&
	       pm_leaf(profile, stack)->image->id == PM_UNKNOWN_IMAGE;
}

static void count_row(const struct pm_profile *profile, struct pm_assessment *out,
		      const struct pm_row *row, const struct pm_location *root, bool has_unknown)
{
	struct pm_trust *trust = &out->trust;
	uint64_t samples = row->count;
	enum pm_call_graph call_graph = profile->skips_callers || is_state(profile, row->key.stack)
						? PM_CALL_GRAPH_NONE
						: profile->events.at[row->key.event].call_graph;
	pm_add_wrapping(&trust->samples, samples);
	if (root->image->id == PM_TRUNCATED_IMAGE && !profile->skips_callers) {
		pm_add_wrapping(&trust->truncated, samples);
		count_stop(profile, out, root, samples);
	} else if (row->key.inferred && !profile->skips_callers) {
		pm_add_wrapping(&trust->stitched, samples);
	} else {
		pm_add_wrapping(&trust->complete, samples);
		if (call_graph != PM_CALL_GRAPH_DWARF || profile->from_other_recorder)
			pm_add_wrapping(&trust->unverified, samples);
		if (call_graph == PM_CALL_GRAPH_NONE)
			pm_add_wrapping(&trust->stackless, samples);
		if (call_graph == PM_CALL_GRAPH_FRAME_POINTER && has_unknown)
			pm_add_wrapping(&trust->suspect, samples);
	}
}

static void count_stacks(const struct pm_profile *profile, size_t event, struct pm_assessment *out)
{
	const struct pm_row *row = profile->rows.at;
	const struct pm_location *root = NULL;
	// The unknown location sorts first.
	bool has_unknown = profile->locations.count &&
			   profile->locations.at->image->id == PM_UNKNOWN_IMAGE &&
			   !(profile->is_wall && profile->locations.at->names);
	uint32_t unknown_depth = UINT32_MAX; // of the outermost unknown frame on the path
	for (uint32_t i = 1; i < profile->stacks.count; i++) {
		const struct pm_stack *stack = &profile->stacks.at[i];
		if (!root || stack->depth == 1 ||
		    (stack->depth == 2 && is_state(profile, stack->parent)))
			root = pm_leaf(profile, i);
		bool unknown = !stack->location && has_unknown;
		if (stack->depth <= unknown_depth)
			unknown_depth = unknown ? stack->depth : UINT32_MAX;
		for (; row < profile->rows.at + profile->rows.count && row->key.stack == i; row++)
			if (event == PM_ALL_EVENTS || row->key.event == event)
				count_row(profile, out, row, root, unknown_depth != UINT32_MAX);
	}
}

static bool has_gaps(const struct pm_image *image)
{
	return pm_image_is_code(image) && image->object.status >= PM_OBJECT_NO_SYMBOLS;
}

static uint32_t gap_of(void *context, const struct pm_location *location,
		       const struct pm_line *line)
{
	size_t *image_count = context;
	if (*line->symbol || !has_gaps(location->image))
		return PM_NO_ID;
	*image_count = (size_t)location->image->id + 1;
	return location->image->id;
}

static void count_gaps(const struct pm_profile *profile, size_t event, struct pm_assessment *out)
{
	bool any = false;
	PM_EACH(image, &profile->used_images)
		any |= has_gaps(*image);
	if (!any || profile->symbols == PM_SYMBOLS_NONE)
		return;
	size_t image_count = 0;
	PM_AUTO_FREE struct pm_share *shares = pm_attribute(
		profile, &(struct pm_measure){ .event = event, .weight = PM_WEIGHT_SAMPLES },
		gap_of, &image_count);
	for (size_t i = 0; shares && i < image_count; i++) {
		const struct pm_object *object = &profile->images.at[i].image->object;
		// Almost every stack passes through some stripped library, and is none the worse.
		uint64_t samples =
			object->status == PM_OBJECT_NO_SYMBOLS ? shares[i].self : shares[i].total;
		if (samples)
			pm_push(&out->gaps, (struct pm_gap){ object, (int64_t)samples });
	}
}

static int compare_objects(const struct pm_object *a, const struct pm_object *b)
{
	return a && b ? strcmp(a->path, b->path) ?: strcmp(a->build_id, b->build_id) : !b - !a;
}

static int stops_by_samples(const void *left, const void *right)
{
	const struct pm_stop *a = left, *b = right;
	return PM_COMPARE(b->samples, a->samples) ?: PM_COMPARE(a->reason, b->reason) ?: compare_objects(a->object, b->object);
}

static int gaps_by_samples(const void *left, const void *right)
{
	const struct pm_gap *a = left, *b = right;
	return PM_COMPARE(b->samples, a->samples) ?: compare_objects(a->object, b->object);
}

static void assess(struct pm_profile *profile, size_t event, bool stitched,
		   struct pm_assessment *out)
{
	count_stacks(profile, event, out);
	count_gaps(profile, event, out);
	pm_sort(&out->stops, stops_by_samples);
	pm_sort(&out->gaps, gaps_by_samples);
	out->trust.callers_skipped = profile->skips_callers;
	out->trust.stop_count = out->stops.count;
	out->trust.gap_count = out->gaps.count;
	out->trust.advice = pm_advise(profile, out, stitched);
}

void pm_assess_trust(struct pm_profile *profile, bool stitched)
{
	size_t main_event = pm_profile_main_event(profile);
	struct pm_assessment *of_all = &profile->assessments[PM_TRUST_ALL_EVENTS];
	// The sample types of a pprof input are all of the same samples.
	assess(profile, *profile->events.at[main_event].pprof_type ? main_event : PM_ALL_EVENTS,
	       stitched, of_all);
	if (of_all->trust.samples != profile->events.at[main_event].samples)
		assess(profile, main_event, stitched, &profile->assessments[PM_TRUST_MAIN_EVENT]);
}
