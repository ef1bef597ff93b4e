#include "import/memo.h"

#include <xxhash.h>

struct pm_memo_entry *pm_memo_get(struct pm_memo *memo, struct pm_text text, bool *is_new)
{
	__auto_type entries = &memo->entries;
	*is_new = false;
	if (!pm_index_reserve(&entries->index) || !pm_reserve(entries, 1))
		return NULL;
	struct pm_probe probe = pm_probe_start((uint32_t)XXH3_64bits(text.at, text.length));
	for (uint32_t id; (id = pm_index_next(&entries->index, &probe)) != PM_NO_ID;) {
		struct pm_memo_entry *known = entries->at[id];
		if (known->length == text.length && memcmp(known->text, text.at, text.length) == 0)
			return known;
	}
	struct pm_memo_entry *entry = pm_arena_alloc(&memo->arena, sizeof *entry + text.length);
	if (!entry)
		return NULL;
	entry->length = (uint32_t)text.length;
	memcpy(entry->text, text.at, text.length);
	pm_index_put(&entries->index, probe, entries->count);
	*is_new = true;
	return entries->at[entries->count++] = entry;
}

void pm_memo_deinit(struct pm_memo *memo)
{
	pm_table_deinit(&memo->entries);
	pm_arena_deinit(&memo->arena);
}
