// The outputs with a timeline, on profiles that have none.
#include "profile/profile.h"
#include "stored.h"
#include "unit.h"

#include <stdio.h>
#include <unistd.h>

static struct pm_profile *with_one_row(int64_t count, int64_t period)
{
	struct pm_profile *profile;
	assert_null(read_stored((struct pm_read_options){ 0 }, &profile));
	profile->rows.count = 1;
	profile->rows.at->count = (uint64_t)count;
	profile->rows.at->period = (uint64_t)period;
	return profile;
}

// Destroys the profile. The text lasts until the next call.
static const char *written(struct pm_profile *profile, const char *format)
{
	static char text[64 * PM_KIB];
	char path[32];
	int ends[2];
	assert_int_equal(pipe(ends), 0);
	snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
	struct pm_write_options options = { .size = sizeof options, .format = format };
	assert_null(pm_profile_write(profile, path, &options));
	ssize_t size = read(ends[0], text, sizeof text - 1);
	assert_true(size > 0);
	text[size] = 0;
	close(ends[0]);
	close(ends[1]);
	pm_profile_destroy(profile);
	return text;
}

static size_t occurrences(const char *text, const char *part)
{
	size_t count = 0;
	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}

TEST(script_shares_out_a_negative_period)
{
	const char *text = written(with_one_row(3, -7), "script");
	assert_int_equal(occurrences(text, "\npuzzles     0/0 "), 3);
	assert_int_equal(occurrences(text, " -2 cpu-clock"), 2);
	assert_int_equal(occurrences(text, " -3 cpu-clock"), 1);
	assert_int_equal(occurrences(text, "(inlined)") % 3, 0);
}

TEST(script_keeps_the_period_of_any_count)
{
	static const int64_t counts[] = { INT64_MIN, -1, 0, 50000002, INT64_MAX };
	for (size_t i = 0; i < PM_COUNT(counts); i++) {
		const char *text = written(with_one_row(counts[i], 123), "script");
		assert_int_equal(occurrences(text, "\npuzzles "), 1);
		assert_int_equal(occurrences(text, " 123 cpu-clock"), 1);
		assert_int_equal(occurrences(text, "too many to list"), counts[i] > 1);
	}
}

TEST(firefox_numbers_threads_and_weighs_bytes)
{
	struct pm_profile *profile = with_one_row(3, -4096);
	profile->events.at->unit = "bytes";
	profile->threads.at->comm = pm_empty;
	const char *text = written(profile, "firefox");
	assert_non_null(strstr(text, "{\"pid\":\"1\",\"tid\":1,\"name\":\"all\""));
	assert_non_null(strstr(text, "\"weightType\":\"bytes\",\"weight\":[-4096]"));
}

RUN_TESTS(cmocka_unit_test(script_shares_out_a_negative_period),
	  cmocka_unit_test(script_keeps_the_period_of_any_count),
	  cmocka_unit_test(firefox_numbers_threads_and_weighs_bytes))
