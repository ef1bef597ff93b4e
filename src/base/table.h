// Hash tables whose items lie in a vector, in order of arrival, so that a position is an id.
//
// An item's first member is called key. Keys are compared as bytes and must have no padding.
// Pointers to items last until the next addition.
#ifndef PM_BASE_TABLE_H
#define PM_BASE_TABLE_H

#include "base/memory.h"

#define PM_NO_ID UINT32_MAX

// Open addressing. A slot holds the hash, so that growing needs no keys, and then the id plus 1.
struct pm_index {
	uint64_t *slots;
	uint32_t mask, used;
};

// All zeros is an empty table. The vector macros that only read apply to it.
#define PM_TABLE(type)                  \
	struct {                        \
		type *at;               \
		size_t count, capacity; \
		struct pm_index index;  \
	}

struct pm_probe {
	uint32_t hash, position;
};

bool pm_index_grow(struct pm_index *index);

// Call before probing for a key that may be added.
PM_INLINE bool pm_index_reserve(struct pm_index *index)
{
	return PM_LIKELY(index->used < index->mask / 2) || pm_index_grow(index);
}

// The next id with the probe's hash, or PM_NO_ID with the probe on a free slot.
PM_INLINE uint32_t pm_index_next(const struct pm_index *index, struct pm_probe *probe)
{
	for (uint64_t slot; (slot = index->slots[probe->position & index->mask]);) {
		probe->position++;
		if (slot >> 32 == probe->hash)
			return (uint32_t)slot - 1;
	}
	return PM_NO_ID;
}

PM_INLINE void pm_index_put(struct pm_index *index, struct pm_probe probe, size_t id)
{
	index->slots[probe.position & index->mask] = (uint64_t)probe.hash << 32 | (id + 1);
	index->used++;
}

PM_INLINE struct pm_probe pm_probe_start(uint32_t hash)
{
	return (struct pm_probe){ hash, hash };
}

// For short keys of constant size, where this unrolls to a multiplication a word.
PM_INLINE uint32_t pm_hash_key(const void *key, size_t size)
{
	uint64_t hash = 0;
	for (size_t at = 0; at < size; at += sizeof hash) {
		uint64_t word = 0;
		memcpy(&word, (const uint8_t *)key + at, PM_MIN(sizeof word, size - at));
		hash = (hash ^ word ^ word >> 29) * 0x9e3779b97f4a7c15;
		hash ^= hash >> 32;
	}
	return (uint32_t)hash;
}

PM_INLINE void *pm_index_find(const struct pm_index *index, struct pm_probe *probe, void *items,
			      size_t item_size, const void *key, size_t key_size)
{
	*probe = pm_probe_start(pm_hash_key(key, key_size));
	if (!index->slots)
		return NULL;
	for (uint32_t id; (id = pm_index_next(index, probe)) != PM_NO_ID;) {
		void *item = (uint8_t *)items + id * item_size;
		if (memcmp(item, key, key_size) == 0)
			return item;
	}
	return NULL;
}

// The item with this key, or NULL.
#define pm_table_find(table, ...)                                                                \
	({                                                                                       \
		__auto_type searched_ = (table);                                                 \
		__typeof__(searched_->at->key) sought_ = (__VA_ARGS__);                          \
		struct pm_probe unused_;                                                         \
		(__typeof__(searched_->at))pm_index_find(&searched_->index, &unused_,            \
							 searched_->at, sizeof *searched_->at,   \
							 &sought_, sizeof(__typeof__(sought_))); \
	})

// The item with this key, added with its other members zeroed if new. NULL if memory ran out.
#define pm_table_get(table, ...)                                                                  \
	({                                                                                        \
		__auto_type table_ = (table);                                                     \
		__typeof__(table_->at->key) key_ = (__VA_ARGS__);                                 \
		__typeof__(table_->at) item_ = NULL;                                              \
		struct pm_probe probe_;                                                           \
		if (pm_index_reserve(&table_->index)) {                                           \
			item_ = pm_index_find(&table_->index, &probe_, table_->at, sizeof *item_, \
					      &key_, sizeof(__typeof__(key_)));                   \
			if (!item_ && pm_reserve(table_, 1)) {                                    \
				pm_index_put(&table_->index, probe_, table_->count);              \
				item_ = &table_->at[table_->count++];                             \
				*item_ = (__typeof__(*item_)){ .key = key_ };                     \
			}                                                                         \
		}                                                                                 \
		item_;                                                                            \
	})

// The id of pm_table_get()'s item, or 0 if memory ran out.
#define pm_table_id(table, ...)                                        \
	({                                                             \
		__auto_type found_ = pm_table_get(table, __VA_ARGS__); \
		found_ ? (uint32_t)(found_ - (table)->at) : 0;         \
	})

PM_INLINE void pm_index_prefetch(const struct pm_index *index, uint32_t hash, const void *items,
				 size_t item_size, bool item)
{
	if (!index->slots)
		return;
	const uint64_t *slot = &index->slots[hash & index->mask];
	if (!item)
		__builtin_prefetch(slot);
	else if (*slot)
		__builtin_prefetch((const uint8_t *)items + ((uint32_t)*slot - 1) * item_size);
}

// A look-up misses the cache twice: at the index and at the item. For many keys, a round with item
// false and then one with it true lets all those misses overlap.
#define pm_table_prefetch(table, item, ...)                                               \
	({                                                                                \
		__typeof__((table)->at->key) wanted_ = (__VA_ARGS__);                     \
		pm_index_prefetch(&(table)->index, pm_hash_key(&wanted_, sizeof wanted_), \
				  (table)->at, sizeof *(table)->at, item);                \
	})

// Ends look-ups; the items stay.
#define pm_table_seal(table) \
	(pm_free((table)->index.slots), (table)->index = (struct pm_index){ 0 })

// Leaves an empty table.
#define pm_table_deinit(table) \
	(pm_free((table)->at), pm_free((table)->index.slots), memset(table, 0, sizeof *(table)))

#endif
