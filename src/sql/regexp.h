// SQL's REGEXP operator, which SQLite leaves to its user. Patterns are as in --focus.
#ifndef PM_SQL_REGEXP_H
#define PM_SQL_REGEXP_H

#include <sqlite3.h>

// Returns SQLite's result code.
int pm_add_regexp(sqlite3 *database);

#endif
