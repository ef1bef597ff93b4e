// Runs a query on a recording, and prints the rows with tabs between the columns.
//
//	cc sql.c -lperfmill -o sql && ./sql perf.data 'SELECT function, self FROM functions'
#include <perfmill.h>
#include <stdio.h>

static struct pm_error *print_rows(struct pm_result *result)
{
	const struct pm_value *row;
	struct pm_error *error;
	while (!(error = pm_result_next(result, &row)) && row)
		for (size_t i = 0; i < result->column_count; i++)
			printf("%s%c", row[i].text, i + 1 < result->column_count ? '\t' : '\n');
	return error;
}

int main(int argc, char **argv)
{
	if (argc != 3) {
		fprintf(stderr, "Usage: %s INPUT QUERY\n", argv[0]);
		return 2;
	}
	const char *path = argv[1];
	struct pm_result *result = NULL;
	struct pm_error *error = pm_sql_query(&path, 1, NULL, argv[2], &result);
	if (!error)
		error = print_rows(result);
	pm_result_destroy(result);
	if (error) {
		fprintf(stderr, "%s\n", pm_error_message(error));
		pm_error_destroy(error);
		return 1;
	}
	return 0;
}
