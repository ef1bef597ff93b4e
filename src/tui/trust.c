// The report that ends every run, and the objects behind it.
#include "tui/page.h"

#include <inttypes.h>
#include <stdlib.h>

static void add_report(struct page *page, const struct pm_profile *profile)
{
	struct text report;
	FILE *to = start_text(&report);
	print_trust(to, "", profile, PM_TRUST_ALL_EVENTS, NULL);
	const char *warning;
	for (size_t i = 0; (warning = pm_profile_warning(profile, i)); i++)
		put_line(to, "warning: %s", warning);
	if (pm_profile_object(profile, 0))
		fputs("\nObjects, with the samples whose innermost frame is there:\n", to);
	add_prose(page, INK_PLAIN, end_text(&report));
	free(report.bytes);
}

static void show(struct screen *screen)
{
	struct page *page = (struct page *)screen;
	const struct pm_profile *profile = screen->viewer->profile;
	start_page(page, (struct columns){ 0 }, "How far to trust this profile");
	add_report(page, profile);
	const struct pm_object *object;
	for (size_t i = 0; (object = pm_profile_object(profile, i)); i++) {
		struct line *line = add_line(page, "%10" PRId64 "  %-13s  %s", object->samples,
					     pm_object_status_name(object->status), object->path);
		line->ink = object->status >= PM_OBJECT_MISSING ? INK_WARNING : INK_PLAIN;
	}
}

const struct screen_ops trust_screen = {
	"Trust",      TEXT_TAB,		  sizeof(struct page),
	.show = show, .act = act_on_page, .release = release_page,
	PAGE_OPS,
};
