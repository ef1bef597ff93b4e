// A fixed amount of work in SQLite. ROUNDS sets the cost of one function, checksum().
#include <sqlite3.h>
#include <stdint.h>
#include <stdio.h>

#ifndef ROUNDS
#define ROUNDS 200
#endif

static void checksum(sqlite3_context *context, int count, sqlite3_value **values)
{
	uint64_t sum = (uint64_t)sqlite3_value_int64(values[count - 1]);
	for (int i = 0; i < ROUNDS; i++)
		sum = (sum ^ sum >> 29) * 0x9e3779b97f4a7c15 + 1;
	sqlite3_result_int64(context, (int64_t)(sum >> 40));
}

static const char work[] =
	"CREATE TABLE item(id INTEGER PRIMARY KEY, name, price, shop);"
	"CREATE INDEX by_name ON item(name);"
	"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 60000)"
	"  INSERT INTO item SELECT i, printf('item %x', checksum(i)), i * 0.37, i % 97 FROM n;"
	"SELECT shop, sum(price), group_concat(upper(name)) FROM item GROUP BY shop;"
	"SELECT count(*) FROM item a JOIN item b ON a.name = b.name WHERE a.name LIKE '%a%';"
	"SELECT json_object('id', id, 'price', price) FROM item ORDER BY price DESC;"
	"UPDATE item SET name = replace(name, 'item', 'thing') WHERE id % 3 = 0;";

int main(void)
{
	sqlite3 *database;
	if (sqlite3_open(":memory:", &database) ||
	    sqlite3_create_function(database, "checksum", 1, SQLITE_UTF8, NULL, checksum, NULL,
				    NULL) ||
	    sqlite3_exec(database, work, NULL, NULL, NULL)) {
		fprintf(stderr, "%s\n", sqlite3_errmsg(database));
		return 1;
	}
	return sqlite3_close(database);
}
