// Writes one page that needs nothing else: web/page.html with its styles, data and scripts.
#include "export/assets.h"
#include "export/formats.h"
#include "export/html_page.h"

// They make one script, in this order.
#define SCRIPTS(each)                                                                             \
	each(dom) each(format) each(profile) each(stacks) each(threads) each(state) each(weights) \
		each(search) each(calls) each(colors) each(flame) each(flame_paint) each(columns) \
			each(rows) each(tree) each(table) each(lines) each(details) each(bins)    \
				each(timeline) each(heatmap) each(trust) each(controls) each(main)
#define STYLES(each) each(page) each(graphs) each(lists) each(trust)
#define EMBED_SCRIPT(name) PM_ASSET(pm_page_##name##_js, #name ".js");
#define EMBED_STYLE(name) PM_ASSET(pm_page_##name##_css, #name ".css");
#define PRINT_SCRIPT(name) pm_print(printer, pm_page_##name##_js);
#define PRINT_STYLE(name) pm_print(printer, pm_page_##name##_css);

SCRIPTS(EMBED_SCRIPT)
STYLES(EMBED_STYLE)
PM_ASSET(pm_page_html, "page.html");

// Returns what follows the mark.
static const char *print_up_to(struct pm_printer *printer, const char *text, const char *mark)
{
	const char *found = strstr(text, mark);
	pm_print_bytes(printer, text, (size_t)(found - text));
	return found + strlen(mark);
}

void pm_export_html(const struct pm_profile *profile, const struct pm_write_options *options,
		    struct pm_output *output)
{

	PM_CLEANUP(pm_printer_finish) struct pm_printer *printer = pm_printer_create(output);
	PM_CLEANUP(pm_page_deinit) struct pm_page page;
	if (!pm_page_init(&page, profile) || !printer)
		return;
	printer->in_markup = true;

	const char *rest = print_up_to(printer, pm_page_html, "<!-- style -->");
	pm_print(printer, "<style>\n");
	STYLES(PRINT_STYLE)
	pm_print(printer, "</style>");
	rest = print_up_to(printer, rest, "<!-- scripts -->");
	pm_print(printer, "<script id=\"facts\" type=\"application/json\">");
	pm_page_print_facts(&page, options, printer);
	pm_print(printer, "</script>\n<script id=\"samples\" type=\"text/plain\">");
	pm_page_print_samples(&page, printer);
	pm_print(printer, "</script>\n<script type=\"module\">\n");
	SCRIPTS(PRINT_SCRIPT)
	pm_print(printer, "</script>");
	pm_print(printer, rest);
}
