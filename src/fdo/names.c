#include "fdo/names.h"

#include "base/text.h"

static const struct suffix {
	const char *word;
	bool numbered, splits, gcc_only;
} known_suffixes[] = {
	{ .word = "cold", .splits = true },
	{ .word = "__part", .numbered = true, .splits = true },
	{ .word = "llvm", .numbered = true },
	{ .word = "isra", .numbered = true, .gcc_only = true },
	{ .word = "part", .numbered = true, .gcc_only = true },
	{ .word = "constprop", .numbered = true, .gcc_only = true },
	{ .word = "lto_priv", .numbered = true, .gcc_only = true },
	{ .word = "localalias", .gcc_only = true },
};

// GCC's debug info has a fourth kind of constructor and destructor, for which no symbol exists.
static const char *const unified_endings[] = { "C4Ev", "D4Ev", "C4EPKc", "C4EPKcRKS2_" };

// Takes what follows the last dot, unless that starts the name.
static struct pm_text take_last_part(struct pm_text *name)
{
	const char *dot = name->length ? memrchr(name->at + 1, '.', name->length - 1) : NULL;
	if (!dot)
		return PM_TEXT("");
	struct pm_text part = { dot + 1, (size_t)(name->at + name->length - dot - 1) };
	name->length -= part.length + 1;
	return part;
}

// Leaves name as it is, and returns NULL, unless it ends in a known suffix.
static const struct suffix *take_suffix(struct pm_text *name, bool with_gcc)
{
	struct pm_text unnumbered = *name;
	struct pm_text last = take_last_part(&unnumbered);
	struct pm_text stem = unnumbered;
	struct pm_text before = take_last_part(&stem);
	for (size_t i = 0; i < PM_COUNT(known_suffixes); i++) {
		const struct suffix *suffix = &known_suffixes[i];
		if (pm_text_is(suffix->numbered ? before : last, suffix->word) &&
		    (with_gcc || !suffix->gcc_only)) {
			*name = suffix->numbered ? stem : unnumbered;
			return suffix;
		}
	}
	return NULL;
}

static struct pm_text without_suffixes(struct pm_text name, enum pm_fdo_suffixes suffixes)
{
	if (suffixes == PM_FDO_ALL_SUFFIXES)
		return pm_starts_with_text(name, ".") ? name : pm_take_until(&name, '.');
	while (suffixes != PM_FDO_NO_SUFFIXES &&
	       take_suffix(&name, suffixes == PM_FDO_CLONE_SUFFIXES))
		;
	return name;
}

const char *pm_profile_name(struct pm_strings *strings, struct pm_text symbol,
			    enum pm_fdo_suffixes suffixes, bool for_gcc)
{
	struct pm_text name = without_suffixes(pm_take_until(&symbol, '@'), suffixes);
	for (size_t i = 0; for_gcc && i < PM_COUNT(unified_endings); i++) {
		const char *ending = unified_endings[i];
		if (pm_starts_with_text(name, "_Z") && pm_take_suffix(&name, ending))
			return pm_intern_format(strings, "%.*s%c2%s", (int)name.length, name.at,
						ending[0], ending + 2);
	}
	return pm_intern_text(strings, name.at, name.length);
}

bool pm_is_split_part(struct pm_text symbol)
{
	const struct suffix *suffix = take_suffix(&symbol, true);
	return suffix && suffix->splits;
}

bool pm_is_complete_variant(struct pm_text symbol, struct pm_text base)
{
	if (symbol.length != base.length || !pm_starts_with_text(symbol, "_Z"))
		return false;
	size_t at = 0;
	while (at < symbol.length && symbol.at[at] == base.at[at])
		at++;
	return at && at < symbol.length && strchr("CD", symbol.at[at - 1]) &&
	       symbol.at[at] == '1' && base.at[at] == '2' &&
	       memcmp(symbol.at + at + 1, base.at + at + 1, symbol.length - at - 1) == 0;
}
