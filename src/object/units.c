#include "object/units.h"

#include "base/sort.h"
#include "base/table.h"
#include "object/line_table.h"

struct listed_unit {
	Dwarf_Off key;
};

struct search {
	const uint64_t *addresses;
	size_t count;
	Dwarf_Off *units;
	PM_TABLE(struct listed_unit) listed;
};

// Units that shared a function all claim the copy that the linker kept, which is the first one's.
static void claim(struct search *search, uint64_t start, uint64_t end, Dwarf_Off unit)
{
	if (pm_is_discarded_address(start))
		return;
	size_t i = pm_count_below(search->addresses, search->count, sizeof(uint64_t), start);
	for (; i < search->count && search->addresses[i] < end; i++)
		if (!search->units[i] || unit < search->units[i])
			search->units[i] = unit;
}

static void search_index(struct search *search, Dwarf *dwarf)
{
	Dwarf_Aranges *ranges;
	size_t count;
	if (dwarf_getaranges(dwarf, &ranges, &count) != 0)
		return;
	for (size_t i = 0; i < count; i++) {
		Dwarf_Addr start;
		Dwarf_Word size;
		Dwarf_Off unit;
		if (dwarf_getarangeinfo(dwarf_onearange(ranges, i), &start, &size, &unit) == 0) {
			claim(search, start, start + size, unit);
			pm_table_id(&search->listed, unit);
		}
	}
}

// Clang lists nothing in .debug_aranges, and one binary may mix compilers.
static void search_unlisted(struct search *search, Dwarf *dwarf)
{
	size_t header_size;
	for (Dwarf_Off at = 0, next;
	     dwarf_nextcu(dwarf, at, &next, &header_size, NULL, NULL, NULL) == 0; at = next) {
		Dwarf_Die unit;
		Dwarf_Addr base, start, end;
		if (pm_table_find(&search->listed, at + header_size) ||
		    !dwarf_offdie(dwarf, at + header_size, &unit))
			continue;
		for (ptrdiff_t range = 0;
		     (range = dwarf_ranges(&unit, range, &base, &start, &end)) > 0;)
			claim(search, start, end, at + header_size);
	}
}

void pm_units_find(Dwarf *dwarf, const uint64_t *addresses, const bool *wanted, size_t count,
		   Dwarf_Off *units)
{
	struct search search = { .addresses = addresses, .count = count };
	search.units = units;
	search_index(&search, dwarf);
	bool complete = true;
	for (size_t i = 0; i < count; i++)
		complete &= units[i] || (wanted && !wanted[i]);
	if (!complete)
		search_unlisted(&search, dwarf);
	pm_table_deinit(&search.listed);
}
