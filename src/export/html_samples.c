// A page's stacks and samples. JSON would be five times the size, and slower to write and read.
#include "base/protobuf.h"
#include "base/sort.h"
#include "export/html_page.h"
#include "export/timeline.h"

#include <libdeflate.h>

// Higher levels take twice as long, for a page a tenth smaller.
#define COMPRESSION_LEVEL 1
#define NS_PER_TICK 1000

// A column is written as how many numbers it stores, and then those. The last one stands for all
// that follow it, so a constant period takes no room.
struct column {
	struct pm_buffer bytes;
	size_t count, stored;
	int64_t last;
};

enum {
	TIME,
	STACK,
	THREAD,
	PERIOD,
	COUNT,
	SAMPLE_COLUMNS
};

PM_INLINE void put_signed(struct pm_buffer *out, int64_t number)
{
	pm_put_varint(out, number < 0 ? ~((uint64_t)number << 1) : (uint64_t)number << 1);
}

PM_INLINE void add(struct column *column, int64_t number)
{
	if (!column->count++ || number != column->last) {
		while (++column->stored < column->count)
			put_signed(&column->bytes, column->last);
		put_signed(&column->bytes, column->last = number);
	}
}

static void put_columns(struct pm_buffer *out, struct column *columns, size_t count)
{
	for (struct column *column = columns; column < columns + count; column++) {
		put_signed(out, (int64_t)column->stored);
		pm_append(out, column->bytes.at, column->bytes.count);
		free(column->bytes.at);
	}
}

static void put_stacks(struct pm_buffer *out, const struct pm_page *page)
{
	struct column columns[2] = { 0 };
	for (size_t i = 0; i < page->stacks.nodes.count; i++) {
		struct pm_edge edge = page->stacks.nodes.at[i].key;
		add(&columns[0], i ? (int64_t)(i - edge.parent) : 0);
		add(&columns[1], edge.label);
	}
	put_columns(out, columns, PM_COUNT(columns));
}

// The key of an item is its tick plus 1, or 0 if it has no time. Its value is its stack and row.
static void put_event(struct pm_buffer *out, const struct pm_page *page,
		      const struct pm_keyed *items, size_t count)
{
	const struct pm_row *rows = page->profile->rows.at;
	struct column columns[SAMPLE_COLUMNS] = { 0 };
	uint64_t previous = 0;
	for (size_t i = 0; i < count; i++) {
		if (i + PM_ROWS_AHEAD < count)
			__builtin_prefetch(&rows[(uint32_t)items[i + PM_ROWS_AHEAD].value]);
		const struct pm_row *row = &rows[(uint32_t)items[i].value];
		uint64_t tick = items[i].key ? items[i].key - 1 : 0;
		add(&columns[TIME], (int64_t)(tick - previous));
		add(&columns[STACK], (int64_t)(items[i].value >> 32));
		add(&columns[THREAD], page->thread_ids[row->key.thread]);
		add(&columns[PERIOD], (int64_t)row->period);
		add(&columns[COUNT], (int64_t)row->count);
		previous = tick;
	}
	put_columns(out, columns, SAMPLE_COLUMNS);
}

static void put_events(struct pm_buffer *out, const struct pm_page *page)
{
	const struct pm_profile *profile = page->profile;
	PM_AUTO_FREE struct pm_keyed *items = pm_alloc_raw(profile->rows.count, sizeof *items);
	PM_AUTO_FREE size_t *ends = PM_NEW(size_t, profile->events.count);
	if (!items || !ends)
		return;
	for (size_t i = 1; i < profile->events.count; i++)
		ends[i] = ends[i - 1] + page->events[i - 1].rows;
	uint64_t first = UINT64_MAX;
	PM_EACH(row, &profile->rows)
		first = row->key.time ? PM_MIN(first, row->key.time) : first;
	for (size_t i = 0; i < profile->rows.count; i++) {
		const struct pm_row_key *row = &profile->rows.at[i].key;
		items[ends[row->event]++] =
			(struct pm_keyed){ row->time ? (row->time - first) / NS_PER_TICK + 1 : 0,
					   (uint64_t)page->row_stacks[i] << 32 | i };
	}
	for (size_t i = 0; i < profile->events.count; i++) {
		size_t count = page->events[i].rows;
		pm_sort_keyed(items + ends[i] - count, count);
		put_event(out, page, items + ends[i] - count, count);
	}
}

// Without padding, which browsers do not need.
static void print_base64(struct pm_printer *printer, const uint8_t *bytes, size_t size)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	for (size_t i = 0; i < size; i += 3) {
		size_t left = size - i;
		uint32_t bits = (uint32_t)bytes[i] << 16 | (left > 1 ? bytes[i + 1] << 8 : 0) |
				(left > 2 ? bytes[i + 2] : 0);
		char text[] = { digits[bits >> 18], digits[bits >> 12 & 63], digits[bits >> 6 & 63],
				digits[bits & 63] };
		if (PM_LIKELY(left > 2))
			pm_print_bytes(printer, text, sizeof text);
		else
			pm_print_bytes(printer, text, left + 1);
	}
}

void pm_page_print_samples(const struct pm_page *page, struct pm_printer *printer)
{
	PM_AUTO_FREE struct pm_buffer plain = { 0 };
	put_stacks(&plain, page);
	put_events(&plain, page);
	struct libdeflate_compressor *compressor =
		pm_allocated(libdeflate_alloc_compressor(COMPRESSION_LEVEL));
	size_t room = compressor ? libdeflate_zlib_compress_bound(compressor, plain.count) : 0;
	PM_AUTO_FREE uint8_t *packed = pm_alloc_raw(room, 1);
	if (!pm_starved)
		print_base64(
			printer, packed,
			libdeflate_zlib_compress(compressor, plain.at, plain.count, packed, room));
	libdeflate_free_compressor(compressor);
}
