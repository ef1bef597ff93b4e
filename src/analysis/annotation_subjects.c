// Chooses the functions to annotate, and finds the locations that pass through them.
#include "analysis/annotation.h"
#include "analysis/function_query.h"
#include "base/sort.h"

// A function that has samples.
struct candidate {
	struct {
		const char *function, *symbol;
	} key;
	enum pm_fit fit;
	uint64_t weight; // roughly its total
};

struct choice {
	struct pm_annotator *annotator;
	struct pm_function_query query;
	struct pm_share *shares; // by location
	PM_TABLE(struct candidate) candidates;
	enum pm_fit best;
};

const char *pm_subject_name(struct pm_annotator *annotator, const char *function)
{
	struct pm_strings *strings = &annotator->scratch->strings;
	struct pm_stable_entry *entry = pm_table_get(&annotator->stable_names, function);
	if (entry && !entry->name)
		entry->name = pm_function_name(strings, function);
	return entry ? entry->name : pm_empty;
}

uint32_t pm_subject_frames(struct pm_annotator *annotator, const struct pm_subject *subject,
			   const struct pm_location *location)
{
	uint32_t frames = location->line_count;
	for (; frames; frames--) {
		const char *function = location->lines[frames - 1].function;
		if (pm_subject_name(annotator, function) == subject->key.name ||
		    strcmp(function, subject->key.name) == 0)
			break;
	}
	return frames;
}

void pm_subject_note(struct pm_subject *subject, const char *note)
{
	PM_EACH(earlier, &subject->notes)
		if (*earlier == note)
			return;
	if (note)
		pm_push(&subject->notes, note);
}

static struct pm_share *weigh_locations(const struct pm_annotator *annotator)
{
	size_t count = annotator->profile->locations.count;
	PM_AUTO_FREE uint32_t *numbers = PM_NEW(uint32_t, count + 1);
	for (uint32_t i = 0; numbers && i <= count; i++)
		numbers[i] = i;
	return numbers ? pm_attribute_listed(annotator->profile, &annotator->measure, numbers,
					     numbers, count)
		       : NULL;
}

static bool counts(const struct choice *choice, size_t index)
{
	const struct pm_image *image = choice->annotator->profile->locations.at[index].image;
	const char *object = choice->annotator->options.object, *path = image->object.path;
	return (choice->shares[index].self || choice->shares[index].total) &&
	       (!object || !*object || strcmp(object, path) == 0 ||
		strcmp(object, pm_base_name(path)) == 0);
}

static void try_location(struct choice *choice, const struct pm_location *location, uint64_t weight)
{
	for (uint32_t i = 0; i < location->line_count; i++) {
		const struct pm_line *line = &location->lines[i];
		size_t known = choice->candidates.count;
		struct candidate *candidate =
			pm_table_get(&choice->candidates,
				     (__typeof__(candidate->key)){ line->function, line->symbol });
		if (!candidate)
			return;
		if (choice->candidates.count > known)
			candidate->fit = pm_function_fit(&choice->query, line);
		candidate->weight += weight;
		choice->best = PM_MAX(choice->best, candidate->fit);
	}
}

static void add_hits(struct choice *choice, uint32_t index)
{
	struct pm_annotator *annotator = choice->annotator;
	const struct pm_location *location = &annotator->profile->locations.at[index];
	for (uint32_t frames = location->line_count; frames; frames--) {
		const struct pm_line *line = &location->lines[frames - 1];
		const struct candidate *candidate =
			pm_table_find(&choice->candidates,
				      (__typeof__(candidate->key)){ line->function, line->symbol });
		if (!candidate || candidate->fit != choice->best)
			continue;
		const char *name = choice->best == PM_FIT_CLONE
					   ? choice->query.given
					   : pm_subject_name(annotator, line->function);
		struct pm_subject *subject = pm_table_get(
			&annotator->subjects, (__typeof__(subject->key)){ name, location->image });
		// A function that is inlined into itself has one hit, for its outermost frame.
		if (!subject ||
		    (subject->hits.count &&
		     annotator->hits.at[subject->hits.at[subject->hits.count - 1]].location ==
			     index))
			continue;
		struct pm_hit hit = { .location = index,
				      .subject = (uint32_t)(subject - annotator->subjects.at),
				      .frames = frames,
				      .instruction = PM_NO_ID,
				      .self = choice->shares[index].self };
		if (pm_push(&annotator->hits, hit))
			pm_push(&subject->hits, (uint32_t)annotator->hits.count - 1);
	}
}

static int by_weight(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;
	return PM_COMPARE(b->weight, a->weight) ?: strcmp(a->key.function, b->key.function);
}

static struct pm_error *not_found(struct choice *choice, const char *function)
{
	pm_sort(&choice->candidates, by_weight);
	PM_EACH(candidate, &choice->candidates)
		pm_function_suggest(&choice->query,
				    pm_subject_name(choice->annotator, candidate->key.function));
	PM_AUTO_FREE struct pm_buffer remedy = { 0 };
	for (size_t i = 0; i < PM_SUGGESTIONS && choice->query.suggestions[i].name; i++) {

		pm_append_text(&remedy, i ? " or '" : "try '");
		pm_append_text(&remedy, choice->query.suggestions[i].name);
		pm_append_text(&remedy, "'");
	}
	if (!remedy.count)
		pm_append_text(&remedy, "perfmill top lists those that have");
	const char *object = choice->annotator->options.object ?: "";
	return pm_error_new(
		PM_ERROR_NOT_FOUND, "%s: no function of this name has samples%s%s; %.*s", function,
		*object ? " in " : "", object, (int)remedy.count, (const char *)remedy.at);
}

static void choice_deinit(struct choice *choice)
{
	pm_function_query_deinit(&choice->query);
	pm_table_deinit(&choice->candidates);
	free(choice->shares);
}

struct pm_error *pm_choose_subjects(struct pm_annotator *annotator, const char *function)
{
	PM_CLEANUP(choice_deinit)
	struct choice choice = { .annotator = annotator, .shares = weigh_locations(annotator) };
	pm_function_query_init(&choice.query, &annotator->scratch->strings, function);
	if (!choice.shares)
		return pm_error_memory();
	const struct pm_profile *profile = annotator->profile;
	for (size_t i = 0; i < profile->locations.count; i++)
		if (counts(&choice, i))
			try_location(&choice, &profile->locations.at[i], choice.shares[i].total);
	if (!choice.best)
		return pm_error_settle(not_found(&choice, function));
	for (uint32_t i = 0; i < profile->locations.count; i++)
		if (counts(&choice, i))
			add_hits(&choice, i);
	return pm_error_settle(NULL);
}
