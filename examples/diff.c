// Prints the functions whose cost changed most. The first half of the inputs are runs from before a
// change, and the rest from after it.
//
//	cc diff.c -lperfmill -o diff && ./diff old1.data old2.data new1.data new2.data
#include <perfmill.h>
#include <stdio.h>

static struct pm_error *add_run(struct pm_diff *diff, enum pm_side side, const char *path)
{
	struct pm_profile *profile = NULL;
	struct pm_error *error = pm_profile_read(&path, 1, NULL, &profile);
	if (!error)
		error = pm_diff_add(diff, side, profile, path);
	pm_profile_destroy(profile);
	return error;
}

int main(int argc, char **argv)
{
	struct pm_diff *diff = NULL;
	const struct pm_diff_result *result = NULL;
	struct pm_error *error = pm_diff_create(NULL, &diff);
	for (int i = 1; !error && i < argc; i++)
		error = add_run(diff, i <= argc / 2 ? PM_SIDE_BASE : PM_SIDE_NEW, argv[i]);
	if (!error)
		error = pm_diff_finish(diff, &result);
	for (size_t i = 0; !error && i < result->row_count && i < 10; i++) {
		const struct pm_diff_row *row = pm_diff_row(diff, i);
		printf("%+14.0f %s  %s%s\n", row->change, result->unit, row->name,
		       row->significant ? " (significant)" : "");
	}
	pm_diff_destroy(diff);
	if (!error)
		return 0;

	fprintf(stderr, "%s\n", pm_error_message(error));
	pm_error_destroy(error);
	return 1;
}
