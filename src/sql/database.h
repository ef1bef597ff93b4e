// Connections to perfmill's databases. Each is for one thread at a time.
//
// A file is untrusted. It is read through a descriptor, so nothing can be written to it or beside
// it, and none of its own views, triggers or virtual tables ever runs.
#ifndef PM_SQL_DATABASE_H
#define PM_SQL_DATABASE_H

#include "base/cursor.h"
#include "base/error.h"
#include "sql/schema.h"

#include <sqlite3.h>

#define PM_AUTO_DATABASE PM_CLEANUP(pm_database_drop) sqlite3 *
#define PM_AUTO_STATEMENT PM_CLEANUP(pm_statement_drop) sqlite3_stmt *

static inline void pm_database_drop(sqlite3 **slot)
{
	sqlite3_close_v2(*slot);
}

static inline void pm_statement_drop(sqlite3_stmt **slot)
{
	sqlite3_finalize(*slot);
}

// Whether an input with this start is a SQLite file, ours or not.
bool pm_is_database(struct pm_cursor start);

// In memory and with no rows. Stores the root page of each table. NULL if memory ran out.
sqlite3 *pm_database_create(uint32_t roots[PM_TABLE_COUNT]);
// Borrows name and fd, a regular file's. Close *out even after a failure.
struct pm_error *pm_database_open(const char *name, int fd, sqlite3 **out);
// Adds this release's views to an opened file.
struct pm_error *pm_database_add_views(sqlite3 *database, const char *name);
// The last call's failure, put down to the file.
PM_FAILS struct pm_error *pm_database_error(sqlite3 *database, const char *name);

#endif
