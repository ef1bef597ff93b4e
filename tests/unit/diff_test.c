#include "analysis/significance.h"
#include "analysis/student.h"
#include "profile/stable_name.h"
#include "stored.h"
#include "unit.h"

#include <math.h>

#define FUNCTIONS 60
#define TRIALS 200

static void assert_near(double value, double expected)
{
	if (!(fabs(value - expected) <= 2e-4 * fabs(expected)))
		fail_msg("%.9g is not %.9g", value, expected);
}

TEST(limits_are_those_of_the_published_tables)
{
	static const double cases[][3] = {
		{ 0.05, 1, 12.706 },  { 0.05, 4, 2.7764 }, { 0.05, 30, 2.0423 },
		{ 0.01, 2, 9.9248 },  { 0.01, 8, 3.3554 }, { 0.001, 5, 6.8688 },
		{ 0.001, 16, 4.015 }, { 0.05, 1e6, 1.96 },
	};
	for (size_t i = 0; i < PM_COUNT(cases); i++)
		assert_near(pm_student_limit(cases[i][0], cases[i][1]), cases[i][2]);
	// One and two degrees of freedom have closed forms.
	for (int digits = 2; digits < 9; digits++) {
		double chance = pow(10, -digits);
		assert_near(pm_student_limit(chance, 1), 1 / tan(M_PI * chance / 2));
		assert_near(pm_student_limit(chance, 2), sqrt(2 / (chance * (2 - chance)) - 2));
	}
}

// What varies between the runs of a made-up program, as standard deviations.
struct machine {
	size_t runs;
	double drift; // of all functions together
	double own;   // of each, beyond sampling
};

static double normal(uint64_t *seed)
{
	double radius = sqrt(-2 * log((random_below(seed, 1 << 30) + 1.0) / (1 << 30)));
	return radius * cos(2 * M_PI * random_below(seed, 1 << 30) / (1 << 30));
}

// Function i takes 1000 / (i + 1) samples. On the new side, function 2 takes extra more.
static struct pm_diff_result simulate(uint64_t *seed, struct machine machine, double extra,
				      struct pm_diff_row rows[FUNCTIONS])
{
	struct pm_series total = { 0 }, series[FUNCTIONS] = { 0 };
	for (size_t turn = 0; turn < PM_SIDES * machine.runs; turn++) {
		size_t side = turn % PM_SIDES, run = turn / PM_SIDES + 1;
		double pace = exp(machine.drift * normal(seed)), costs[FUNCTIONS], sum = 0;
		for (int i = 0; i < FUNCTIONS; i++) {
			double mean = 1000.0 / (i + 1) + (side && i == 2 ? extra : 0);
			mean *= pace * exp(machine.own * normal(seed));
			sum += costs[i] = fmax(0, round(mean + sqrt(mean) * normal(seed)));
		}
		pm_moments_add(&total.sides[side], run, (struct pm_cost){ sum, sum },
			       &total.sides[side]);
		for (int i = 0; i < FUNCTIONS; i++)
			pm_moments_add(&series[i].sides[side], run,
				       (struct pm_cost){ costs[i], costs[i] }, &total.sides[side]);
	}
	struct pm_diff_result result = { .runs = { machine.runs, machine.runs },
					 .row_count = FUNCTIONS };
	memset(rows, 0, FUNCTIONS * sizeof *rows);
	pm_judge(&total, series, rows, &result);
	return result;
}

TEST(equal_builds_raise_no_more_alarms_than_the_confidence_allows)
{
	static const struct machine machines[] = {
		{ 5, 0, 0 },   { 5, 0.1, 0 },	{ 5, 0, 0.1 },	   { 5, 0.1, 0.1 },
		{ 2, 0.1, 0 }, { 2, 0.1, 0.1 }, { 3, 0.05, 0.05 }, { 20, 0.1, 0.1 },
	};
	uint64_t seed = 1;
	for (size_t m = 0; m < PM_COUNT(machines); m++) {
		int alarms = 0;
		for (int trial = 0; trial < TRIALS; trial++) {
			struct pm_diff_row rows[FUNCTIONS];
			bool alarm = simulate(&seed, machines[m], 0, rows).total.significant;
			for (int i = 0; i < FUNCTIONS; i++)
				alarm |= rows[i].significant;
			alarms += alarm;
		}
		assert_in_range(alarms, 0, TRIALS / 20);
	}
}

TEST(a_tenth_more_is_found_through_drift_and_lies_in_its_interval)
{
	uint64_t seed = 2;
	int found = 0, covered = 0;
	for (int trial = 0; trial < TRIALS; trial++) {
		struct pm_diff_row rows[FUNCTIONS];
		simulate(&seed, (struct machine){ 5, 0.1, 0.05 }, 468, rows);
		found += rows[2].significant;
		covered += rows[2].low < 468 && 468 < rows[2].high;
	}
	assert_in_range(found, TRIALS * 95 / 100, TRIALS);
	assert_in_range(covered, TRIALS * 95 / 100, TRIALS);
}

TEST(names_lose_what_varies_between_builds)
{
	static const char *const cases[][2] = {
		{ "parse.isra.0.constprop.12.cold", "parse" },
		{ "parse.part.3.lto_priv.0", "parse" },
		{ "parse.__uniq.1234567890.llvm.987", "parse" },
		{ "a::f(int) [clone .isra.0] [clone .cold]", "a::f(int)" },
		{ "memcpy@@GLIBC_2.14", "memcpy" },
		{ "parse+0x1f", "parse" },
		{ "app::run::h0123456789abcdef.llvm.42", "app::run" },
		{ "<core[5f3a9c0e1b2d4a67]::A as app[a1b2c3d4e5f6071]::B>::f",
		  "<core::A as app::B>::f" },
		{ "JS:*run /new build/app.js:12:3", "JS:run app.js" },
		{ "LazyCompile:~run file:///old/app.js:10:3", "JS:run app.js" },
		{ "JS:^get size node:internal/map:5:1", "JS:get size node:internal/map" },
		{ "JS:+ /old/app.js:10:3", "JS: app.js:10:3" },
		{ "Lcom/a/B$$Lambda$12/0x0000000800c01234;::run", "com/a/B$$Lambda;::run" },
		{ "a.B$$Lambda.0x00007f01.run", "a.B$$Lambda.run" },
		{ "void [App] P::Main()[OptimizedTier1]", "void [App] P::Main()" },
		{ "py::main:/old/app.py", "py::main:app.py" },
		{ "bpf_prog_0123456789abcdef_filter", "bpf_prog_filter" },
		{ "[libz.so.1.2.13 <1f40>]", "[libz.so]" },
		{ "[perf-123.map]", "[generated]" },
		{ "0x7f001234", "[unknown]" },
	};
	static const char *const kept[] = {
		"",	  "main.f.func1.2", "f(long)",	    "puts@plt",	   "Function::call(int)",
		".cold",  "f._omp_fn.0",    "[python3.11]", "f<a[10]::b>", "[]",
		"sha256", "-[A b:]",
	};
	struct pm_strings strings = { 0 };
	for (size_t i = 0; i < PM_COUNT(cases); i++)
		assert_string_equal(pm_stable_name(&strings, pm_intern(&strings, cases[i][0])),
				    cases[i][1]);
	for (size_t i = 0; i < PM_COUNT(kept); i++)
		assert_string_equal(pm_stable_name(&strings, pm_intern(&strings, kept[i])),
				    kept[i]);
	pm_strings_deinit(&strings);
}

static void assert_refused(struct pm_error *error)
{
	assert_non_null(error);
	assert_int_equal(pm_error_code(error), PM_ERROR_ARGUMENT);
	pm_error_destroy(error);
}

TEST(a_diff_outlives_its_profiles_and_has_the_stacks_of_a_mean_run)
{
	struct pm_diff *diff;
	struct pm_profile *profile;
	const struct pm_diff_result *result;
	struct pm_diff_options options = { .size = sizeof options, .keep_stacks = true };
	assert_null(read_stored((struct pm_read_options){ 0 }, &profile));
	int64_t period = pm_profile_event(profile, 0)->period;
	assert_null(pm_diff_create(&options, &diff));
	assert_null(pm_diff_add(diff, PM_SIDE_BASE, profile, "base"));
	assert_refused(pm_diff_finish(diff, &result));
	for (int run = 0; run < 3; run++)
		assert_null(pm_diff_add(diff, PM_SIDE_NEW, profile, "new"));
	assert_null(pm_diff_finish(diff, &result));
	assert_refused(pm_diff_add(diff, PM_SIDE_NEW, profile, "late"));
	pm_profile_destroy(profile);

	assert_false(result->judged);
	assert_true(result->row_count > 1 && *pm_diff_row(diff, 0)->name);
	assert_null(pm_diff_row(diff, result->row_count));
	for (size_t side = 0; side < PM_SIDES; side++)
		assert_int_equal(pm_profile_event(pm_diff_profile(diff), side)->period, period);
	pm_diff_destroy(diff);
}

RUN_TESTS(cmocka_unit_test(limits_are_those_of_the_published_tables),
	  cmocka_unit_test(equal_builds_raise_no_more_alarms_than_the_confidence_allows),
	  cmocka_unit_test(a_tenth_more_is_found_through_drift_and_lies_in_its_interval),
	  cmocka_unit_test(names_lose_what_varies_between_builds),
	  cmocka_unit_test(a_diff_outlives_its_profiles_and_has_the_stacks_of_a_mean_run))
