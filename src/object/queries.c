#include "object/queries.h"

#include "base/sort.h"

bool pm_queries_init(struct pm_queries *queries, struct pm_symbolizer *symbolizer,
		     struct pm_location *locations, size_t count, const struct pm_elf *file,
		     uint64_t shift)
{
	*queries = (struct pm_queries){
		.symbolizer = symbolizer,
		.image = locations->image,
		.addresses = PM_NEW(uint64_t, count),
		.locations = PM_NEW(struct pm_location *, count),
	};
	PM_AUTO_FREE struct pm_keyed *sorted = PM_NEW(struct pm_keyed, count);
	if (!sorted || !queries->addresses || !queries->locations)
		return false;
	for (size_t i = 0; i < count; i++) {
		uint64_t address = locations[i].offset + shift;
		if (!file || pm_elf_address(file, locations[i].offset, &address))
			sorted[queries->count++] = (struct pm_keyed){ address, i };
	}
	pm_sort_keyed(sorted, queries->count);
	for (size_t i = 0; i < queries->count; i++) {
		queries->addresses[i] = sorted[i].key;
		queries->locations[i] = &locations[sorted[i].value];
	}
	return pm_matcher_init(&queries->matcher, queries->addresses, queries->count);
}

void pm_queries_deinit(struct pm_queries *queries)
{
	pm_matcher_deinit(&queries->matcher);
	pm_free(queries->addresses);
	pm_free(queries->locations);
}

void pm_name_line(struct pm_symbolizer *symbolizer, struct pm_line *line, struct pm_text symbol)
{
	line->symbol = pm_intern_text(&symbolizer->profile->strings, symbol.at, symbol.length);
	line->function = pm_demangle(&symbolizer->demangler, line->symbol);
}

void pm_queries_take_names(struct pm_queries *queries)
{
	pm_matcher_finish(&queries->matcher);
	const struct pm_candidate *holders = queries->matcher.holders;
	for (size_t i = 0; i < queries->count; i++) {
		struct pm_line *line = queries->locations[i]->lines;
		if (!holders[i].name.length)
			continue;
		if (i && holders[i].name.at == holders[i - 1].name.at &&
		    holders[i].name.length == holders[i - 1].name.length)
			*line = *queries->locations[i - 1]->lines;
		else
			pm_name_line(queries->symbolizer, line, holders[i].name);
		pm_queries_note_start(queries, i, holders[i].start);
	}
}
