// The parts of the SQLite reader. A database's ids count up without gaps, so each is a position.
#ifndef PM_IMPORT_SQLITE_H
#define PM_IMPORT_SQLITE_H

#include "input/reading.h"
#include "profile/ledger.h"
#include "sql/database.h"

struct pm_sqlite_reader {
	struct pm_reading *reading;
	const struct pm_input *input;
	sqlite3 *database;
	struct pm_error *error; // the first; it ends every walk

	PM_VECTOR(struct pm_site_key) locations;
	PM_VECTOR(uint32_t) stacks; // their nodes in the calling thread's tally

	// With a ledger: what the ids of these tables become in an entry. Each starts with 0 for
	// NULL.
	PM_VECTOR(uint32_t) clocks;
	PM_VECTOR(uint32_t) fields;
	PM_VECTOR(uint32_t) chains;
};

// A walk over the result of a query.
struct pm_sqlite_row {
	struct pm_sqlite_reader *reader;
	sqlite3_stmt *statement;
	uint64_t position;
};

struct pm_sqlite_row pm_sqlite_start(struct pm_sqlite_reader *reader, const char *query);
bool pm_sqlite_step(struct pm_sqlite_row *row);

static inline void pm_sqlite_end(struct pm_sqlite_row *row)
{
	sqlite3_finalize(row->statement);
}

// NOLINTBEGIN(bugprone-macro-parentheses): row is declared here
#define PM_EACH_ROW(row, reader, query)                                                           \
	for (PM_CLEANUP(pm_sqlite_end) struct pm_sqlite_row row = pm_sqlite_start(reader, query); \
	     pm_sqlite_step(&row);)
// NOLINTEND(bugprone-macro-parentheses)

// Fails the reader unless this holds, and returns whether it does.
bool pm_sqlite_expect(const struct pm_sqlite_row *row, bool holds);

// NULL is 0.
static inline uint64_t pm_column(const struct pm_sqlite_row *row, int column)
{
	return (uint64_t)sqlite3_column_int64(row->statement, column);
}

static inline bool pm_column_is_null(const struct pm_sqlite_row *row, int column)
{
	return sqlite3_column_type(row->statement, column) == SQLITE_NULL;
}

// NULL is -1.
static inline int64_t pm_column_or_unknown(const struct pm_sqlite_row *row, int column)
{
	return pm_column_is_null(row, column) ? -1 : (int64_t)pm_column(row, column);
}

// Interned in the profile. NULL is empty.
const char *pm_column_text(const struct pm_sqlite_row *row, int column);
// The position of its text among words, which end with NULL.
unsigned pm_column_word(const struct pm_sqlite_row *row, int column, const char *const *words);

// The item of a vector that a column refers to, or NULL after failing the reader.
#define PM_REFERRED(row, column, vector)                                                  \
	({                                                                                \
		uint64_t id_ = pm_column(row, column);                                    \
		pm_sqlite_expect(row, id_ < (vector)->count) ? &(vector)->at[id_] : NULL; \
	})

// Appends an item for a row whose first column is its id.
#define PM_KEEP(row, vector, ...)                                    \
	(pm_sqlite_expect(row, pm_column(row, 0) == (vector)->count) \
		 ? (void)pm_push(vector, __VA_ARGS__)                \
		 : (void)0)

// Objects, functions, locations and stacks.
void pm_sqlite_read_code(struct pm_sqlite_reader *reader);
// All of the ledger but its entries. Call this after the code has been read.
void pm_sqlite_read_ledger(struct pm_sqlite_reader *reader);

#endif
