// The words of a flame graph, and how they get into XML. All text is valid UTF-8.
#ifndef PM_EXPORT_SVG_TEXT_H
#define PM_EXPORT_SVG_TEXT_H

#include "export/printer.h"
#include "export/svg_flame.h"

// Markup is escaped. Control characters, and others that XML forbids, show as U+FFFD.
void pm_svg_print(struct pm_printer *printer, const char *text);
// The same, but cut with an ellipsis if it needs more columns.
void pm_svg_print_within(struct pm_printer *printer, const char *text, size_t columns);
bool pm_svg_fits(const char *text, size_t columns);

// The recorded command, without perf's own part if that can be told.
const char *pm_svg_title(const struct pm_profile *profile);

// The strings of the calls below are interned in the flame's set.

// A name without its arguments and those of its templates.
const char *pm_svg_short_name(struct pm_flame *flame, const char *name);
// "1.25 s, 12.5%", or how a box differs between two sides.
const char *pm_svg_figures(struct pm_flame *flame, struct pm_flame_weights weights);
// What follows a name in a comparison: " +12%", " new", " gone" or nothing.
const char *pm_svg_change(struct pm_flame *flame, struct pm_flame_weights weights);
const char *pm_svg_totals(struct pm_flame *flame, const struct pm_profile *profile);
const char *pm_svg_trust(struct pm_flame *flame, const struct pm_profile *profile);

#endif
