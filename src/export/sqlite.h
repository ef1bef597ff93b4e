// The parts of the SQLite writer. Each fills its tables one row after another.
#ifndef PM_EXPORT_SQLITE_H
#define PM_EXPORT_SQLITE_H

#include "profile/ledger.h"
#include "profile/selection.h"
#include "sql/pages.h"
#include "sql/schema.h"

struct pm_sqlite_writer {
	const struct pm_profile *profile;
	const struct pm_ledger *ledger;		 // the profile's, or an empty one
	struct pm_btree *tables[PM_TABLE_COUNT]; // NULL where not wanted
};

// Works out the values only if the table is wanted.
#define PM_PUT_ROW(writer, table, ...) \
	((writer)->tables[table] ? PM_ADD_ROW((writer)->tables[table], __VA_ARGS__) : (void)0)

// text may be NULL.
PM_INLINE struct pm_datum pm_unless_empty(const char *text)
{
	return pm_string(text && *text ? text : NULL);
}

// A number of the model, or NULL for -1.
PM_INLINE struct pm_datum pm_unless_unknown(int64_t number)
{
	return pm_integer_if(number != -1, (uint64_t)number);
}

// A row without a serial has no entry, but the clocks of the only input hold for it too.
PM_INLINE struct pm_ledger_entry pm_sqlite_entry(const struct pm_sqlite_writer *writer,
						 const struct pm_row *row)
{
	const struct pm_ledger *ledger = writer->ledger;
	if (PM_LIKELY(row->key.serial))
		return ledger->entries.at[row->key.serial];
	return (struct pm_ledger_entry){
		.clock = ledger->has_one_input ? pm_ledger_clock(ledger, 0, row->key.time) : 0
	};
}

// first is above last if the samples have no time.
struct pm_range pm_sqlite_trace_range(const struct pm_sqlite_writer *writer);
// Samples, call chains, their frames, and tracepoint fields.
void pm_sqlite_put_samples(struct pm_sqlite_writer *writer);
// Objects, symbols, functions, locations and lines.
void pm_sqlite_put_code(struct pm_sqlite_writer *writer);

// Writes a database to an empty regular file. Tables outside the set cannot be read from it.
// Returns an errno, or 0.
int pm_sqlite_write(const struct pm_profile *profile, uint32_t tables, int fd);

#endif
