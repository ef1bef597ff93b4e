#include "stored.h"
#include "unit.h"

#include <string.h>

#define MAX_FRAMES 64

static void assert_fails(struct pm_error *error, enum pm_error_code code, const char *text)
{
	assert_non_null(error);
	assert_int_equal(pm_error_code(error), code);
	assert_non_null(strstr(pm_error_message(error), text));
	pm_error_destroy(error);
}

TEST(samples_lead_to_named_frames)
{
	struct pm_profile *profile;
	assert_null(read_stored((struct pm_read_options){ .keep_threads = true }, &profile));
	int64_t samples = 0, inlined = 0;
	struct pm_sample sample;
	for (size_t i = 0; pm_profile_sample(profile, i, &sample); i++) {
		struct pm_frame frames[MAX_FRAMES];
		size_t depth = pm_profile_stack(profile, sample.stack, frames, MAX_FRAMES);
		assert_in_range(depth, 2, MAX_FRAMES);
		assert_int_equal(pm_profile_stack(profile, sample.stack, NULL, 0), depth);
		assert_string_equal(frames[depth - 1].function, "_start");
		assert_string_equal(frames[depth - 2].function, "main");
		assert_non_null(strstr(frames[0].file, "puzzles.c"));
		assert_ptr_equal(frames[0].object, pm_profile_object(profile, 0));
		assert_string_equal(sample.comm, "puzzles");
		assert_true(sample.pid > 0);
		samples += sample.count;
		inlined += frames[0].inlined;
	}
	const struct pm_trust *trust = pm_profile_trust(profile, PM_TRUST_ALL_EVENTS);
	assert_true(inlined > 0);
	assert_int_equal(pm_profile_event(profile, 0)->samples, samples);
	assert_int_equal(trust->complete, samples);
	assert_string_equal(trust->advice, "");
	assert_null(pm_profile_event(profile, 1));
	assert_null(pm_trust_stop(trust, 0));
	pm_profile_destroy(profile);
}

TEST(an_input_may_be_in_memory)
{
	static const char text[] = "main;work 3\nmain 1\n";
	struct pm_profile *profile;
	assert_null(pm_profile_read_memory(text, strlen(text), NULL, &profile));
	assert_int_equal(pm_profile_event(profile, 0)->period, 4);
	pm_profile_destroy(profile);
	assert_fails(pm_profile_read_memory(NULL, 0, NULL, &profile), PM_ERROR_UNSUPPORTED,
		     "empty");
}

TEST(a_layout_by_process_lists_the_processes)
{
	struct pm_profile *profile;
	assert_null(read_stored((struct pm_read_options){ .layout = PM_BY_PROCESS }, &profile));
	const struct pm_process_run *process = pm_profile_process(profile, 0);
	assert_true(process->pid > 0);
	assert_int_equal(process->first_sample_ns, pm_profile_summary(profile)->first_sample_ns);
	assert_int_equal(process->last_sample_ns, pm_profile_summary(profile)->last_sample_ns);
	assert_null(pm_profile_process(profile, 1));
	struct pm_write_options folded = { .size = sizeof folded,
					   .format = "folded",
					   .process = process };
	assert_fails(pm_profile_write(profile, "-", &folded), PM_ERROR_ARGUMENT, "pprof");
	pm_profile_destroy(profile);
}

TEST(options_may_come_from_an_older_or_newer_header)
{
	struct pm_profile *profile;
	struct pm_top *top;
	assert_null(read_stored((struct pm_read_options){ 0 }, &profile));

	struct pm_top_options older = { .size = offsetof(struct pm_top_options, weight),
					.weight = PM_WEIGHT_SAMPLES };
	assert_null(pm_top_create(profile, &older, &top));
	assert_string_equal(top->unit, "nanoseconds");
	pm_top_destroy(top);

	struct {
		struct pm_top_options known;
		uint64_t unknown;
	} newer = { .known.size = sizeof newer };
	assert_null(pm_top_create(profile, &newer.known, &top));
	pm_top_destroy(top);
	newer.unknown = 1;
	assert_fails(pm_top_create(profile, &newer.known, &top), PM_ERROR_UNSUPPORTED, "upgrade");
	assert_fails(pm_top_create(profile, &(struct pm_top_options){ 0 }, &top), PM_ERROR_ARGUMENT,
		     "size");
	pm_profile_destroy(profile);
}

TEST(errors_have_a_code_and_name_their_subject)
{
	struct pm_profile *profile;
	const char *absent = "/nonexistent/perf.data", *binary = STORED "/puzzles";
	assert_fails(pm_profile_read(&absent, 1, NULL, &profile), PM_ERROR_SYSTEM, absent);
	assert_fails(pm_profile_read(&binary, 1, NULL, &profile), PM_ERROR_UNSUPPORTED, binary);
	assert_fails(read_stored((struct pm_read_options){ .event = "cycles" }, &profile),
		     PM_ERROR_NOT_FOUND, "cpu-clock");
	assert_fails(read_stored((struct pm_read_options){ .focus = "(" }, &profile),
		     PM_ERROR_ARGUMENT, "focus");
	assert_null(profile);
}

RUN_TESTS(cmocka_unit_test(samples_lead_to_named_frames),
	  cmocka_unit_test(an_input_may_be_in_memory),
	  cmocka_unit_test(a_layout_by_process_lists_the_processes),
	  cmocka_unit_test(options_may_come_from_an_older_or_newer_header),
	  cmocka_unit_test(errors_have_a_code_and_name_their_subject))
