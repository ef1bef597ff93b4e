#include "sql/regexp.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

static void fail(sqlite3_context *context, int code)
{
	PCRE2_UCHAR cause[128];
	char message[sizeof cause + 16];
	pcre2_get_error_message(code, cause, sizeof cause);
	sqlite3_result_error(context,
			     sqlite3_snprintf(sizeof message, message, "REGEXP: %s", cause), -1);
}

static void free_pattern(void *pattern)
{
	pcre2_code_free(pattern);
}

// The arguments are the pattern and the text. SQLite keeps a constant pattern for the next row.
static void regexp(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	(void)count;
	PCRE2_SPTR source = sqlite3_value_text(arguments[0]),
		   text = sqlite3_value_text(arguments[1]);
	if (!source || !text)
		return;
	int code;
	PCRE2_SIZE offset;
	pcre2_code *kept = sqlite3_get_auxdata(context, 0);
	pcre2_code *pattern = kept
				      ?: pcre2_compile(source, PCRE2_ZERO_TERMINATED, PCRE2_UTF,
						       &code, &offset, NULL);
	if (!pattern) {
		fail(context, code);
		return;
	}
	code = pcre2_match(pattern, text, PCRE2_ZERO_TERMINATED, 0, 0, sqlite3_user_data(context),
			   NULL);
	if (code >= 0 || code == PCRE2_ERROR_NOMATCH)
		sqlite3_result_int(context, code >= 0);
	else
		fail(context, code);
	if (!kept)
		sqlite3_set_auxdata(context, 0, pattern, free_pattern);
}

static void free_match(void *match)
{
	pcre2_match_data_free(match);
}

int pm_add_regexp(sqlite3 *database)
{
	pcre2_match_data *match = pcre2_match_data_create(1, NULL);
	if (!match)
		return SQLITE_NOMEM;
	return sqlite3_create_function_v2(database, "regexp", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
					  match, regexp, NULL, NULL, free_match);
}
