// A query's rows, kept in a temporary file.
#ifndef PM_SQL_RESULT_H
#define PM_SQL_RESULT_H

#include "sql/database.h"

// Steps the statement to its end, and stores SQLite's last code. *out is NULL unless that is
// SQLITE_DONE and there is no error.
struct pm_error *pm_result_collect(sqlite3_stmt *statement, int *code, struct pm_result **out);
// The result is to destroy its profile.
void pm_result_adopt(struct pm_result *result, struct pm_profile *profile);

#endif
