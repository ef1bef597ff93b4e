#include "base/memory.h"

#include <stdio.h>
#include <sys/mman.h>

_Thread_local bool pm_out_of_memory;

void *pm_allocated(void *memory)
{
	pm_out_of_memory |= !memory;
	return memory;
}

// Large blocks get huge pages, as faulting in small ones costs more than filling them.
void *pm_alloc_raw(size_t count, size_t size)
{
	const size_t huge_page = 2 * PM_MIB;
	size_t total;
	if (__builtin_mul_overflow(count, size, &total) || total > PTRDIFF_MAX)
		return pm_allocated(NULL);
	if (total < huge_page / 2)
		return pm_allocated(malloc(total + !total));
	total = (total + huge_page - 1) / huge_page * huge_page;
	void *memory = aligned_alloc(huge_page, total);
	if (memory)
		madvise(memory, total, MADV_HUGEPAGE);
	return pm_allocated(memory);
}

// calloc() would leave pages that are read before they are written to fault twice, the second time
// interrupting every other thread. The compiler turns malloc() and memset() into that.
void *pm_alloc(size_t count, size_t size)
{
	void *memory = pm_alloc_raw(count, size);
	if (memory)
		explicit_bzero(memory, count * size);
	return memory;
}

char *pm_vsprintf(const char *format, va_list arguments)
{
	char *text;
	return pm_allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *pm_sprintf(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = pm_vsprintf(format, arguments);
	va_end(arguments);
	return text;
}

void *pm_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
	size_t roomy = PM_MAX(needed, 2 * *capacity + 8);
	void *grown = pm_alloc_raw(roomy, size);
	if (!grown)
		return items;
	if (items)
		memcpy(grown, items, *capacity * size);
	free(items);
	*capacity = roomy;
	return grown;
}

struct pm_arena_block {
	struct pm_arena_block *older;
	uint64_t bytes[];
};

void *pm_arena_alloc(struct pm_arena *arena, size_t size)
{
	size = (size + 7) & ~(size_t)7;
	if (size > arena->room || !arena->free) {
		arena->block_size = PM_MIN(2 * arena->block_size + 4 * PM_KIB, PM_MIB);
		size_t room = PM_MAX(size, arena->block_size);
		struct pm_arena_block *block = pm_alloc(1, sizeof *block + room);
		if (!block)
			return NULL;
		block->older = arena->blocks;
		arena->blocks = block;
		arena->free = (uint8_t *)block->bytes;
		arena->room = room;
	}
	arena->free += size;
	arena->room -= size;
	return arena->free - size;
}

void *pm_arena_copy(struct pm_arena *arena, const void *bytes, size_t size)
{
	void *copy = pm_arena_alloc(arena, size);
	return copy && size ? memcpy(copy, bytes, size) : copy;
}

void pm_arena_deinit(struct pm_arena *arena)
{
	while (arena->blocks) {
		struct pm_arena_block *block = arena->blocks;
		arena->blocks = block->older;
		free(block);
	}
	*arena = (struct pm_arena){ 0 };
}
