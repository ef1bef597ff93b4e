// Gives each subject the instructions that belong to it. Each binary is opened once.
#include "analysis/annotation.h"
#include "object/disassembler.h"
#include "object/listing.h"

struct lister {
	struct pm_annotator *annotator;
	struct pm_finder finder;
	struct pm_binaries binaries;
	struct pm_symbolizer symbolizer;
};

static const struct pm_location *location_of(const struct pm_annotator *annotator,
					     const struct pm_hit *hit)
{
	return &annotator->profile->locations.at[hit->location];
}

// Names that came with an input prove nothing about its addresses. A build id does.
static bool has_known_place(const struct pm_location *location)
{
	return pm_image_is_code(location->image) &&
	       (!location->names || location->image->key.build_id.size);
}

static void add_instruction(struct pm_annotator *annotator, struct pm_subject *subject,
			    const struct pm_listing *listing, size_t position, uint32_t frame_count)
{
	struct pm_location *location = pm_profile_alloc(annotator->scratch, sizeof *location);
	struct pm_frame *frames =
		pm_profile_alloc(annotator->scratch, frame_count * sizeof *frames);
	if (!location || !frames)
		return;
	*location = listing->locations.at[position];
	for (uint32_t i = 0; i < frame_count; i++)
		frames[i] = (struct pm_frame){ .function = location->lines[i].function,
					       .file = location->lines[i].file,
					       .line = location->lines[i].line,
					       .inlined = i + 1 < location->line_count,
					       .object = &location->image->object,
					       .offset = listing->offsets.at[position] };
	struct pm_instruction instruction = listing->instructions.at[position];
	instruction.frames = frames;
	instruction.frame_count = frame_count;
	instruction.text = pm_line_text(annotator, location, frames->file, frames->line);
	pm_push(&subject->instructions, instruction);
	if (strcmp(instruction.mnemonic, PM_UNKNOWN_MNEMONIC) == 0)
		pm_subject_note(subject, "what Capstone cannot decode shows as " PM_UNKNOWN_MNEMONIC
					 "; its newer versions know more instructions");
	pm_add_line_nodes(annotator, (uint32_t)(subject - annotator->subjects.at), location,
			  frame_count);
}

// Adds the subject's part of the symbol around an instruction. sampled is in order, and has the
// positions of instructions with their hits. Returns those that are left.
static const struct pm_keyed *add_symbol(struct pm_annotator *annotator, struct pm_subject *subject,
					 const struct pm_listing *listing,
					 const struct pm_keyed *sampled,
					 const struct pm_keyed *last)
{
	size_t start = sampled->key, end = start + 1;
	while (start && listing->instructions.at[start].offset)
		start--;
	while (end < listing->instructions.count && listing->instructions.at[end].offset)
		end++;
	// Another tool may have named the function otherwise. Then all of the symbol is its.
	bool is_named = false;
	for (size_t i = start; i < end && !is_named; i++)
		is_named = pm_subject_frames(annotator, subject, &listing->locations.at[i]);
	for (size_t i = start; i < end; i++) {
		const struct pm_location *location = &listing->locations.at[i];
		uint32_t frames = pm_subject_frames(annotator, subject, location);
		if (!frames && (!is_named || (sampled <= last && sampled->key == i)))
			frames = location->line_count;
		for (; sampled <= last && sampled->key == i; sampled++)
			annotator->hits.at[sampled->value].instruction =
				(uint32_t)subject->instructions.count;
		if (frames)
			add_instruction(annotator, subject, listing, i, frames);
	}
	return sampled;
}

static void mark_targets(struct pm_subject *subject)
{
	PM_TABLE(struct { uint64_t key; }) targets = { 0 };
	PM_EACH(instruction, &subject->instructions)
		if (instruction->target_address)
			pm_table_get(&targets, instruction->target_address);
	PM_EACH(instruction, &subject->instructions)
		instruction->is_target = pm_table_find(&targets, instruction->address);
	pm_table_deinit(&targets);
}

static void take_instructions(struct pm_annotator *annotator, struct pm_subject *subject,
			      const struct pm_listing *listing)
{
	PM_AUTO_FREE PM_VECTOR(struct pm_keyed) sampled = { 0 };
	const char *lack = NULL;
	PM_EACH(hit, &subject->hits) {
		const struct pm_location *location =
			location_of(annotator, &annotator->hits.at[*hit]);
		uint32_t position = pm_listing_find(listing, location->offset);
		if (!has_known_place(location))
			lack = "the input gives no build id to find their code by; annotate the "
			       "recording itself";
		else if (position < listing->instructions.count)
			pm_push(&sampled, (struct pm_keyed){ position, *hit });
		else if (!listing->note)
			lack = "no symbol of the binary holds them; add --symbol-dir DIR with an "
			       "unstripped copy";
	}
	pm_sort_keyed(sampled.at, sampled.count);
	for (const struct pm_keyed *next = sampled.at; next && next < sampled.at + sampled.count;)
		next = add_symbol(annotator, subject, listing, next,
				  &sampled.at[sampled.count - 1]);
	mark_targets(subject);
	pm_subject_note(subject, listing->note);
	if (lack)
		pm_subject_note(subject, pm_intern_format(&annotator->scratch->strings,
							  "%s samples have no instructions, as %s",
							  sampled.count ? "some" : "its", lack));
}

static int by_offset(const void *left, const void *right)
{
	const struct pm_sampled_offset *a = left, *b = right;
	return PM_COMPARE(a->offset, b->offset);
}

static void list_image(struct lister *lister, struct pm_subject *subjects, size_t count)
{
	struct pm_annotator *annotator = lister->annotator;
	PM_AUTO_FREE PM_VECTOR(struct pm_sampled_offset) sampled = { 0 };
	for (size_t i = 0; i < count; i++)
		PM_EACH(number, &subjects[i].hits) {
			const struct pm_hit *hit = &annotator->hits.at[*number];
			const struct pm_location *location = location_of(annotator, hit);
			if (has_known_place(location))
				pm_push(&sampled,
					(struct pm_sampled_offset){ location->offset, hit->self });
		}
	pm_sort(&sampled, by_offset);
	PM_CLEANUP(pm_listing_deinit)
	struct pm_listing listing = { .symbolizer = &lister->symbolizer,
				      .binaries = &lister->binaries,
				      .image = subjects->key.image,
				      .intel_syntax = annotator->options.intel_syntax };
	if (sampled.count)
		pm_listing_make(&listing, sampled.at, sampled.count);
	for (size_t i = 0; i < count && !pm_starved; i++)
		take_instructions(annotator, &subjects[i], &listing);
}

static void lister_deinit(struct lister *lister)
{
	pm_binaries_deinit(&lister->binaries);
	pm_finder_deinit(&lister->finder);
	pm_demangler_deinit(&lister->symbolizer.demangler);
	pm_pool_destroy(lister->symbolizer.pool);
}

struct pm_error *pm_list_instructions(struct pm_annotator *annotator)
{
	struct pm_profile *scratch = annotator->scratch;
	const struct pm_read_options *places = &annotator->profile->places;
	PM_CLEANUP(lister_deinit)
	struct lister lister = {
		.annotator = annotator,
		.binaries.finder = &lister.finder,
		.symbolizer = { scratch,
				pm_pool_create(places->threads),
				&lister.finder,
				{ .strings = &scratch->strings } },
	};
	struct pm_error *err = pm_error_settle(pm_finder_init(&lister.finder, scratch, places));
	struct pm_subject *subjects = annotator->subjects.at;
	for (size_t first = 0, end; !err && first < annotator->subjects.count; first = end) {
		for (end = first; end < annotator->subjects.count &&
				  subjects[end].key.image == subjects[first].key.image;)
			end++;
		list_image(&lister, &subjects[first], end - first);
		err = pm_error_settle(NULL);
	}
	return err;
}
