// Allocation, growable arrays and arenas.
//
// A failed allocation sets the calling thread's pm_starved. Code that meets one need only
// stay safe and give up: the pool hands the flag on to whoever waits for a job, and each public
// call turns it into an error before anything is published.
#ifndef PM_BASE_MEMORY_H
#define PM_BASE_MEMORY_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define PM_KIB ((size_t)1 << 10)
#define PM_MIB ((size_t)1 << 20)
#define PM_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PM_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PM_MAX(a, b) ((a) > (b) ? (a) : (b))
#define PM_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define PM_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define PM_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PM_INLINE static inline __attribute__((always_inline))
#define PM_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// Bits of pm_starved. A lack of descriptors would pass for a missing file, so it sticks too.
enum {
	PM_NO_MEMORY = true,
	PM_NO_DESCRIPTORS = 2
};

extern _Thread_local uint8_t pm_starved;

// Passes on another allocator's result, noting a failure.
void *pm_allocated(void *memory);
// Zeroed, and not NULL for a count of 0. Release with free().
__attribute__((malloc)) void *pm_alloc(size_t count, size_t size);
// The same, but not zeroed.
__attribute__((malloc)) void *pm_alloc_raw(size_t count, size_t size);
PM_PRINTF(1) char *pm_sprintf(const char *format, ...);
__attribute__((format(printf, 1, 0))) char *pm_vsprintf(const char *format, va_list arguments);

// free(), for what may be large: its pages go back to the system, whatever malloc() would do.
void pm_free(void *memory);

#define PM_NEW(type, count) ((type *)pm_alloc(count, sizeof(type)))

// The scope owns a variable marked with one of these until PM_TAKE hands it on.
#define PM_CLEANUP(function) __attribute__((cleanup(function)))
#define PM_AUTO_FREE PM_CLEANUP(pm_free_slot)
#define PM_TAKE(variable)                        \
	({                                       \
		__auto_type taken_ = (variable); \
		(variable) = NULL;               \
		taken_;                          \
	})

static inline void pm_free_slot(void *slot)
{
	void *memory;
	memcpy(&memory, slot, sizeof memory);
	if (memory)
		pm_free(memory);
}

// A growable array. All zeros is empty; free(at) or PM_AUTO_FREE releases it.
#define PM_VECTOR(type)                 \
	struct {                        \
		type *at;               \
		size_t count, capacity; \
	}

// Returns items unchanged, and leaves *capacity short, on failure.
void *pm_grow(void *items, size_t *capacity, size_t needed, size_t size);

// Makes room for extra more items, or returns false.
#define pm_reserve(vector, extra)                                                    \
	({                                                                           \
		__auto_type grown_ = (vector);                                       \
		size_t needed_ = grown_->count + (extra);                            \
		if (PM_UNLIKELY(needed_ > grown_->capacity))                         \
			grown_->at = pm_grow(grown_->at, &grown_->capacity, needed_, \
					     sizeof(__typeof__(*grown_->at)));       \
		needed_ <= grown_->capacity;                                         \
	})

// Appends a value, or returns false.
#define pm_push(vector, ...)                                           \
	({                                                             \
		__auto_type pushed_ = (vector);                        \
		bool fits_ = pm_reserve(pushed_, 1);                   \
		if (fits_)                                             \
			pushed_->at[pushed_->count++] = (__VA_ARGS__); \
		fits_;                                                 \
	})

// Lengthens to at least length items, the new ones zeroed, or returns false.
#define pm_extend(vector, length)                                                          \
	({                                                                                 \
		__auto_type long_ = (vector);                                              \
		size_t length_ = (length);                                                 \
		if (length_ > long_->count && pm_reserve(long_, length_ - long_->count)) { \
			memset(long_->at + long_->count, 0,                                \
			       (length_ - long_->count) * sizeof(__typeof__(*long_->at))); \
			long_->count = length_;                                            \
		}                                                                          \
		length_ <= long_->count;                                                   \
	})

#define pm_reverse(vector)                                                         \
	for (size_t low_ = 0, high_ = (vector)->count; low_ + 1 < high_; low_++) { \
		__auto_type swapped_ = (vector)->at[low_];                         \
		(vector)->at[low_] = (vector)->at[--high_];                        \
		(vector)->at[high_] = swapped_;                                    \
	}

// NOLINTBEGIN(bugprone-macro-parentheses): item is declared here
#define PM_EACH(item, vector) \
	for (__auto_type item = (vector)->at; item && item < (vector)->at + (vector)->count; item++)
// NOLINTEND(bugprone-macro-parentheses)

// Bytes being put together.
struct pm_buffer {
	uint8_t *at;
	size_t count, capacity;
};

static inline void pm_append(struct pm_buffer *buffer, const void *bytes, size_t size)
{
	if (size && pm_reserve(buffer, size)) {
		memcpy(buffer->at + buffer->count, bytes, size);
		buffer->count += size;
	}
}

static inline void pm_append_text(struct pm_buffer *buffer, const char *text)
{
	pm_append(buffer, text, strlen(text));
}

// Zeroed memory that never moves and is freed all at once. All zeros is an empty arena.
struct pm_arena {
	struct pm_arena_block *blocks;
	uint8_t *free;
	size_t room, block_size;
};

// Aligned for pointers and 64-bit numbers.
void *pm_arena_alloc(struct pm_arena *arena, size_t size);
void *pm_arena_copy(struct pm_arena *arena, const void *bytes, size_t size);
void pm_arena_deinit(struct pm_arena *arena);

#endif
