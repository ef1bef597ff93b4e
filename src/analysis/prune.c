#include "analysis/prune.h"

#include "base/text.h"
#include "profile/tally.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum fate {
	UNTOUCHED,
	DROPS_CALLEES,
	DROPPED
};

struct pruner {
	pcre2_code *drop, *keep;
	pcre2_match_data *match;
	uint8_t *fates; // by location
	struct pm_tally kept;
	struct kept_stack {
		uint32_t node;
		bool has_own_frame, cut;
	} * stacks;
};

static pcre2_code *compile(const char *pattern)
{
	int code;
	PCRE2_SIZE offset;
	return *pattern ? pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
					PCRE2_UTF | PCRE2_ANCHORED | PCRE2_ENDANCHORED, &code,
					&offset, NULL)
			: NULL;
}

// pprof's rule, which the patterns are written for. It cuts Go's "runtime.(*T).f" to "runtime.".
static size_t length_to_match(const char *name)
{
	const char *at = name;
	while (*at) {
		if (pm_starts_with(at, "(anonymous namespace)") || pm_starts_with(at, "operator()"))
			at = strchr(at, ')');
		else if (*at == '(')
			break;
		at++;
	}
	return (size_t)(at - name);
}

static bool matches(const struct pruner *pruner, const pcre2_code *pattern, const char *name)
{
	name += name[0] == '.'; // as PowerPC's symbols have
	return pattern && pcre2_match(pattern, (PCRE2_SPTR)name, length_to_match(name), 0, 0,
				      pruner->match, NULL) >= 0;
}

static enum fate judge(const struct pruner *pruner, struct pm_location *location)
{
	for (uint32_t i = location->line_count; i--;) {
		const char *name = location->lines[i].function;
		bool only_shows_object = name[0] == '[' && !*location->lines[i].symbol;
		if (only_shows_object || !matches(pruner, pruner->drop, name) ||
		    matches(pruner, pruner->keep, name))
			continue;
		if (i + 1 == location->line_count)
			return DROPPED;
		location->lines += i + 1;
		location->line_count -= i + 1;
		return DROPS_CALLEES;
	}
	return UNTOUCHED;
}

// Matches before the first other frame stay, or nothing would be left.
static struct kept_stack keep_stack(struct pruner *pruner, const struct pm_profile *profile,
				    const struct pm_stack *stack)
{
	struct kept_stack kept = pruner->stacks[stack->parent];
	enum fate fate = pruner->fates[stack->location];
	if (kept.cut)
		return kept;
	kept.cut = kept.has_own_frame && fate != UNTOUCHED;
	kept.has_own_frame |= fate == UNTOUCHED;
	if (!kept.cut || fate == DROPS_CALLEES)
		kept.node = pm_tally_stack(
			&pruner->kept,
			(struct pm_leaf){ pm_site_of(&profile->locations.at[stack->location]),
					  kept.node });
	return kept;
}

static void pruner_deinit(struct pruner *pruner)
{
	pcre2_code_free(pruner->drop);
	pcre2_code_free(pruner->keep);
	pcre2_match_data_free(pruner->match);
	free(pruner->fates);
	free(pruner->stacks);
	pm_tally_deinit(&pruner->kept);
}

void pm_prune(struct pm_profile *profile)
{
	if (!profile->drop_frames || !*profile->drop_frames)
		return;
	PM_CLEANUP(pruner_deinit)
	struct pruner pruner = {
		.drop = compile(profile->drop_frames),
		.keep = compile(profile->keep_frames),
		.match = pm_allocated(pcre2_match_data_create(1, NULL)),
		.fates = PM_NEW(uint8_t, profile->locations.count),
		.stacks = PM_NEW(struct kept_stack, profile->stacks.count),
	};
	if (!pruner.drop || (*profile->keep_frames && !pruner.keep))
		pm_profile_warn(
			profile,
			"no frames are dropped, as drop_frames or keep_frames is not a regular expression");
	else if (pm_tally_init(&pruner.kept) && !pm_starved) {
		for (size_t i = 0; i < profile->locations.count; i++)
			pruner.fates[i] = judge(&pruner, &profile->locations.at[i]);
		for (size_t i = 1; i < profile->stacks.count; i++)
			pruner.stacks[i] = keep_stack(&pruner, profile, &profile->stacks.at[i]);
		PM_EACH(row, &profile->rows) {
			struct pm_row_key key = row->key;
			key.stack = pruner.stacks[key.stack].node;
			key.thread = pm_tally_thread(&pruner.kept, profile->threads.at[key.thread]);
			pm_tally_add(&pruner.kept, key, row->count, row->period);
		}
		pm_tallies_merge(profile, NULL, &pruner.kept, 1);
	}
}
