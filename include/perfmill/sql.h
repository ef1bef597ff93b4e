// SQL queries on a profile or on a database that pm_profile_write() has made. docs/sql.md has the
// tables and views.
//
// A query is one statement that only reads. It runs to its end before any row is handed out, and
// the rows wait in a temporary file. A result is for one thread at a time.
#ifndef PERFMILL_SQL_H
#define PERFMILL_SQL_H

struct pm_result;

enum pm_value_type {
	PM_VALUE_NULL,
	PM_VALUE_INTEGER,
	PM_VALUE_REAL,
	PM_VALUE_TEXT, // also a blob, in hexadecimal
};

struct pm_value {
	enum pm_value_type type;
	int64_t integer;
	double real;
	const char *text; // of any type, as SQLite shows it; empty for NULL
};

struct pm_result {
	size_t column_count;
	const char *const *columns; // their names
	uint64_t row_count;
	// What was read to answer it, or NULL if the one input was a database and was used as it
	// is.
	const struct pm_profile *profile;
};

// Whether path names a regular file that is a SQLite database, and not compressed.
bool pm_is_database_file(const char *path);

// Reads only as much of the inputs as the query needs. The options select samples as ever.
struct pm_error *pm_sql_query(const char *const *paths, size_t count,
			      const struct pm_read_options *options, const char *query,
			      struct pm_result **out);
// The same for a profile, which is best read with timeline and details. The result borrows it.
struct pm_error *pm_profile_query(const struct pm_profile *profile, const char *query,
				  struct pm_result **out);

// Gives the next row's column_count values, which last until the next call, or NULL after the last.
struct pm_error *pm_result_next(struct pm_result *result, const struct pm_value **row);
// Makes the first row the next again.
void pm_result_rewind(struct pm_result *result);
void pm_result_destroy(struct pm_result *result);

#endif
