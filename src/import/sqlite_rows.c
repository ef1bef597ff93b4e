// Walks over a database's tables, which may have been edited or damaged.
#include "import/sqlite.h"

// The least that a row takes in a file.
#define MIN_ROW_SIZE 4

struct pm_sqlite_row pm_sqlite_start(struct pm_sqlite_reader *reader, const char *query)
{
	struct pm_sqlite_row row = { .reader = reader };
	if (!reader->error && sqlite3_prepare_v2(reader->database, query, -1, &row.statement, NULL))
		reader->error = pm_database_error(reader->database, reader->input->name);
	return row;
}

bool pm_sqlite_step(struct pm_sqlite_row *row)
{
	struct pm_sqlite_reader *reader = row->reader;
	if (reader->error || pm_starved)
		return false;
	int result = sqlite3_step(row->statement);
	if (result != SQLITE_ROW && result != SQLITE_DONE)
		reader->error = pm_database_error(reader->database, reader->input->name);
	// Pages that are linked many times over could yield rows without end.
	return result == SQLITE_ROW &&
	       pm_sqlite_expect(row, ++row->position < reader->input->size / MIN_ROW_SIZE);
}

bool pm_sqlite_expect(const struct pm_sqlite_row *row, bool holds)
{
	struct pm_sqlite_reader *reader = row->reader;
	if (PM_LIKELY(holds) || reader->error)
		return holds;
	const char *table = strstr(sqlite3_sql(row->statement), " FROM ") + strlen(" FROM ");
	reader->error = pm_error_new(
		PM_ERROR_CORRUPT,
		"%s: a row of its table %.*s does not fit the others; convert the recording again",
		reader->input->name, (int)strcspn(table, " "), table);
	return false;
}

const char *pm_column_text(const struct pm_sqlite_row *row, int column)
{
	return pm_intern(&row->reader->reading->profile->strings,
			 (const char *)sqlite3_column_text(row->statement, column));
}

unsigned pm_column_word(const struct pm_sqlite_row *row, int column, const char *const *words)
{
	const char *text = pm_column_text(row, column);
	for (unsigned i = 0; words[i]; i++)
		if (strcmp(words[i], text) == 0)
			return i;
	pm_sqlite_expect(row, false);
	return 0;
}
