#include "object/embedded.h"

static void offer(const struct pm_embedded *embedded, struct pm_matcher *matcher)
{
	for (size_t i = 0; i < embedded->count; i++) {
		const struct pm_embedded_symbol *symbol = &embedded->symbols[i];
		struct pm_text name = { symbol->name, pm_string_length(symbol->name) };
		pm_matcher_mark(matcher, pm_matcher_position(matcher, symbol->start),
				(struct pm_candidate){ name, 1, symbol->start, symbol->limit });
	}
	pm_matcher_finish(matcher);
}

enum pm_object_status pm_embedded_answer(struct pm_symbolizer *symbolizer,
					 struct pm_location *locations, size_t count,
					 enum pm_object_status status)
{
	const struct pm_image *image = locations->image;
	PM_CLEANUP(pm_queries_deinit) struct pm_queries queries = { 0 };
	if (!image->embedded.count ||
	    !pm_queries_init(&queries, symbolizer, locations, count, NULL, image->embedded.shift))
		return status;
	offer(&image->embedded, &queries.matcher);
	for (size_t i = 0; i < queries.count; i++) {
		struct pm_line *line = queries.locations[i]->lines;
		struct pm_text name = queries.matcher.holders[i].name;
		if (!name.length || *line->symbol)
			continue;
		pm_name_line(symbolizer, line, name);
		pm_queries_note_start(&queries, i,
				      queries.matcher.holders[i].start +
					      image->embedded.starts_early);
	}
	if (status == PM_OBJECT_MISMATCH)
		pm_profile_warn(symbolizer->profile,
				"%s: the file found is not the one that was recorded, so the "
				"recording's own symbols are used",
				image->object.path);
	return status == PM_OBJECT_OK ? status : PM_OBJECT_NO_DEBUG_INFO;
}
