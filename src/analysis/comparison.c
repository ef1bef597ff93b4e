#include "analysis/comparison.h"

#include "profile/names.h"
#include "profile/stable_name.h"

#include <math.h>

bool pm_comparison_init(struct pm_comparison *comparison)
{
	*comparison = (struct pm_comparison){ .profile = pm_profile_create() };
	if (!comparison->profile)
		return false;
	comparison->demangler.strings = &comparison->profile->strings;
	return pm_tree_init(&comparison->stacks);
}

void pm_comparison_deinit(struct pm_comparison *comparison)
{
	pm_demangler_deinit(&comparison->demangler);
	pm_table_deinit(&comparison->names);
	pm_table_deinit(&comparison->functions);
	pm_tree_deinit(&comparison->stacks);
	free(comparison->weights.at);
	pm_profile_destroy(comparison->profile);
}

static const struct pm_image *own_image(struct pm_profile *profile, const struct pm_image *image)
{
	if (!pm_image_is_code(image))
		return profile->images.at[image->id].image;
	struct pm_image_key key = { .path = pm_intern(&profile->strings, image->object.path),
				    .kind = image->key.kind };
	return pm_profile_image(profile, &key, NULL, -1);
}

static uint32_t add_function(struct pm_comparison *comparison, const char *name,
			     const struct pm_image *image)
{
	struct pm_function *function = pm_table_get(&comparison->functions, name);
	if (!function)
		return 0;
	uint32_t id = (uint32_t)(function - comparison->functions.at);
	if (!function->image) {
		function->image = own_image(comparison->profile, image);
		function->bare = id;
	}
	return id;
}

static uint32_t function_named(struct pm_comparison *comparison, const char *given,
			       const struct pm_image *image)
{
	struct pm_strings *strings = &comparison->profile->strings;
	struct pm_known_name *known = pm_table_get(&comparison->names, pm_intern(strings, given));
	if (!known || known->function)
		return known ? known->function : 0;
	const char *name = pm_stable_name(strings, pm_demangle(&comparison->demangler, known->key));
	uint32_t id = add_function(comparison, name, image);
	uint32_t bare = add_function(
		comparison, pm_intern_bytes(strings, name, pm_length_without_arguments(name)),
		image);
	if (pm_starved)
		return 0;
	comparison->functions.at[id].bare = bare;
	return known->function = id + 1;
}

void pm_comparison_match_program(struct pm_comparison *comparison, struct pm_compared_run *run)
{
	const struct pm_image *busiest = NULL;
	PM_EACH(image, &run->profile->used_images) {
		if (!(*image)->is_program)
			continue;
		const char *name = pm_intern(&comparison->profile->strings,
					     pm_base_name((*image)->object.path));
		comparison->program = comparison->program ?: name;
		if (name == comparison->program)
			return;
		busiest = busiest ?: *image;
	}
	run->renamed = busiest;
}

uint32_t pm_comparison_function(struct pm_comparison *comparison, const struct pm_compared_run *run,
				const struct pm_location *location, uint32_t line)
{
	const char *name = location->lines[line].function;
	uint32_t *known = &run->functions[pm_string_id(name)];
	if (!*known && location->image == run->renamed && !*location->lines[line].symbol)
		name = pm_intern_format(&comparison->profile->strings, "[%s]", comparison->program);
	*known = *known ?: function_named(comparison, name, location->image);
	return *known ? *known - 1 : 0;
}

void pm_comparison_describe(struct pm_comparison *comparison, const struct pm_compared_run *run)
{
	struct pm_profile *profile = comparison->profile;
	PM_EACH(input, &run->profile->inputs)
		pm_push(&profile->inputs, *input);
	profile->summary.lost += run->profile->summary.lost;
	profile->summary.throttled += run->profile->summary.throttled;
	if (run->side == PM_SIDE_NEW && !profile->summary.command)
		profile->summary.command =
			pm_intern(&profile->strings, run->profile->summary.command);

	struct pm_trust *sum = &profile->assessments[PM_TRUST_ALL_EVENTS].trust;
	const struct pm_trust *trust = pm_profile_trust(run->profile, PM_TRUST_MAIN_EVENT);
#define ADD(member) pm_add_wrapping(&sum->member, (uint64_t)trust->member)
	ADD(samples);
	ADD(complete);
	ADD(stitched);
	ADD(truncated);
	ADD(unverified);
	ADD(suspect);
	ADD(stackless);
#undef ADD
}

// Inlined frames become ordinary ones, as two builds need not inline alike.
void pm_comparison_add_stacks(struct pm_comparison *comparison, const struct pm_compared_run *run)
{
	const struct pm_profile *profile = run->profile;
	PM_AUTO_FREE uint32_t *nodes = PM_NEW(uint32_t, profile->stacks.count);
	if (!nodes)
		return;
	for (uint32_t stack = 1; stack < profile->stacks.count && !pm_starved; stack++) {
		const struct pm_location *location = pm_leaf(profile, stack);
		uint32_t node = nodes[profile->stacks.at[stack].parent];
		for (uint32_t line = location->line_count; line--;)
			node = pm_tree_child(
				&comparison->stacks, node,
				pm_comparison_function(comparison, run, location, line));
		nodes[stack] = node;
	}
	if (!pm_extend(&comparison->weights, comparison->stacks.nodes.count))
		return;
	PM_EACH(row, &profile->rows)
		if (row->key.event == run->event)
			comparison->weights.at[nodes[row->key.stack]].sides[run->side] +=
				(double)(int64_t)pm_row_weight(row, run->weight);
}

static uint32_t site_of(struct pm_profile *profile, struct pm_tally *tally,
			const struct pm_function *function)
{
	uint32_t image = function->image->id;
	struct pm_line line = { .function = function->key,
				.symbol = *function->key == '[' ? pm_empty : function->key,
				.file = pm_empty };
	return pm_table_id(&tally->sites,
			   (struct pm_site_key){ image == PM_TRUNCATED_IMAGE ? PM_STOP_UNSTATED : 0,
						 image, pm_profile_names(profile, &line, 1) });
}

static void tally_stacks(struct pm_comparison *comparison, struct pm_tally *tally,
			 struct pm_side_weights scales, bool bare)
{
	PM_AUTO_FREE uint32_t *sites = PM_NEW(uint32_t, comparison->functions.count);
	PM_AUTO_FREE uint32_t *nodes = PM_NEW(uint32_t, comparison->weights.count);
	if (!sites || !nodes)
		return;
	const struct pm_function *functions = comparison->functions.at;
	for (size_t i = 0; i < comparison->functions.count; i++)
		sites[i] = site_of(comparison->profile, tally,
				   &functions[bare ? functions[i].bare : i]);
	struct pm_row_key key = { .thread = pm_tally_thread(
					  tally, (struct pm_thread){
							 pm_empty, pm_empty, -1, -1, -1, { 0 } }) };
	// Weights are whole, so each passes what rounding took from it on to the next stack, which
	// is most often a near relative. The sums of subtrees then stay true.
	struct pm_side_weights owed = { 0 };
	for (size_t i = 1; i < comparison->weights.count && !pm_starved; i++) {
		struct pm_edge edge = comparison->stacks.nodes.at[i].key;
		key.stack = nodes[i] =
			pm_tree_child(&tally->stacks, nodes[edge.parent], sites[edge.label]);
		for (key.event = 0; key.event < PM_SIDES; key.event++) {
			double exact = comparison->weights.at[i].sides[key.event] *
				       scales.sides[key.event];
			int64_t weight = exact ? llrint(exact + owed.sides[key.event]) : 0;
			owed.sides[key.event] += exact - (double)weight;
			if (weight)
				pm_tally_add(tally, key, (uint64_t)weight, (uint64_t)weight);
		}
	}
}

static void fill_summary(struct pm_summary *summary)
{
	summary->format = "diff";
	summary->command = summary->command ?: pm_empty;
	summary->layout = summary->hostname = summary->kernel_release = pm_empty;
	summary->arch = summary->cpu = summary->perf_version = pm_empty;
}

void pm_comparison_finish(struct pm_comparison *comparison, const struct pm_event *event,
			  struct pm_side_weights scales, bool bare)
{
	struct pm_profile *profile = comparison->profile;
	profile->is_comparison = true;
	profile->assessments[PM_TRUST_ALL_EVENTS].trust.advice = pm_empty;
	fill_summary(&profile->summary);
	for (size_t side = 0; side < PM_SIDES; side++)
		pm_push(&profile->events, *event);
	PM_CLEANUP(pm_tally_deinit) struct pm_tally tally;
	if (pm_tally_init(&tally) && !pm_starved)
		tally_stacks(comparison, &tally, scales, bare);
	if (!pm_starved)
		pm_tallies_merge(profile, NULL, &tally, 1);
	if (!pm_starved)
		pm_profile_total(profile);
}
