// Queries. On anything but a database, the tables that one reads are written to a temporary one.
#include "base/input.h"
#include "export/sqlite.h"
#include "profile/selection.h"
#include "sql/regexp.h"
#include "sql/result.h"

#include <errno.h>

#define SCRATCH_NAME "the temporary database"

// The columns of EXPLAIN.
enum {
	OPCODE = 1,
	ROOT_PAGE = 3
};

static struct pm_error *query_error(sqlite3 *database, const char *name, enum pm_error_code code)
{
	int cause = sqlite3_errcode(database);
	if (cause == SQLITE_NOMEM || cause == SQLITE_CORRUPT || cause == SQLITE_NOTADB)
		return pm_database_error(database, name);
	if (cause == SQLITE_FULL || cause == SQLITE_IOERR || cause == SQLITE_CANTOPEN)
		return pm_error_new(PM_ERROR_SYSTEM, "%s: %s; check it, and that TMPDIR has room",
				    name, sqlite3_errmsg(database));
	const char *message = sqlite3_errmsg(database);
	return pm_error_new(code, "the query: %s; %s", message,
			    pm_starts_with(message, "access to view")
				    ? "a file's own views are not run here, so use sqlite3"
				    : "perfmill sql --help lists the tables and their columns");
}

static struct pm_error *prepare(sqlite3 *database, const char *name, const char *query,
				sqlite3_stmt **statement)
{
	PM_AUTO_STATEMENT second = NULL;
	const char *rest;
	if (pm_add_regexp(database))
		return pm_error_memory();
	if (sqlite3_prepare_v2(database, query, -1, statement, &rest))
		return query_error(database, name, PM_ERROR_NOT_FOUND);
	if (*statement && (sqlite3_prepare_v2(database, rest, -1, &second, NULL) || second))
		return pm_error_new(
			PM_ERROR_ARGUMENT,
			"the query: has several statements; give one, using WITH for its parts");
	if (!*statement || !sqlite3_stmt_readonly(*statement) || !sqlite3_column_count(*statement))
		return pm_error_new(PM_ERROR_ARGUMENT,
				    "the query: must read and change nothing; give a SELECT");
	return NULL;
}

// Views leave out what a query does not use, so only its program tells which tables it reads.
static struct pm_error *find_tables(const char *query, uint32_t *tables)
{
	uint32_t roots[PM_TABLE_COUNT];
	PM_AUTO_DATABASE empty = pm_database_create(roots);
	PM_AUTO_STATEMENT statement = NULL;
	PM_AUTO_STATEMENT program = NULL;
	PM_AUTO_FREE char *explain = pm_sprintf("EXPLAIN %s", query);
	*tables = PM_ALL_TABLES;
	if (!empty || !explain)
		return pm_error_memory();
	struct pm_error *err = prepare(empty, SCRATCH_NAME, query, &statement);
	if (err || strcasestr(query, "pragma") ||
	    sqlite3_prepare_v2(empty, explain, -1, &program, NULL))
		return err;
	for (*tables = 0; sqlite3_step(program) == SQLITE_ROW;) {
		const char *opcode = (const char *)sqlite3_column_text(program, OPCODE) ?: "";
		bool opens = strcmp(opcode, "OpenRead") == 0 || strcmp(opcode, "ReopenIdx") == 0;
		for (enum pm_table_id table = 0; opens && table < PM_TABLE_COUNT; table++)
			*tables |=
				(uint32_t)(roots[table] == sqlite3_column_int64(program, ROOT_PAGE))
				<< table;
	}
	return NULL;
}

static int watch_for_intervals(void *reads_them, int action, const char *table, const char *column,
			       const char *schema, const char *view)
{
	(void)table, (void)schema;
	if (action == SQLITE_READ && view && strcasecmp(view, "intervals") == 0 &&
	    strcmp(column, "is_wall") == 0)
		*(bool *)reads_them = true;
	return SQLITE_OK;
}

// No rows would say that no thread ever waited.
static struct pm_error *check_intervals(sqlite3 *database)
{
	PM_AUTO_STATEMENT statement = NULL;
	sqlite3_prepare_v2(database, "SELECT 1 FROM pm_recording WHERE NOT is_wall", -1, &statement,
			   NULL);
	if (sqlite3_step(statement) != SQLITE_ROW)
		return NULL;
	return pm_error_new(
		PM_ERROR_NOT_FOUND,
		"the query: there are no intervals without --wall; add it here for a recording, or when you convert to a database");
}

static struct pm_error *query_file(const char *name, int fd, const char *query,
				   struct pm_result **out)
{
	bool reads_intervals = false;
	PM_AUTO_DATABASE database = NULL;
	PM_AUTO_STATEMENT statement = NULL;
	struct pm_error *err;
	int code;
	if ((err = pm_database_open(name, fd, &database)) ||
	    (err = pm_database_add_views(database, name)))
		return err;
	sqlite3_set_authorizer(database, watch_for_intervals, &reads_intervals);
	if ((err = prepare(database, name, query, &statement)) ||
	    (reads_intervals && (err = check_intervals(database))) ||
	    (err = pm_result_collect(statement, &code, out)))
		return err;
	return code == SQLITE_DONE ? NULL : query_error(database, name, PM_ERROR_NOT_FOUND);
}

static struct pm_error *query_tables(const struct pm_profile *profile, uint32_t tables,
				     const char *query, struct pm_result **out)
{
	PM_AUTO_CLOSE int fd = pm_open_scratch();
	if (fd < 0 || (errno = pm_sqlite_write(profile, tables, fd)))
		return pm_error_scratch();
	struct pm_error *err = pm_error_settle(NULL) ?: query_file(SCRATCH_NAME, fd, query, out);
	if (*out)
		(*out)->profile = profile;
	return err;
}

struct pm_error *pm_profile_query(const struct pm_profile *profile, const char *query,
				  struct pm_result **out)
{
	pm_starved = false;
	*out = NULL;
	uint32_t tables;
	return pm_error_settle(find_tables(query, &tables)
				       ?: query_tables(profile, tables, query, out));
}

static bool changes_profile(const struct pm_read_options *options)
{
	return pm_options_narrow(options) || options->event || options->hide || options->wall ||
	       options->labels || pm_options_name_places(options);
}

// -1 for any other input, even a database that has to be decompressed or comes through a pipe.
static int open_database(const char *path)
{
	char start[16];
	PM_AUTO_CLOSE int fd = strcmp(path, "-") == 0 ? -1 : pm_open_regular(path, NULL);
	bool is_database = fd >= 0 && pm_read_fully(fd, start, sizeof start, 0) == sizeof start &&
			   pm_is_database(pm_cursor(start, sizeof start, false));
	return is_database ? pm_take_fd(&fd) : -1;
}

bool pm_is_database_file(const char *path)
{
	PM_AUTO_CLOSE int fd = open_database(path);
	return fd >= 0;
}

static void choose_options(struct pm_read_options *options, uint32_t tables)
{
	const uint32_t summaries = 1U << PM_COST_TABLE | 1U << PM_EVENT_TABLE;
	options->layout = PM_BY_OBJECT;
	options->lossless = false;
	options->timeline = options->details = tables & ~summaries;
	options->skip_tracepoint_fields = !(tables & (1U << PM_FIELDS_TABLE | 1U << PM_NOTE_TABLE));
	if (!(tables >> PM_OBJECT_TABLE) && !(tables & 1U << PM_NOTE_TABLE) && !options->focus &&
	    !options->ignore && !options->hide)
		options->symbols = PM_SYMBOLS_NONE;
}

struct pm_error *pm_sql_query(const char *const *paths, size_t count,
			      const struct pm_read_options *options, const char *query,
			      struct pm_result **out)
{
	pm_starved = false;
	*out = NULL;
	struct pm_read_options chosen;
	struct pm_error *err = pm_options_copy(&chosen, sizeof chosen, options);
	if (err)
		return err;
	chosen.size = sizeof chosen;
	PM_AUTO_CLOSE int fd = count == 1 && !changes_profile(&chosen) ? open_database(*paths) : -1;
	if (fd >= 0)
		return pm_error_settle(query_file(*paths, fd, query, out));
	uint32_t tables;
	PM_CLEANUP(pm_profile_drop) struct pm_profile *profile = NULL;
	if ((err = find_tables(query, &tables)))
		return err;
	choose_options(&chosen, tables);
	if ((err = pm_profile_read(paths, count, &chosen, &profile)) ||
	    (err = pm_error_settle(query_tables(profile, tables, query, out))))
		return err;
	pm_result_adopt(*out, PM_TAKE(profile));
	return NULL;
}
