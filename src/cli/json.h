// Writes JSON to standard output. A key is NULL for an array's element or the whole.
#ifndef PM_CLI_JSON_H
#define PM_CLI_JSON_H

#include "cli/cli.h"

// All zeros is the start. The two outer levels get a line for each member.
struct json {
	unsigned depth;
	bool has_members;
};

// bracket is one of { [ ] }.
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);
// NULL is null.
void json_text(struct json *json, const char *key, const char *text);
void json_number(struct json *json, const char *key, int64_t number);
// What is not finite is null.
void json_real(struct json *json, const char *key, double number);
void json_flag(struct json *json, const char *key, bool flag);

#endif
