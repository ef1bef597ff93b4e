#include "base/memory.h"

#include <malloc.h>
#include <stdio.h>
#include <sys/mman.h>

#define HUGE_PAGE_SIZE (2 * PM_MIB)

_Thread_local uint8_t pm_starved;

void *pm_allocated(void *memory)
{
	pm_starved |= !memory;
	return memory;
}

// Large blocks get huge pages, as faulting in small ones costs more than filling them.
void *pm_alloc_raw(size_t count, size_t size)
{

	size_t total;
	if (__builtin_mul_overflow(count, size, &total) || total > PTRDIFF_MAX)
		return pm_allocated(NULL);
	if (total < HUGE_PAGE_SIZE / 2)
		return pm_allocated(malloc(total + !total));
	total = (total + HUGE_PAGE_SIZE - 1) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE;
	void *memory = aligned_alloc(HUGE_PAGE_SIZE, total);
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

// Once a large block has been freed, malloc() keeps the next ones in its heaps, where they would
// stay resident beside the following stage's and could double the peak.
void pm_free(void *memory)
{
	size_t size = (uintptr_t)memory % HUGE_PAGE_SIZE ? 0 : malloc_usable_size(memory);
	if (size >= HUGE_PAGE_SIZE)
		madvise(memory, size / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE, MADV_DONTNEED);
	free(memory);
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
	pm_free(items);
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
		// A block of over half a huge page takes up a whole one.
		arena->block_size = 2 * arena->block_size + 4 * PM_KIB;
		if (arena->block_size >= HUGE_PAGE_SIZE / 2)
			arena->block_size = HUGE_PAGE_SIZE - sizeof(struct pm_arena_block);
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
		pm_free(block);
	}
	*arena = (struct pm_arena){ 0 };
}
