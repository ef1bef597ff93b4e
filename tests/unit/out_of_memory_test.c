// Fails the library's allocations one at a time. The linker sends them through these wrappers.
#include "stored.h"
#include "unit.h"

#include <errno.h>
#include <stdatomic.h>

static atomic_long until_failure = -1;

static bool fails(void)
{
	bool now = until_failure-- == 0;
	errno = now ? ENOMEM : errno;
	return now;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
#define WRAP(type, name, failure, parameters, ...)                       \
	type __real_##name parameters;                                   \
	type __wrap_##name parameters;                                   \
	__attribute__((used)) type __wrap_##name parameters              \
	{                                                                \
		return fails() ? (failure) : __real_##name(__VA_ARGS__); \
	}

WRAP(void *, malloc, NULL, (size_t size), size)
WRAP(void *, aligned_alloc, NULL, (size_t alignment, size_t size), alignment, size)
WRAP(int, vasprintf, -1, (char **text, const char *format, va_list list), text, format, list)
// NOLINTEND(bugprone-reserved-identifier)

static struct pm_error *compare(const struct pm_profile *profile)
{
	struct pm_diff *diff;
	const struct pm_diff_result *result;
	const struct pm_diff_options options = { .size = sizeof options, .keep_stacks = true };
	const struct pm_write_options as = { .size = sizeof as, .format = "svg" };
	struct pm_error *error = pm_diff_create(&options, &diff);
	for (int run = 0; !error && run < 2 * PM_DIFF_MIN_RUNS; run++)
		error = pm_diff_add(diff, run % 2, profile, "run");
	error = error ?: pm_diff_finish(diff, &result);
	error = error ?: pm_profile_write(pm_diff_profile(diff), "/dev/null", &as);
	pm_diff_destroy(diff);
	return error;
}

static struct pm_error *slice(void)
{
	const struct pm_slice_options options = { .size = sizeof options,
						  .time = "1%,99%",
						  .comms = "puzzles" };
	struct pm_slicer *slicer;
	struct pm_error *error =
		pm_slicer_create(&options, &slicer)
			?: pm_slicer_write(slicer, STORED "/puzzles.data", "/dev/null");
	pm_slicer_destroy(slicer);
	return error;
}

static struct pm_error *make_compiler_profiles(unsigned threads)
{
	const struct pm_read_options read = { .size = sizeof read, .threads = threads };
	const struct pm_fdo_options options = { .size = sizeof options,
						.binary = STORED "/puzzles" };
	struct pm_fdo *fdo;
	struct pm_error *error =
		pm_fdo_read((const char *[]){ STORED "/puzzles.data" }, 1, &read, &options, &fdo);
	for (size_t i = 0; !error && pm_fdo_format(i); i++) {
		struct pm_fdo_write_options as = { .size = sizeof as,
						   .format = pm_fdo_format(i)->name };
		error = pm_fdo_write(fdo, "/dev/null", &as, NULL);
	}
	pm_fdo_destroy(fdo);
	return error;
}

static struct pm_error *use_everything(unsigned threads)
{
	struct pm_profile *profile;
	struct pm_top *top = NULL;
	struct pm_read_options options = { .threads = threads,
					   .details = threads == 1,
					   .stitch = true,
					   .hide = "^main$",
					   .time = "1%,99%" };
	struct pm_error *error = read_stored(options, &profile);
	error = error ?: pm_top_create(profile, NULL, &top);
	struct pm_annotation *annotation = NULL;
	const struct pm_annotation_options sources = {
		.size = sizeof sources, .source_dirs = (const char *[]){ STORED "/..", NULL }
	};
	error = error ?: pm_annotation_create(profile, "count_primes", &sources, &annotation);
	pm_annotation_destroy(annotation);
	for (size_t i = 0; !error && pm_format(i); i++) {
		struct pm_write_options as = { .size = sizeof as, .format = pm_format(i)->name };
		error = pm_profile_write(profile, "/dev/null", &as);
	}
	error = error ?: compare(profile);
	pm_top_destroy(top);
	pm_profile_destroy(profile);
	return error ?: slice() ?: make_compiler_profiles(threads);
}

TEST(each_failure_is_reported)
{
	for (unsigned threads = 1; threads <= 2; threads++) {
		long failing = 0;
		for (;; failing++) {
			until_failure = failing;
			struct pm_error *error = use_everything(threads);
			if (until_failure >= 0) {
				assert_null(error);
				break;
			}
			assert_non_null(error);
			assert_int_equal(pm_error_code(error), PM_ERROR_MEMORY);
			pm_error_destroy(error);
		}
		assert_true(failing > 100);
	}
}

RUN_TESTS(cmocka_unit_test(each_failure_is_reported))
