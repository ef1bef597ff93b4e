#include "sql/result.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/protobuf.h"

#include <errno.h>

// Rows go to the file in blocks of about this size, and a smaller result never does.
#define BLOCK_SIZE (256 * PM_KIB)

// In a block, a value is its type, a number's bytes, and its text with a NUL.
struct result {
	struct pm_result shown; // first, as callers hold a pointer to it
	struct pm_profile *profile;
	struct pm_strings names;
	const char **columns;
	struct pm_value *values;
	int fd; // or -1
	PM_VECTOR(size_t) block_sizes;
	struct pm_buffer block;
	size_t next_block;
	uint64_t next_offset;
	struct pm_cursor rest; // of the block
};

static void append_text(struct pm_buffer *block, const char *text, size_t length)
{
	if (pm_is_ascii(text, length) && !memchr(text, 0, length))
		pm_append(block, text, length);
	else
		pm_append_valid_text(block, text, length);
}

static void append_value(struct pm_buffer *block, sqlite3_stmt *statement, int column)
{
	static const uint8_t types[] = { [SQLITE_INTEGER] = PM_VALUE_INTEGER,
					 [SQLITE_FLOAT] = PM_VALUE_REAL,
					 [SQLITE_TEXT] = PM_VALUE_TEXT,
					 [SQLITE_BLOB] = PM_VALUE_TEXT,
					 [SQLITE_NULL] = PM_VALUE_NULL };
	int type = sqlite3_column_type(statement, column);
	pm_push(block, types[type]);
	if (type == SQLITE_INTEGER)
		pm_put_varint(block, (uint64_t)sqlite3_column_int64(statement, column));
	if (type == SQLITE_FLOAT)
		pm_append(block, &(double){ sqlite3_column_double(statement, column) },
			  sizeof(double));
	const uint8_t *bytes = type == SQLITE_BLOB ? sqlite3_column_blob(statement, column)
						   : sqlite3_column_text(statement, column);
	size_t size = bytes ? (size_t)sqlite3_column_bytes(statement, column) : 0;
	for (size_t i = 0; type == SQLITE_BLOB && i < 2 * size; i++)
		pm_push(block, (uint8_t) "0123456789abcdef"[bytes[i / 2] >> (i % 2 ? 0 : 4) & 15]);
	if (type != SQLITE_BLOB && size)
		append_text(block, (const char *)bytes, size);
	pm_push(block, 0);
}

static struct pm_error *store_block(struct result *result)
{
	if ((result->fd < 0 && (result->fd = pm_open_scratch()) < 0) ||
	    !pm_write_fully(result->fd, result->block.at, result->block.count))
		return pm_error_scratch();
	pm_push(&result->block_sizes, result->block.count);
	result->block.count = 0;
	return NULL;
}

static struct pm_error *collect(struct result *result, sqlite3_stmt *statement, int *code)
{
	int count = sqlite3_column_count(statement);
	result->shown.column_count = (size_t)count;
	result->shown.columns = result->columns = PM_NEW(const char *, (size_t)count);
	result->values = PM_NEW(struct pm_value, (size_t)count);
	for (int i = 0; result->columns && i < count; i++)
		result->columns[i] = pm_intern(&result->names, sqlite3_column_name(statement, i));
	struct pm_error *err = NULL;
	while (!err && !pm_starved && (*code = sqlite3_step(statement)) == SQLITE_ROW) {
		for (int i = 0; i < count; i++)
			append_value(&result->block, statement, i);
		result->shown.row_count++;
		err = result->block.count >= BLOCK_SIZE ? store_block(result) : NULL;
	}
	return pm_error_settle(err || result->fd < 0 || !result->block.count ? err
									     : store_block(result));
}

struct pm_error *pm_result_collect(sqlite3_stmt *statement, int *code, struct pm_result **out)
{
	struct result *result = PM_NEW(struct result, 1);
	*code = SQLITE_DONE;
	*out = NULL;
	if (!result)
		return pm_error_memory();
	result->fd = -1;
	struct pm_error *err = collect(result, statement, code);
	pm_result_rewind(&result->shown);
	if (err || *code != SQLITE_DONE)
		pm_result_destroy(&result->shown);
	else
		*out = &result->shown;
	return err;
}

void pm_result_adopt(struct pm_result *result, struct pm_profile *profile)
{
	((struct result *)result)->profile = profile;
}

struct pm_error *pm_result_next(struct pm_result *result, const struct pm_value **row)
{
	struct result *own = (struct result *)result;
	struct pm_cursor *c = &own->rest;
	*row = NULL;
	if (!pm_left(c) && own->next_block < own->block_sizes.count) {
		// The buffer has held each block before.
		size_t size = own->block_sizes.at[own->next_block++];
		errno = EIO;
		if (pm_read_fully(own->fd, own->block.at, size, own->next_offset) != (ssize_t)size)
			return pm_error_scratch();
		own->next_offset += size;
		*c = pm_cursor(own->block.at, size, false);
	}
	if (!pm_left(c))
		return NULL;
	for (struct pm_value *value = own->values; value < own->values + result->column_count;
	     value++) {
		*value = (struct pm_value){ .type = pm_take_u8(c) };
		if (value->type == PM_VALUE_INTEGER)
			value->integer = (int64_t)pm_take_varint(c, false);
		if (value->type == PM_VALUE_REAL)
			memcpy(&value->real, &(uint64_t){ pm_take_u64(c) }, sizeof value->real);
		value->text = pm_take_terminated(c).at;
	}
	*row = own->values;
	return NULL;
}

void pm_result_rewind(struct pm_result *result)
{
	struct result *own = (struct result *)result;
	own->next_block = own->next_offset = 0;
	own->rest = pm_cursor(own->block.at, own->block.count, false);
}

void pm_result_destroy(struct pm_result *result)
{
	struct result *own = (struct result *)result;
	if (!own)
		return;
	pm_profile_destroy(own->profile);
	pm_strings_deinit(&own->names);
	free(own->columns);
	free(own->values);
	pm_close_slot(&own->fd);
	free(own->block_sizes.at);
	free(own->block.at);
	free(own);
}
