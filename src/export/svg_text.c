#include "export/svg_text.h"

#include "analysis/abbreviate.h"
#include "base/characters.h"
#include "base/text.h"
#include "profile/names.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static void print_range(struct pm_printer *printer, const char *at, const char *end)
{
	const char *plain = at;
	while (at < end) {
		size_t forbidden = pm_control_size(at);
		if (*at == '\xef' && at[1] == '\xbf' && (at[2] == '\xbe' || at[2] == '\xbf'))
			forbidden = 3;
		const char *escape = forbidden	  ? "\uFFFD"
				     : *at == '<' ? "&lt;"
				     : *at == '>' ? "&gt;"
				     : *at == '&' ? "&amp;"
						  : NULL;
		if (escape) {
			pm_print_bytes(printer, plain, (size_t)(at - plain));
			pm_print(printer, escape);
		}
		at += forbidden ?: 1;
		plain = escape ? at : plain;
	}
	pm_print_bytes(printer, plain, (size_t)(end - plain));
}

void pm_svg_print(struct pm_printer *printer, const char *text)
{
	print_range(printer, text, text + strlen(text));
}

bool pm_svg_fits(const char *text, size_t columns)
{
	size_t used = 0;
	while (*text && used <= columns)
		used += pm_columns_of(text++);
	return used <= columns;
}

void pm_svg_print_within(struct pm_printer *printer, const char *text, size_t columns)
{
	if (pm_svg_fits(text, columns)) {
		pm_svg_print(printer, text);
		return;
	}
	const char *end = text;
	for (size_t used = 0; (used += pm_columns_of(end)) < columns;)
		end++;
	print_range(printer, text, end);
	pm_print(printer, "…");
}

const char *pm_svg_title(const struct pm_profile *profile)
{
	const char *command = profile->summary.command, *dashes = strstr(command, " -- ");
	return dashes			? dashes + strlen(" -- ")
	       : *command		? command
	       : profile->is_comparison ? "Differential flame graph"
					: "Flame graph";
}

void pm_svg_print_scopes(struct pm_printer *printer, const char *name)
{
	PM_AUTO_FREE char *brief = pm_allocated(pm_brief_name(pm_without_java_prefix(name)));
	if (!brief || (strcmp(brief, name) == 0 && !pm_past_scope(brief)))
		return;
	for (const char *at = brief, *next; at; at = next) {
		pm_print(printer, "\t");
		print_range(printer, at, (next = pm_past_scope(at)) ?: at + strlen(at));
	}
}

void pm_svg_print_name(struct pm_printer *printer, const char *name, size_t columns)
{
	if (pm_svg_fits(name, columns)) {
		pm_svg_print(printer, name);
		return;
	}
	PM_AUTO_FREE char *brief = pm_allocated(pm_brief_name(pm_without_java_prefix(name)));
	PM_AUTO_FREE char *shorter = brief ? pm_allocated(pm_abbreviate(brief, columns)) : NULL;
	pm_svg_print_within(printer, shorter ?: "", columns);
}

static const char *amount(struct pm_flame *flame, double weight, const char *plus)
{
	char text[PM_WEIGHT_TEXT_SIZE];
	if (fabs(weight) >= (double)INT64_MAX)
		snprintf(text, sizeof text, "%.2e", weight);
	else
		pm_weight_text(llrint(weight), flame->unit, text);
	bool has_unit = strchr(text, ' ') || !*flame->unit || strcmp(flame->unit, "count") == 0;
	return pm_intern_format(&flame->strings, "%s%s%s%s", weight > 0 ? plus : "", text,
				has_unit || !weight ? "" : " ",
				has_unit || !weight ? "" : flame->unit);
}

const char *pm_svg_figures(struct pm_flame *flame, struct pm_flame_weights weights)
{
	const struct pm_flame_size *all = &flame->boxes.at->size;
	double change = weights.after - weights.before;
	if (flame->kind == PM_FLAME_PLAIN)
		return pm_intern_format(&flame->strings, "%s, %.2f%%", amount(flame, change, ""),
					all->width ? 100 * change / all->width : 0);
	if (flame->kind == PM_FLAME_SIGNED)
		return pm_intern_format(
			&flame->strings, "%s: %s and %s", amount(flame, change, "+"),
			amount(flame, weights.after, "+"), amount(flame, -weights.before, ""));
	const char *share = all->total.before ? pm_intern_format(&flame->strings,
								 ", %+.2f%% of the base's total",
								 100 * change / all->total.before)
					      : "";
	return pm_intern_format(&flame->strings, "%s to %s: %s%s",
				amount(flame, weights.before, ""), amount(flame, weights.after, ""),
				amount(flame, change, "+"), share);
}

const char *pm_svg_change(struct pm_flame *flame, struct pm_flame_weights weights)
{
	if (flame->kind != PM_FLAME_COMPARISON || weights.before == weights.after)
		return pm_empty;
	if (!weights.before || !weights.after)
		return pm_intern(&flame->strings, weights.after ? " new" : " gone");
	double percent = round(100 * (weights.after - weights.before) / weights.before);
	return percent ? pm_intern_format(&flame->strings, " %+.0f%%", percent) : pm_empty;
}

const char *pm_svg_totals(struct pm_flame *flame, const struct pm_profile *profile)
{
	struct pm_flame_weights total = flame->boxes.at->size.total;
	if (flame->kind != PM_FLAME_PLAIN)
		return pm_intern_format(&flame->strings, "%s%s: %s", flame->event,
					profile->is_comparison ? " per run" : "",
					pm_svg_figures(flame, total));
	char text[PM_WEIGHT_TEXT_SIZE];
	int64_t duration = (int64_t)profile->summary.duration_ns;
	return pm_intern_format(&flame->strings, "%s: %s in all%s%s", flame->event,
				amount(flame, total.after, ""), duration ? ", over " : "",
				duration ? pm_weight_text(duration, "nanoseconds", text) : "");
}

// Adds ", N% of WHAT" if there is any.
static const char *with_loss(struct pm_flame *flame, const char *text, int64_t samples,
			     const struct pm_trust *trust, const char *what)
{
	double percent = 100 * (double)samples / (double)PM_MAX(trust->samples, 1);
	if (percent <= 0 || percent > 100)
		return text;
	return pm_intern_format(&flame->strings, "%s, %s%.1f%% of %s", text,
				percent < 0.1 ? "under " : "", fmax(percent, 0.1), what);
}

const char *pm_svg_trust(struct pm_flame *flame, const struct pm_profile *profile)
{
	const struct pm_trust *trust = pm_profile_trust(profile, PM_TRUST_MAIN_EVENT);
	const char *text =
		pm_event_is_unknown(profile->events.at)
			? "From folded stacks"
			: pm_intern_format(&flame->strings,
					   "%" PRId64 " sample%s, %" PRIu64 " lost", trust->samples,
					   trust->samples == 1 ? "" : "s",

					   profile->summary.lost);
	if (profile->is_comparison) // its one comment tells the runs
		text = pm_intern_format(&flame->strings, "%s. %s", *profile->comments.at, text);
	const char *whole = text;
	text = with_loss(flame, text, trust->stackless, trust, "samples without a stack");
	text = with_loss(flame, text, trust->truncated, trust, "stacks truncated");
	text = with_loss(flame, text, trust->stitched, trust, "stacks stitched");
	text = with_loss(flame, text, trust->suspect, trust, "stacks outside known code");
	if (text == whole && trust->samples)
		text = pm_intern_format(&flame->strings, "%s, all stacks complete%s", text,
					trust->unverified ? " as far as can be told" : "");
	const struct pm_gap *gap = pm_trust_gap(trust, 0);
	if (gap)
		text = with_loss(flame, text, gap->samples, trust,
				 pm_intern_format(&flame->strings, "samples lack the names of %s",
						  pm_base_name(gap->object->path)));
	return text;
}
