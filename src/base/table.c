#include "base/table.h"

bool pm_index_grow(struct pm_index *index)
{
	size_t old_size = index->slots ? (size_t)index->mask + 1 : 0;
	// Small tables grow fast, as rehashing them costs more than their memory does.
	size_t size = !old_size ? 64 : old_size < 64 * PM_KIB ? 4 * old_size : 2 * old_size;
	struct pm_index grown = {
		.slots = size - 1 <= UINT32_MAX ? PM_NEW(uint64_t, size) : pm_allocated(NULL),
		.mask = (uint32_t)(size - 1),
		.used = index->used,
	};
	if (!grown.slots)
		return false;
	for (size_t i = 0; i < old_size; i++) {
		uint64_t slot = index->slots[i];
		if (!slot)
			continue;
		uint32_t position = slot >> 32;
		while (grown.slots[position & grown.mask])
			position++;
		grown.slots[position & grown.mask] = slot;
	}
	pm_free(index->slots);
	*index = grown;
	return true;
}
