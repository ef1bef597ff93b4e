// What the command cannot reach: the choice of threads, and source text that is to be shared.
#include "analysis/source.h"
#include "stored.h"
#include "unit.h"

#include <unistd.h>

static enum pm_error_code failure_of(const struct pm_profile *profile,
				     struct pm_annotation_options options)
{
	struct pm_annotation *annotation;
	options.size = sizeof options;
	struct pm_error *error = pm_annotation_create(profile, "is_prime", &options, &annotation);
	enum pm_error_code code = error ? pm_error_code(error) : 0;
	assert_true(error ? !annotation : annotation->functions->self > 0);
	pm_error_destroy(error);
	pm_annotation_destroy(annotation);
	return code;
}

TEST(only_the_chosen_thread_counts)
{
	struct pm_profile *profile;
	struct pm_sample sample;
	assert_null(read_stored((struct pm_read_options){ .keep_threads = true }, &profile));
	assert_true(pm_profile_sample(profile, 0, &sample));
	struct pm_annotation_options own = { .comm = sample.comm, .tid = sample.tid };
	struct pm_annotation_options other_name = { .comm = "other" };
	struct pm_annotation_options other_thread = { .tid = sample.tid + 1 };
	assert_int_equal(failure_of(profile, own), 0);
	assert_int_equal(failure_of(profile, other_name), PM_ERROR_NOT_FOUND);
	assert_int_equal(failure_of(profile, other_thread), PM_ERROR_NOT_FOUND);
	pm_profile_destroy(profile);
}

// folder may be NULL.
static bool is_shared(const char *file, bool named_by_input, const char *folder)
{
	const struct pm_image image = { .object.file = "", .key.path = "app" };
	const struct pm_location location = { .image = &image, .names = named_by_input };
	PM_CLEANUP(pm_profile_drop) struct pm_profile *profile = pm_profile_create();
	PM_CLEANUP(pm_source_files_deinit)
	struct pm_source_files files = { .profile = profile,
					 .folders = (const char *[]){ folder, NULL },
					 .to_share = true };
	struct pm_source_file found = pm_source_file_find(&files, &location, file);
	assert_int_equal(found.status, found.text ? PM_SOURCE_OK : PM_SOURCE_PRIVATE);
	return found.text;
}

TEST(an_input_cannot_have_any_file_shared)
{
	const char *code = STORED "/../puzzles.c", *script = STORED "/../../bench/project.py";
	const char *project = STORED "/../..";
	assert_int_equal(chdir(STORED), 0);
	assert_true(is_shared(code, false, NULL));
	assert_false(is_shared(code, true, NULL));
	assert_false(is_shared(script, false, NULL));
	assert_false(is_shared("../puzzles.c", true, STORED));
	assert_true(is_shared(script, true, project));

	assert_int_equal(chdir(project), 0);
	assert_int_equal(setenv("HOME", "/", true), 0);
	assert_true(is_shared(script, true, NULL));
	assert_int_equal(setenv("HOME", project, true), 0);
	assert_false(is_shared(script, true, NULL));
}

RUN_TESTS(cmocka_unit_test(only_the_chosen_thread_counts),
	  cmocka_unit_test(an_input_cannot_have_any_file_shared))
