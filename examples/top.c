// Prints the functions in which a recording spent the most time.
//
//	cc top.c -lperfmill -o top && ./top perf.data
#include <perfmill.h>
#include <stdio.h>

enum {
	ROWS = 10
};

static struct pm_error *print_top(const struct pm_profile *profile)
{
	struct pm_top *top = NULL;
	struct pm_top_options options = { .size = sizeof options, .by = PM_TOP_FUNCTION };
	struct pm_error *error = pm_top_create(profile, &options, &top);
	if (error)
		return error;

	const struct pm_trust *trust = pm_profile_trust(profile, PM_TRUST_MAIN_EVENT);
	printf("%lld samples, %lld with a truncated stack\n", (long long)trust->samples,
	       (long long)trust->truncated);
	printf("%14s %14s  %s of %s\n", "self", "total", top->unit, top->event);
	for (size_t i = 0; i < top->row_count && i < ROWS; i++) {
		const struct pm_top_row *row = pm_top_row(top, i);
		printf("%14lld %14lld  %s\n", (long long)row->self, (long long)row->total,
		       row->name);
	}
	pm_top_destroy(top);
	return NULL;
}

int main(int argc, char **argv)
{
	const char *path = argc > 1 ? argv[1] : "perf.data";
	struct pm_profile *profile = NULL;
	struct pm_error *error = pm_profile_read(&path, 1, NULL, &profile);
	if (!error)
		error = print_top(profile);
	pm_profile_destroy(profile);
	if (!error)
		return 0;

	fprintf(stderr, "%s\n", pm_error_message(error));
	pm_error_destroy(error);
	return 1;
}
