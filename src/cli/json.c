#include "cli/json.h"

#include <inttypes.h>
#include <math.h>

#define LEVELS_WITH_LINES 2

static void put_string(const char *text)
{
	putchar_unlocked('"');
	for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
		// Terminals also act on DEL and U+0080 to U+009F, which JSON would let through.
		bool wide_control = at[0] == 0xc2 && at[1] < 0xa0;
		at += wide_control;
		if (wide_control || *at < ' ' || *at == 0x7f) {
			printf("\\u%04x", *at);
			continue;
		}
		if (*at == '"' || *at == '\\')
			putchar_unlocked('\\');
		putchar_unlocked(*at);
	}
	putchar_unlocked('"');
}

static void start_member(struct json *json, const char *key)
{
	if (json->has_members)
		putchar_unlocked(',');
	if (json->depth && json->depth <= LEVELS_WITH_LINES)
		printf("\n%*s", 2 * (int)json->depth, "");
	else if (json->has_members)
		putchar_unlocked(' ');
	if (key) {
		put_string(key);
		fputs_unlocked(": ", stdout);
	}
	json->has_members = true;
}

void json_open(struct json *json, const char *key, char bracket)
{
	start_member(json, key);
	putchar_unlocked(bracket);
	json->depth++;
	json->has_members = false;
}

void json_close(struct json *json, char bracket)
{
	if (json->depth-- <= LEVELS_WITH_LINES && json->has_members)
		printf("\n%*s", 2 * (int)json->depth, "");
	putchar_unlocked(bracket);
	if (!json->depth)
		putchar_unlocked('\n');
	json->has_members = true;
}

void json_text(struct json *json, const char *key, const char *text)
{
	start_member(json, key);
	if (text)
		put_string(text);
	else
		fputs_unlocked("null", stdout);
}

void json_number(struct json *json, const char *key, int64_t number)
{
	start_member(json, key);
	printf("%" PRId64, number);
}

void json_real(struct json *json, const char *key, double number)
{
	start_member(json, key);
	if (isfinite(number))
		printf("%.15g", number);
	else
		fputs_unlocked("null", stdout);
}

void json_flag(struct json *json, const char *key, bool flag)
{
	start_member(json, key);
	fputs(flag ? "true" : "false", stdout);
}
