// The stages that make an annotation: choose, disassemble, weigh, lay out.
#include "analysis/annotation.h"

#include "base/sort.h"

// Weights go to groups: the line nodes, then each subject followed by its instructions.
struct groups {
	uint32_t *of_subject;
	uint32_t *starts; // by location, and one more
	PM_VECTOR(uint32_t) of_locations;
	size_t count;
};

static void groups_deinit(struct groups *groups)
{
	free(groups->of_subject);
	free(groups->starts);
	free(groups->of_locations.at);
}

static void list_groups(const struct pm_annotator *annotator, struct groups *groups)
{
	groups->count = annotator->nodes.count;
	for (size_t i = 0; i < annotator->subjects.count; i++) {
		groups->of_subject[i] = (uint32_t)groups->count;
		groups->count += 1 + annotator->subjects.at[i].instructions.count;
	}
	const struct pm_hit *hit = annotator->hits.at, *end = hit + annotator->hits.count;
	for (uint32_t location = 0; location < annotator->profile->locations.count; location++) {
		for (; hit < end && hit->location == location; hit++) {
			uint32_t subject = groups->of_subject[hit->subject];
			pm_push(&groups->of_locations, subject);
			if (hit->instruction != PM_NO_ID)
				pm_push(&groups->of_locations, subject + 1 + hit->instruction);
			for (uint32_t node = hit->line; node != PM_NO_ID;
			     node = annotator->nodes.at[node].key.parent)
				pm_push(&groups->of_locations, node);
		}
		groups->starts[location + 1] = (uint32_t)groups->of_locations.count;
	}
}

static void add_totals(struct pm_annotator *annotator)
{
	PM_CLEANUP(groups_deinit)
	struct groups groups = { .of_subject = PM_NEW(uint32_t, annotator->subjects.count),
				 .starts = PM_NEW(uint32_t,
						  annotator->profile->locations.count + 1) };
	if (!groups.of_subject || !groups.starts)
		return;
	list_groups(annotator, &groups);
	PM_AUTO_FREE struct pm_share *shares =
		pm_attribute_listed(annotator->profile, &annotator->measure, groups.starts,
				    groups.of_locations.at, groups.count);
	if (!shares)
		return;
	const struct pm_share *share = shares;
	PM_EACH(node, &annotator->nodes)
		node->share.total = share++->total;
	PM_EACH(subject, &annotator->subjects) {
		subject->shown.total = (int64_t)share++->total;
		PM_EACH(instruction, &subject->instructions)
			instruction->total = (int64_t)share++->total;
	}
}

static void add_self(struct pm_annotator *annotator, struct pm_hit *hit)
{
	struct pm_subject *subject = &annotator->subjects.at[hit->subject];
	const struct pm_location *location = &annotator->profile->locations.at[hit->location];
	hit->line = pm_add_line_nodes(annotator, hit->subject, location, hit->frames);
	if (hit->line == PM_NO_ID)
		return;
	struct pm_line_node *node = &annotator->nodes.at[hit->line];
	node->share.self += hit->self;
	pm_add_wrapping(node->key.function == subject->key.name ? &subject->shown.self
								: &subject->shown.inlined,
			hit->self);
	if (hit->instruction != PM_NO_ID)
		pm_add_wrapping(&subject->instructions.at[hit->instruction].self, hit->self);
}

static void explain_lack_of_lines(struct pm_annotator *annotator, struct pm_subject *subject)
{
	PM_EACH(line, &subject->lines)
		if (line->line)
			return;
	subject->lines.count = 0;
	const struct pm_image *image = subject->key.image;
	const char *reason =
		image->has_given_names ? "the input gives none; annotate the recording itself"
		: annotator->profile->symbols != PM_SYMBOLS_FULL
			? "only names were read; use --symbols full"
		: pm_image_in_kernel(image)
			? "the kernel's debug info is not at hand; add --vmlinux FILE"
		: pm_image_is_generated(image) ? "its runtime gave none; a jitdump can have them"
		: image->object.status >= PM_OBJECT_MISSING
			? "its binary is not at hand; add --symbol-dir DIR with the recorded build"
			: "no debug info covers it; build with -g, or install its debug symbols";
	pm_subject_note(subject, pm_intern_format(&annotator->scratch->strings,
						  "it has no source lines, as %s", reason));
}

static int by_total(const void *left, const void *right)
{
	const struct pm_annotated_function *a = left, *b = right;
	int order = PM_COMPARE(pm_magnitude(b->total), pm_magnitude(a->total));
	return order ?: strcmp(a->name, b->name) ?: strcmp(a->object, b->object);
}

static void publish(struct pm_annotator *annotator)
{
	PM_EACH(subject, &annotator->subjects) {
		explain_lack_of_lines(annotator, subject);
		const struct pm_object *object = pm_object_of(subject->key.image);
		struct pm_annotated_function *shown = &subject->shown;
		shown->name = subject->key.name;
		shown->object = object ? object->path : pm_empty;
		shown->lines = subject->lines.at;
		shown->line_count = subject->lines.count;
		shown->instructions = subject->instructions.at;
		shown->instruction_count = subject->instructions.count;
		shown->notes = subject->notes.at;
		shown->note_count = subject->notes.count;
		pm_push(&annotator->functions, *shown);
	}
	pm_sort(&annotator->functions, by_total);
	const struct pm_profile *profile = annotator->profile;
	annotator->shown = (struct pm_annotation){
		.event = profile->events.at[annotator->measure.event].name,
		.unit = pm_measure_unit(profile, &annotator->measure),
		.functions = annotator->functions.at,
		.function_count = annotator->functions.count,
	};
	PM_EACH(row, &profile->rows)
		pm_add_wrapping(&annotator->shown.total,
				pm_measure_row(profile, &annotator->measure, row));
}

static struct pm_error *prepare(struct pm_annotator *annotator)
{
	const struct pm_profile *profile = annotator->profile;
	const struct pm_annotation_options *options = &annotator->options;
	struct pm_profile *scratch = annotator->scratch = pm_profile_create();
	if (!scratch)
		return pm_error_memory();
	scratch->summary = profile->summary;
	scratch->symbols = profile->symbols;
	scratch->places = profile->places;
	PM_EACH(checksum, &profile->checksums)
		pm_table_get(&scratch->checksums, checksum->key);
	annotator->measure =
		pm_measure(profile, options->event, options->weight, options->comm, options->tid);
	annotator->sources.profile = scratch;
	annotator->sources.folders = options->source_dirs;
	return pm_source_files_check(&annotator->sources);
}

static struct pm_error *annotate(struct pm_annotator *annotator, const char *function)
{
	struct pm_error *err;
	if ((err = prepare(annotator)) || (err = pm_choose_subjects(annotator, function)) ||
	    (!annotator->options.lines_only && (err = pm_list_instructions(annotator))))
		return err;
	PM_EACH(hit, &annotator->hits)
		add_self(annotator, hit);
	add_totals(annotator);
	pm_list_lines(annotator);
	publish(annotator);
	return NULL;
}

struct pm_error *pm_annotation_create(const struct pm_profile *profile, const char *function,
				      const struct pm_annotation_options *options,
				      struct pm_annotation **out)
{
	pm_starved = false;
	*out = NULL;
	struct pm_annotator *annotator = PM_NEW(struct pm_annotator, 1);
	if (!annotator)
		return pm_error_memory();
	annotator->profile = profile;
	struct pm_error *err =
		pm_options_copy(&annotator->options, sizeof annotator->options, options);
	if (err || (err = pm_error_settle(annotate(annotator, function))))
		pm_annotation_destroy(&annotator->shown);
	else
		*out = &annotator->shown;
	return err;
}

void pm_annotation_destroy(struct pm_annotation *annotation)
{
	struct pm_annotator *annotator = (struct pm_annotator *)annotation;
	if (!annotator)
		return;
	PM_EACH(subject, &annotator->subjects) {
		free(subject->hits.at);
		free(subject->lines.at);
		free(subject->instructions.at);
		free(subject->notes.at);
	}
	PM_EACH(text, &annotator->texts)
		free(text->starts.at);
	pm_table_deinit(&annotator->texts);
	pm_table_deinit(&annotator->subjects);
	pm_table_deinit(&annotator->stable_names);
	pm_table_deinit(&annotator->nodes);
	free(annotator->hits.at);
	free(annotator->functions.at);
	pm_source_files_deinit(&annotator->sources);
	pm_profile_destroy(annotator->scratch);
	free(annotator);
}
