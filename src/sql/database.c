#include "sql/database.h"

#include "base/input.h"
#include "sql/pages.h"

#include <pthread.h>
#include <stdio.h>

#define MAGIC "SQLite format 3"
#define VFS_NAME "perfmill"
#define OPEN_FLAGS (SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_PRIVATECACHE)
#define CACHE_KIB "32768"

// A file system in which a database's name is a descriptor. Temporary files are the usual one's.
static sqlite3_vfs vfs, *usual_vfs;

struct borrowed_file {
	sqlite3_file base;
	int fd;
};

static int close_file(sqlite3_file *file)
{
	(void)file;
	return SQLITE_OK;
}

static int read_file(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset)
{
	ssize_t got = pm_read_fully(((struct borrowed_file *)file)->fd, bytes, (size_t)size,
				    (uint64_t)offset);
	if (got < 0)
		return SQLITE_IOERR_READ;
	memset((uint8_t *)bytes + got, 0, (size_t)(size - got));
	return got < size ? SQLITE_IOERR_SHORT_READ : SQLITE_OK;
}

static int size_of_file(sqlite3_file *file, sqlite3_int64 *size)
{
	struct stat status;
	if (fstat(((struct borrowed_file *)file)->fd, &status) != 0)
		return SQLITE_IOERR_FSTAT;
	*size = status.st_size;
	return SQLITE_OK;
}

static int lock_file(sqlite3_file *file, int level)
{
	(void)file, (void)level;
	return SQLITE_OK;
}

static int control_file(sqlite3_file *file, int operation, void *argument)
{
	(void)file, (void)operation, (void)argument;
	return SQLITE_NOTFOUND;
}

static int traits_of_file(sqlite3_file *file)
{
	(void)file;
	return SQLITE_IOCAP_IMMUTABLE; // so that SQLite looks for no journal, and never writes
}

static int open_file(sqlite3_vfs *own, const char *name, sqlite3_file *file, int flags,
		     int *granted)
{
	static const sqlite3_io_methods methods = {
		.iVersion = 1,
		.xClose = close_file,
		.xRead = read_file,
		.xFileSize = size_of_file,
		.xLock = lock_file,
		.xUnlock = lock_file,
		.xFileControl = control_file,
		.xDeviceCharacteristics = traits_of_file,
	};
	(void)own;
	if (!name)
		return usual_vfs->xOpen(usual_vfs, NULL, file, flags, granted);
	file->pMethods = NULL;
	if (!(flags & SQLITE_OPEN_MAIN_DB))
		return SQLITE_CANTOPEN;
	*(struct borrowed_file *)file =
		(struct borrowed_file){ { &methods }, (int)strtol(name, NULL, 10) };
	if (granted)
		*granted = SQLITE_OPEN_READONLY;
	return SQLITE_OK;
}

static int keep_name(sqlite3_vfs *own, const char *name, int size, char *full)
{
	(void)own;
	snprintf(full, (size_t)size, "%s", name);
	return SQLITE_OK;
}

static void register_vfs(void)
{
	if (!(usual_vfs = sqlite3_vfs_find(NULL)))
		return;
	vfs = *usual_vfs;
	vfs.zName = VFS_NAME;
	vfs.xOpen = open_file;
	vfs.xFullPathname = keep_name;
	sqlite3_vfs_register(&vfs, false);
}

bool pm_is_database(struct pm_cursor start)
{
	return pm_text_is(pm_take_text(&start, sizeof MAGIC), MAGIC);
}

// Frees sql, which may be NULL.
static bool run(sqlite3 *database, char *sql)
{
	PM_AUTO_FREE char *owned = sql;
	return owned && sqlite3_exec(database, owned, NULL, NULL, NULL) == SQLITE_OK;
}

static bool create_views(sqlite3 *database, const char *kind)
{
	const struct pm_definition *view = pm_views;
	while (view->name &&
	       run(database, pm_sprintf("CREATE %s %s AS\n%s", kind, view->name, view->sql)))
		view++;
	return !view->name;
}

// The first column of the first row, or 0. parameter may be NULL. Returns false on failure.
static bool ask(sqlite3 *database, const char *sql, const char *parameter, int64_t *answer)
{
	PM_AUTO_STATEMENT statement = NULL;
	if (sqlite3_prepare_v2(database, sql, -1, &statement, NULL) ||
	    (parameter && sqlite3_bind_text(statement, 1, parameter, -1, SQLITE_STATIC)))
		return false;
	int result = sqlite3_step(statement);
	*answer = result == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
	return result == SQLITE_ROW || result == SQLITE_DONE;
}

// 0 unless the table is just as it should be.
static bool find_root(sqlite3 *database, enum pm_table_id table, int64_t *root)
{
	return ask(database, "SELECT rootpage FROM sqlite_schema WHERE sql = ?",
		   pm_tables[table].sql, root);
}

static void restrict_connection(sqlite3 *database)
{
	sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, true, NULL);
	sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, false, NULL);
	sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_TRIGGER, false, NULL);
	sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, false, NULL);
	sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, false, NULL);
	sqlite3_drop_modules(database, (const char *[]){ "json_each", "json_tree", NULL });
	sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, 0);
}

sqlite3 *pm_database_create(uint32_t roots[PM_TABLE_COUNT])
{
	PM_AUTO_DATABASE database = NULL;
	bool made =
		!sqlite3_open_v2(":memory:", &database, SQLITE_OPEN_READWRITE | OPEN_FLAGS, NULL) &&
		run(database,
		    pm_sprintf("PRAGMA page_size = %d; PRAGMA auto_vacuum = NONE; "
			       "PRAGMA application_id = %d; PRAGMA user_version = %d; BEGIN",
			       PM_PAGE_SIZE, PM_APPLICATION_ID, PM_SCHEMA_VERSION));
	for (enum pm_table_id table = 0; made && table < PM_TABLE_COUNT; table++) {
		int64_t root = 0;
		made = run(database, pm_sprintf("%s", pm_tables[table].sql)) &&
		       find_root(database, table, &root);
		roots[table] = (uint32_t)root;
	}
	if (!made || !create_views(database, "VIEW") || !run(database, pm_sprintf("COMMIT")))
		return pm_allocated(NULL);
	return PM_TAKE(database);
}

struct pm_error *pm_database_error(sqlite3 *database, const char *name)
{
	if (pm_starved || sqlite3_errcode(database) == SQLITE_NOMEM)
		return pm_error_memory();
	return pm_error_damaged(name, sqlite3_errmsg(database));
}

// A copy that was made with .dump has the tables, but neither the id nor the version.
static struct pm_error *check_schema(sqlite3 *database, const char *name)
{
	int64_t application, version, root = 1, has_recording;
	if (!ask(database, "PRAGMA application_id", NULL, &application) ||
	    !ask(database, "PRAGMA user_version", NULL, &version) ||
	    !ask(database, "SELECT 1 FROM sqlite_schema WHERE name = ?",
		 pm_tables[PM_RECORDING_TABLE].name, &has_recording))
		return pm_database_error(database, name);
	if (application == PM_APPLICATION_ID && version > PM_SCHEMA_VERSION)
		return pm_error_new(
			PM_ERROR_UNSUPPORTED,
			"%s: has schema version %d, and perfmill %s reads up to %d; upgrade it",
			name, (int)version, pm_version(), PM_SCHEMA_VERSION);
	if (application != PM_APPLICATION_ID && !has_recording)
		return pm_error_new(
			PM_ERROR_UNSUPPORTED,
			"%s: is a SQLite database, but not one that perfmill wrote; give the recording, or query it with sqlite3",
			name);
	for (enum pm_table_id table = 0; table < PM_TABLE_COUNT; table++) {
		if (!find_root(database, table, &root))
			return pm_database_error(database, name);
		if (!root)
			return pm_error_new(
				PM_ERROR_CORRUPT,
				"%s: its table %s is missing or altered; convert the recording again",
				name, pm_tables[table].name);
	}
	return NULL;
}

struct pm_error *pm_database_open(const char *name, int fd, sqlite3 **out)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, register_vfs);
	char number[16];
	snprintf(number, sizeof number, "%d", fd);
	if (sqlite3_open_v2(number, out, SQLITE_OPEN_READONLY | OPEN_FLAGS, VFS_NAME))
		return pm_database_error(*out, name);
	restrict_connection(*out);
	sqlite3_db_config(*out, SQLITE_DBCONFIG_ENABLE_VIEW, false, NULL); // but for temporary ones
	if (!run(*out, pm_sprintf("PRAGMA cell_size_check = ON; PRAGMA cache_size = -" CACHE_KIB)))
		return pm_database_error(*out, name);
	return check_schema(*out, name);
}

struct pm_error *pm_database_add_views(sqlite3 *database, const char *name)
{
	return create_views(database, "TEMP VIEW") ? NULL : pm_database_error(database, name);
}
