// Fills the tables of a new SQLite file by writing their pages, each once and in order.
//
// Rows come sorted, so a tree grows only at its right edge. That is some ten times as fast as
// INSERT, and takes a page of memory for each level. SQLite itself makes the schema, with an empty
// root page for each table. The layout is that of sqlite.org/fileformat2.html.
#ifndef PM_SQL_PAGES_H
#define PM_SQL_PAGES_H

#include "base/memory.h"

#define PM_PAGE_SIZE 4096
// With four cells to a page at the least, this holds any file.
#define PM_MAX_LEVELS 24

// Set the members above first_pending, and zero the rest.
struct pm_pages {
	int fd;		// of an empty regular file
	uint8_t *start; // the file with its tables empty; borrowed
	size_t start_size;

	uint32_t first_pending; // how many pages lie between start and pending
	struct pm_buffer pending;
	int failure; // errno
};

// Text, an integer or NULL.
struct pm_datum {
	const char *text;
	int64_t number; // or the length of the text
	bool is_null;
};

struct pm_level {
	uint8_t page[PM_PAGE_SIZE];
	size_t cells, content; // content is where the last cell starts
	size_t last_size;
};

// Set the members above depth, and zero the rest.
struct pm_btree {
	struct pm_pages *pages;
	uint32_t root;
	bool is_keyed; // WITHOUT ROWID

	size_t depth;
	int64_t last_id;
	struct pm_buffer record;
	struct pm_level levels[PM_MAX_LEVELS];
};

// Rows come in order of their key, which is the first column or columns.
void pm_btree_add(struct pm_btree *tree, const struct pm_datum *row, size_t columns);
// Also releases what the tree holds.
void pm_btree_finish(struct pm_btree *tree);
// Also releases what pages holds. Returns an errno, or 0.
int pm_pages_finish(struct pm_pages *pages);

PM_INLINE struct pm_datum pm_integer(uint64_t number)
{
	return (struct pm_datum){ .number = (int64_t)number };
}

PM_INLINE struct pm_datum pm_integer_if(bool known, uint64_t number)
{
	return (struct pm_datum){ .number = (int64_t)number, .is_null = !known };
}

// NULL is NULL.
PM_INLINE struct pm_datum pm_string(const char *text)
{
	return (struct pm_datum){ text, text ? (int64_t)strlen(text) : 0, !text };
}

#define PM_ADD_ROW(tree, ...)                                   \
	({                                                      \
		const struct pm_datum row_[] = { __VA_ARGS__ }; \
		pm_btree_add(tree, row_, PM_COUNT(row_));       \
	})

#endif
