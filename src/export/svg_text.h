// The words of a flame graph, and how they get into XML. All text is valid UTF-8.
#ifndef PM_EXPORT_SVG_TEXT_H
#define PM_EXPORT_SVG_TEXT_H

#include "export/printer.h"
#include "export/svg_flame.h"

// Markup is escaped. Control characters, and others that XML forbids, show as U+FFFD.
void pm_svg_print(struct pm_printer *printer, const char *text);
// The same, but cut with an ellipsis if it needs more columns.
void pm_svg_print_within(struct pm_printer *printer, const char *text, size_t columns);
// The same for a name, which is first abbreviated.
void pm_svg_print_name(struct pm_printer *printer, const char *name, size_t columns);
// For the script to abbreviate with: a tab and each part of the brief name, if it has such.
void pm_svg_print_scopes(struct pm_printer *printer, const char *name);
bool pm_svg_fits(const char *text, size_t columns);

// The recorded command, without perf's own part if that can be told.
const char *pm_svg_title(const struct pm_profile *profile);

// The strings of the calls below are interned in the flame's set.

// "1.25 s, 12.5%", or how a box differs between two sides.
const char *pm_svg_figures(struct pm_flame *flame, struct pm_flame_weights weights);
// What follows a name in a comparison: " +12%", " new", " gone" or nothing.
const char *pm_svg_change(struct pm_flame *flame, struct pm_flame_weights weights);
const char *pm_svg_totals(struct pm_flame *flame, const struct pm_profile *profile);
const char *pm_svg_trust(struct pm_flame *flame, const struct pm_profile *profile);

#endif
