#include "base/file.h"
#include "sql/database.h"
#include "sql/pages.h"
#include "stored.h"
#include "unit.h"

#define LOCK_OFFSET (1024 * PM_MIB)
#define ROWS 40
#define LONGEST 20000

TEST(a_profile_answers_queries_with_or_without_its_details)
{
	for (int details = 0; details <= 1; details++) {
		struct pm_profile *profile;
		struct pm_result *result;
		const struct pm_value *row;
		assert_null(read_stored(
			(struct pm_read_options){ .timeline = details, .details = details },
			&profile));
		assert_null(pm_profile_query(
			profile, "SELECT sum(samples) AS n, min(time), 'a' FROM samples", &result));
		assert_string_equal(result->columns[0], "n");
		assert_int_equal(result->row_count, 1);
		for (int pass = 0; pass < 2; pass++) {
			assert_null(pm_result_next(result, &row));
			assert_int_equal(row[0].integer, pm_profile_event(profile, 0)->samples);
			assert_int_equal(row[1].type, details ? PM_VALUE_INTEGER : PM_VALUE_NULL);
			assert_string_equal(row[2].text, "a");
			assert_null(pm_result_next(result, &row));
			assert_null(row);
			pm_result_rewind(result);
		}
		pm_result_destroy(result);
		pm_profile_destroy(profile);
	}
}

static void write_long_rows(int fd, uint32_t pages_before_lock, const char *text)
{
	uint32_t roots[PM_TABLE_COUNT];
	sqlite3_int64 size;
	PM_AUTO_DATABASE empty = pm_database_create(roots);
	struct pm_pages pages = { .fd = fd, .start = sqlite3_serialize(empty, "main", &size, 0) };
	pages.start_size = (size_t)size;
	pages.first_pending =
		(uint32_t)((LOCK_OFFSET - pages.start_size) / PM_PAGE_SIZE) - pages_before_lock;
	PM_AUTO_FREE struct pm_btree *tree = PM_NEW(struct pm_btree, 1);
	*tree = (struct pm_btree){ .pages = &pages,
				   .root = roots[PM_LABEL_TABLE],
				   .is_keyed = true };
	for (size_t i = 0; i < ROWS; i++)
		PM_ADD_ROW(tree, pm_integer(i), pm_integer(0),
			   pm_string(text + i * (LONGEST / ROWS)), pm_string(NULL), pm_integer(-i),
			   pm_string(NULL));
	pm_btree_finish(tree);
	assert_int_equal(pm_pages_finish(&pages), 0);
	sqlite3_free(pages.start);
}

// The file is sparse up to there.
TEST(rows_pass_over_the_page_that_holds_the_locks)
{
	static char text[LONGEST + 1];
	for (size_t i = 0; i < LONGEST; i++)
		text[i] = (char)('a' + i % 23);
	for (uint32_t pages_before_lock = 0; pages_before_lock < 8; pages_before_lock++) {
		PM_AUTO_CLOSE int fd = pm_open_scratch();
		write_long_rows(fd, pages_before_lock, text);
		PM_AUTO_DATABASE database = NULL;
		PM_AUTO_STATEMENT statement = NULL;
		assert_null(pm_database_open("test", fd, &database));
		sqlite3_prepare_v2(database, "SELECT name, number FROM pm_label", -1, &statement,
				   NULL);
		for (size_t i = 0; i < ROWS; i++) {
			assert_int_equal(sqlite3_step(statement), SQLITE_ROW);
			assert_string_equal(sqlite3_column_text(statement, 0),
					    text + i * (LONGEST / ROWS));
			assert_int_equal(sqlite3_column_int64(statement, 1), -i);
		}
		assert_int_equal(sqlite3_step(statement), SQLITE_DONE);
		PM_AUTO_STATEMENT check = NULL;
		sqlite3_prepare_v2(database, "PRAGMA integrity_check(pm_label)", -1, &check, NULL);
		assert_int_equal(sqlite3_step(check), SQLITE_ROW);
		assert_string_equal(sqlite3_column_text(check, 0), "ok");
		uint64_t first = 1;
		assert_int_equal(pm_read_fully(fd, &first, sizeof first, LOCK_OFFSET),
				 sizeof first);
		assert_int_equal(first, 0);
	}
}

RUN_TESTS(cmocka_unit_test(a_profile_answers_queries_with_or_without_its_details),
	  cmocka_unit_test(rows_pass_over_the_page_that_holds_the_locks))
