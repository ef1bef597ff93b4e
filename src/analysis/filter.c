#include "analysis/filter.h"

#include "analysis/frames.h"
#include "profile/tally.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

// A set of parts, as bits, with this one added once it has been worked out.
#define TESTED (1U << PM_FILTER_PARTS)

static const char *const option_names[] = { "--focus", "--ignore", "--hide" };

struct pass {
	const struct pm_filter *filter;
	struct pm_profile *profile;
	pcre2_match_data *match;
	struct pm_error *error;
	uint8_t *by_string, *by_location, *by_stack; // the parts that match
	struct pm_tally kept;
	uint32_t *kept_stacks; // by stack
};

static struct pm_error *pattern_error(enum pm_filter_part part, int code, const char *remedy)
{
	PCRE2_UCHAR message[128];
	pcre2_get_error_message(code, message, sizeof message);
	return pm_error_new(PM_ERROR_ARGUMENT, "%s: %s; %s", option_names[part], (char *)message,
			    remedy);
}

struct pm_error *pm_filter_init(struct pm_filter *filter, const struct pm_read_options *options)
{
	const char *texts[] = { options->focus, options->ignore, options->hide };
	*filter = (struct pm_filter){ 0 };
	for (enum pm_filter_part part = 0; part < PM_FILTER_PARTS; part++) {
		int code;
		PCRE2_SIZE offset;
		if (texts[part] && !(filter->patterns[part] = pcre2_compile(
					     (PCRE2_SPTR)texts[part], PCRE2_ZERO_TERMINATED,
					     PCRE2_UTF, &code, &offset, NULL)))
			return pattern_error(
				part, code,
				"give a regular expression, with \\ before a literal ( or [");
	}
	return NULL;
}

void pm_filter_deinit(struct pm_filter *filter)
{
	for (size_t part = 0; part < PM_FILTER_PARTS; part++)
		pcre2_code_free(filter->patterns[part]);
}

static unsigned test_string(struct pass *pass, const char *text)
{
	uint8_t *parts = &pass->by_string[pm_string_id(text)];
	for (enum pm_filter_part part = 0; part < PM_FILTER_PARTS && *text && !(*parts & TESTED);
	     part++) {
		const pcre2_code *pattern = pass->filter->patterns[part];
		int result = pattern && !pass->error
				     ? pcre2_match(pattern, (PCRE2_SPTR)text,
						   pm_string_length(text), 0, 0, pass->match, NULL)
				     : PCRE2_ERROR_NOMATCH;
		if (result >= 0)
			*parts |= 1U << part;
		else if (result != PCRE2_ERROR_NOMATCH)
			pass->error = pattern_error(part, result, "simplify the expression");
	}
	return *parts |= TESTED;
}

// Returns the parts that match any of its lines, and removes the hidden lines.
static uint8_t test_location(struct pass *pass, struct pm_location *location)
{
	const struct pm_object *object = pm_object_of(location->image);
	unsigned of_object = object ? test_string(pass, object->path) : 0, all = 0;
	uint32_t kept = 0;
	for (uint32_t i = 0; i < location->line_count; i++) {
		const struct pm_line *line = &location->lines[i];
		unsigned parts = of_object | test_string(pass, line->function) |
				 test_string(pass, line->file);
		all |= parts;
		if (!(parts & 1U << PM_HIDE) || location->image->id == PM_TRUNCATED_IMAGE)
			location->lines[kept++] = *line;
	}
	location->line_count = kept;
	return (uint8_t)all;
}

static void copy_stacks(struct pass *pass)
{
	struct pm_profile *profile = pass->profile;
	for (size_t i = 0; i < profile->locations.count; i++)
		pass->by_location[i] = test_location(pass, &profile->locations.at[i]);
	for (size_t i = 1; i < profile->stacks.count; i++) {
		const struct pm_stack *stack = &profile->stacks.at[i];
		const struct pm_location *location = &profile->locations.at[stack->location];
		pass->by_stack[i] =
			pass->by_stack[stack->parent] | pass->by_location[stack->location];
		pass->kept_stacks[i] = pass->kept_stacks[stack->parent];
		if (location->line_count)
			pass->kept_stacks[i] =
				pm_tree_child(&pass->kept.stacks, pass->kept_stacks[i],
					      pm_table_id(&pass->kept.sites, pm_site_of(location)));
	}
}

// At least 1 for a stitched stack, so that it still counts as one.
static uint32_t kept_inferred(const struct pm_profile *profile, const struct pm_row *row)
{
	uint32_t kept = 0;
	if (!row->key.inferred)
		return 0;
	for (uint32_t stack = row->key.stack; stack; stack = profile->stacks.at[stack].parent)
		kept += profile->stacks.at[stack].depth <= row->key.inferred &&
			pm_leaf(profile, stack)->line_count;
	return PM_MAX(kept, 1);
}

static void copy_rows(struct pass *pass)
{
	struct pm_tally *kept = &pass->kept;
	bool tests_threads = pm_threads_are_frames(pass->profile);
	PM_EACH(row, &pass->profile->rows) {
		struct pm_thread thread = pass->profile->threads.at[row->key.thread];
		unsigned of_thread = tests_threads ? test_string(pass, thread.comm) : 0;
		unsigned parts = pass->by_stack[row->key.stack] | of_thread;
		if ((pass->filter->patterns[PM_FOCUS] && !(parts & 1U << PM_FOCUS)) ||
		    parts & 1U << PM_IGNORE)
			continue;
		struct pm_row_key key = row->key;
		thread.comm = of_thread & 1U << PM_HIDE ? pm_empty : thread.comm;
		key.thread = pm_tally_thread(kept, thread);
		key.stack = pass->kept_stacks[key.stack]
				    ?: pm_tree_child(&kept->stacks, 0,
						     pm_tally_site(kept, PM_HIDDEN_IMAGE, 0));
		key.inferred = kept_inferred(pass->profile, row);
		pm_tally_add(kept, key, row->count, row->period);
	}
}

static void name_hidden(struct pm_profile *profile)
{
	PM_EACH(location, &profile->locations)
		if (location->image->id == PM_HIDDEN_IMAGE)
			pm_profile_show_image(profile, location, 1);
}

static void pass_deinit(struct pass *pass)
{
	pcre2_match_data_free(pass->match);
	free(pass->by_string);
	free(pass->by_location);
	free(pass->by_stack);
	free(pass->kept_stacks);
	pm_tally_deinit(&pass->kept);
}

struct pm_error *pm_filter_apply(const struct pm_filter *filter, struct pm_profile *profile)
{
	if (!filter->patterns[PM_FOCUS] && !filter->patterns[PM_IGNORE] &&
	    !filter->patterns[PM_HIDE])
		return NULL;
	PM_CLEANUP(pass_deinit)
	struct pass pass = {
		.filter = filter,
		.profile = profile,
		.match = pm_allocated(pcre2_match_data_create(1, NULL)),
		.by_string = PM_NEW(uint8_t, pm_strings_count(&profile->strings)),
		.by_location = PM_NEW(uint8_t, profile->locations.count),
		.by_stack = PM_NEW(uint8_t, profile->stacks.count),
		.kept_stacks = PM_NEW(uint32_t, profile->stacks.count),
	};
	if (!pm_tally_init(&pass.kept) || pm_starved)
		return pm_error_memory();
	copy_stacks(&pass);
	copy_rows(&pass);
	pm_tallies_merge(profile, NULL, &pass.kept, 1);
	name_hidden(profile);
	return pass.error;
}
