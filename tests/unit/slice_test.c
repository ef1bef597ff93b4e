// The slicer's push interface.
#include "base/file.h"
#include "perfmill.h"
#include "unit.h"

#include <stdio.h>
#include <sys/resource.h>

#define RECORDING STORED "/puzzles.data"

static struct pm_slicer *slicer_for(const char *time)
{
	struct pm_slicer *slicer;
	assert_null(pm_slicer_create(
		&(struct pm_slice_options){ .size = sizeof(struct pm_slice_options), .time = time },
		&slicer));
	return slicer;
}

static struct pm_buffer content_of(const char *path)
{
	struct pm_buffer content = { 0 };
	assert_true(pm_read_file(path, &content));
	return content;
}

static void assert_fails(struct pm_error *error, enum pm_error_code code)
{
	assert_non_null(error);
	assert_int_equal(pm_error_code(error), code);
	pm_error_destroy(error);
}

TEST(chunk_size_changes_nothing)
{
	PM_AUTO_FREE struct pm_buffer input = content_of(RECORDING);
	PM_AUTO_FREE char *path = pm_sprintf("%s/slice-test-%d", pm_scratch_folder(), getpid());
	uint64_t seed = 1;
	for (uint32_t largest = 1; largest < 4 * input.count; largest *= 3) {
		PM_AUTO_FREE char *time = pm_sprintf("%u%%,%u%%", random_below(&seed, 30),
						     70 + random_below(&seed, 30));
		struct pm_slicer *writing = slicer_for(time), *pushed = slicer_for(time);
		assert_null(pm_slicer_write(writing, RECORDING, path));
		PM_AUTO_FREE struct pm_buffer expected = content_of(path);
		unlink(path);

		for (size_t done = 0, size; done < input.count; done += size) {
			size = random_below(&seed, largest + 1);
			size = PM_MIN(size, input.count - done);
			assert_null(pm_slicer_push(pushed, input.at + done, size));
		}
		PM_AUTO_FREE struct pm_buffer output = { 0 };
		for (struct pm_slice_piece piece = { .size = 1 }; piece.size;) {
			assert_null(pm_slicer_next(pushed, &piece));
			pm_append(&output, piece.bytes, piece.size);
		}
		assert_int_equal(output.count, expected.count);
		assert_memory_equal(output.at, expected.at, expected.count);
		assert_int_equal(pm_slicer_summary(pushed)->bytes, output.count);
		assert_in_range(pm_slicer_summary(pushed)->samples, 1,
				pm_slicer_summary(pushed)->input_samples - 1);
		pm_slicer_destroy(writing);
		pm_slicer_destroy(pushed);
	}
}

static long peak_kib(void)
{
	struct rusage usage;
	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_maxrss;
}

TEST(memory_does_not_follow_the_samples)
{
	// A pipe whose one event records IP, TID and TIME, and then its samples.
	const struct {
		uint64_t magic, header_size;
		uint32_t type;
		uint16_t misc, size;
		uint64_t attr[8];
	} start = { 0x32454c4946524550, 16, 64, 0, 72, { [3] = 7 } };
	struct {
		uint32_t type;
		uint16_t misc, size;
		uint64_t ip, thread, time;
	} sample = { 9, 2, sizeof sample, 0x1000, 0, 0 };
	const uint64_t count = 1000000;
	long before = peak_kib();
	struct pm_slicer *slicer = slicer_for("0.000000001,");
	assert_null(pm_slicer_push(slicer, &start, sizeof start));
	for (; sample.time <= count; sample.time++)
		assert_null(pm_slicer_push(slicer, &sample, sizeof sample));
	uint64_t size = 0;
	for (struct pm_slice_piece piece = { .size = 1 }; piece.size; size += piece.size)
		assert_null(pm_slicer_next(slicer, &piece));
	assert_int_equal(pm_slicer_summary(slicer)->samples, count);
	assert_in_range(size, count * sizeof sample, count * sizeof sample + 200);
	assert_in_range(peak_kib() - before, 0, size / PM_KIB / 4);
	pm_slicer_destroy(slicer);
}

TEST(a_slicer_makes_one_slice)
{
	struct pm_slice_piece piece;
	struct pm_slicer *slicer = slicer_for(NULL);
	assert_null(pm_slicer_push(slicer, "main 1\n", 7));
	assert_fails(pm_slicer_write(slicer, RECORDING, "/dev/null"), PM_ERROR_ARGUMENT);
	assert_fails(pm_slicer_next(slicer, &piece), PM_ERROR_UNSUPPORTED);
	assert_fails(pm_slicer_next(slicer, &piece), PM_ERROR_ARGUMENT);
	assert_fails(pm_slicer_push(slicer, "", 0), PM_ERROR_ARGUMENT);
	assert_int_equal(piece.size, 0);
	pm_slicer_destroy(slicer);
}

RUN_TESTS(cmocka_unit_test(chunk_size_changes_nothing),
	  cmocka_unit_test(memory_does_not_follow_the_samples),
	  cmocka_unit_test(a_slicer_makes_one_slice))
