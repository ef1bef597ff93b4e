#include "sql/pages.h"

#include "base/file.h"

#include <endian.h>
#include <errno.h>

#define FLUSH_SIZE (256 * PM_KIB)
#define PAGE_COUNT_OFFSET 28
// SQLite's locks lie here, so the page holds nothing.
#define LOCK_PAGE (1024 * PM_MIB / PM_PAGE_SIZE + 1)

#define LINK_SIZE sizeof(uint32_t)
#define MAX_VARINT ((size_t)9)
#define LEAF_HEADER_SIZE 8
// How much of a record stays in its cell.
#define MIN_LOCAL ((PM_PAGE_SIZE - 12) * 32 / 255 - 23)
#define MAX_LOCAL_KEYED ((PM_PAGE_SIZE - 12) * 64 / 255 - 23)
#define MAX_LOCAL (PM_PAGE_SIZE - 35)

enum page_type {
	KEYED = 0x02,
	BY_ROWID = 0x05,
	LEAF = 0x08,
};

enum serial_type {
	NULL_TYPE = 0,
	ZERO_TYPE = 8,
	EMPTY_TEXT_TYPE = 13,
};

static void store_u16(uint8_t *at, size_t value)
{
	memcpy(at, &(uint16_t){ htobe16((uint16_t)value) }, sizeof(uint16_t));
}

static void store_u32(uint8_t *at, uint32_t value)
{
	memcpy(at, &(uint32_t){ htobe32(value) }, sizeof value);
}

// Seven bits a byte, highest first. Sizes and ids are too small to need the ninth.
PM_INLINE uint8_t *store_varint(uint8_t *at, uint64_t value)
{
	for (int shift = value < 0x80 ? 0 : (63 - __builtin_clzll(value)) / 7 * 7; shift;
	     shift -= 7)
		*at++ = (uint8_t)(value >> shift) | 0x80;
	*at = value & 0x7f;
	return at + 1;
}

static uint32_t page_count(const struct pm_pages *pages)
{
	return pages->first_pending +
	       (uint32_t)((pages->start_size + pages->pending.count) / PM_PAGE_SIZE);
}

static void write_at(struct pm_pages *pages, uint64_t offset, const void *bytes, size_t size)
{
	if (!pages->failure && (lseek(pages->fd, (off_t)offset, SEEK_SET) < 0 ||
				!pm_write_fully(pages->fd, bytes, size)))
		pages->failure = errno;
}

static void flush(struct pm_pages *pages)
{
	write_at(pages, pages->start_size + (uint64_t)pages->first_pending * PM_PAGE_SIZE,
		 pages->pending.at, pages->pending.count);
	pages->first_pending += (uint32_t)(pages->pending.count / PM_PAGE_SIZE);
	pages->pending.count = 0;
}

static uint32_t page_after(uint32_t number)
{
	return number + 1 + (number + 1 == LOCK_PAGE);
}

// Returns its number.
static uint32_t append_page(struct pm_pages *pages, const uint8_t *page)
{
	if (page_count(pages) + 1 == LOCK_PAGE)
		pm_extend(&pages->pending, pages->pending.count + PM_PAGE_SIZE);
	pm_append(&pages->pending, page, PM_PAGE_SIZE);
	if (pages->pending.count >= FLUSH_SIZE)
		flush(pages);
	return page_count(pages);
}

int pm_pages_finish(struct pm_pages *pages)
{
	flush(pages);
	free(PM_TAKE(pages->pending.at));
	store_u32(pages->start + PAGE_COUNT_OFFSET, page_count(pages));
	write_at(pages, 0, pages->start, pages->start_size);
	return pages->failure;
}

static size_t header_size(size_t height)
{
	return LEAF_HEADER_SIZE + (height ? LINK_SIZE : 0);
}

// last_child is for a page that is not a leaf.
static const uint8_t *seal(struct pm_btree *tree, size_t height, uint32_t last_child)
{
	struct pm_level *level = &tree->levels[height];
	size_t used = header_size(height) + 2 * level->cells;
	memset(level->page + used, 0, level->content - used);
	level->page[0] = (tree->is_keyed ? KEYED : BY_ROWID) | (height ? 0 : LEAF);
	store_u16(level->page + 3, level->cells);
	store_u16(level->page + 5, level->content);
	if (height)
		store_u32(level->page + LEAF_HEADER_SIZE, last_child);
	level->cells = 0;
	level->content = PM_PAGE_SIZE;
	return level->page;
}

static uint8_t *add_cell(struct pm_btree *tree, size_t height, size_t size);

// The page's last cell moves up to divide it from the next, so that the next is never empty. Only a
// leaf by rowid keeps it, and passes up the id alone.
// NOLINTNEXTLINE(misc-no-recursion): once for each level
static void turn_page(struct pm_btree *tree, size_t height)
{
	struct pm_level *level = &tree->levels[height];
	uint8_t divider[PM_PAGE_SIZE];
	uint32_t last_child = 0;
	size_t size;
	if (!height && !tree->is_keyed) {
		size = (size_t)(store_varint(divider, (uint64_t)tree->last_id) - divider);
	} else {
		size_t link = height ? LINK_SIZE : 0;
		size = level->last_size - link;
		memcpy(&last_child, level->page + level->content, link);
		memcpy(divider, level->page + level->content + link, size);
		level->content += level->last_size;
		level->cells--;
	}
	uint32_t number = append_page(tree->pages, seal(tree, height, be32toh(last_child)));
	uint8_t *cell = add_cell(tree, height + 1, LINK_SIZE + size);
	store_u32(cell, number);
	memcpy(cell + LINK_SIZE, divider, size);
}

// Returns room for it.
// NOLINTNEXTLINE(misc-no-recursion): once for each level
static uint8_t *add_cell(struct pm_btree *tree, size_t height, size_t size)
{
	struct pm_level *level = &tree->levels[height];
	if (height == tree->depth) {
		tree->depth++;
		level->content = PM_PAGE_SIZE;
	}
	if (PM_UNLIKELY(header_size(height) + 2 * (level->cells + 1) + size > level->content))
		turn_page(tree, height);
	level->content -= level->last_size = size;
	store_u16(level->page + header_size(height) + 2 * level->cells++, level->content);
	return level->page + level->content;
}

// Returns the first page of their chain.
static uint32_t add_overflow(struct pm_pages *pages, const uint8_t *bytes, size_t size)
{
	uint32_t first = page_after(page_count(pages));
	for (size_t part; size; bytes += part, size -= part) {
		uint8_t page[PM_PAGE_SIZE] = { 0 };
		part = PM_MIN(size, PM_PAGE_SIZE - LINK_SIZE);
		store_u32(page, part < size ? page_after(page_after(page_count(pages))) : 0);
		memcpy(page + LINK_SIZE, bytes, part);
		append_page(pages, page);
	}
	return first;
}

// Stores eight bytes, of which it keeps those that the number needs.
PM_INLINE uint8_t store_integer(uint8_t **at, int64_t number)
{
	static const uint8_t sizes[] = { 1, 2, 3, 4, 6, 6, 8, 8 },
			     types[] = { 1, 2, 3, 4, 5, 5, 6, 6 };
	if ((uint64_t)number <= 1)
		return ZERO_TYPE + (uint8_t)number;
	unsigned top_byte = (unsigned)(63 - __builtin_clrsbll(number)) / 8;
	uint64_t bytes = htobe64((uint64_t)number << (64 - 8 * sizes[top_byte]));
	memcpy(*at, &bytes, sizeof bytes);
	*at += sizes[top_byte];
	return types[top_byte];
}

// A record is its header's size, each column's type, and then their values. Returns its start in
// tree->record, where it ends, or NULL.
static const uint8_t *encode(struct pm_btree *tree, const struct pm_datum *row, size_t columns)
{
	size_t header = 1 + columns, room = sizeof(uint64_t) * (columns + 1);
	for (size_t i = 0; i < columns; i++) {
		if (!row[i].text)
			continue;
		room += (size_t)row[i].number;
		header += (size_t)(63 -
				   __builtin_clzll(EMPTY_TEXT_TYPE + 2 * (uint64_t)row[i].number)) /
			  7;
	}
	header += header >= 0x80;
	tree->record.count = 0;
	if (!pm_reserve(&tree->record, header + room))
		return NULL;
	uint8_t *type = store_varint(tree->record.at, header), *at = tree->record.at + header;
	// The rowid stands for the first column.
	if (!tree->is_keyed)
		*type++ = NULL_TYPE;
	for (const struct pm_datum *datum = row + !tree->is_keyed; datum < row + columns; datum++) {
		if (datum->text) {
			type = store_varint(type, EMPTY_TEXT_TYPE + 2 * (uint64_t)datum->number);
			at = mempcpy(at, datum->text, (size_t)datum->number);
		} else {
			*type++ = datum->is_null ? NULL_TYPE : store_integer(&at, datum->number);
		}
	}
	tree->record.count = (size_t)(at - tree->record.at);
	return tree->record.at;
}

void pm_btree_add(struct pm_btree *tree, const struct pm_datum *row, size_t columns)
{
	const uint8_t *record = encode(tree, row, columns);
	if (!record)
		return;
	size_t size = tree->record.count, local = size;
	size_t most = tree->is_keyed ? MAX_LOCAL_KEYED : MAX_LOCAL;
	if (PM_UNLIKELY(size > most)) {
		local = MIN_LOCAL + (size - MIN_LOCAL) % (PM_PAGE_SIZE - LINK_SIZE);
		local = local > most ? MIN_LOCAL : local;
	}
	uint8_t head[2 * MAX_VARINT], *end = store_varint(head, size);
	if (!tree->is_keyed)
		end = store_varint(end, (uint64_t)row->number);
	size_t head_size = (size_t)(end - head);
	uint8_t *cell = add_cell(tree, 0, head_size + local + (local < size ? LINK_SIZE : 0));
	for (size_t i = 0; i < head_size; i++)
		*cell++ = head[i];
	memcpy(cell, record, local);
	if (PM_UNLIKELY(local < size))
		store_u32(cell + local, add_overflow(tree->pages, record + local, size - local));
	tree->last_id = row->number;
}

void pm_btree_finish(struct pm_btree *tree)
{
	free(PM_TAKE(tree->record.at));
	uint32_t child = 0;
	for (size_t height = 0; height + 1 < tree->depth; height++)
		child = append_page(tree->pages, seal(tree, height, child));
	if (tree->depth)
		memcpy(tree->pages->start + (size_t)(tree->root - 1) * PM_PAGE_SIZE,
		       seal(tree, tree->depth - 1, child), PM_PAGE_SIZE);
}
