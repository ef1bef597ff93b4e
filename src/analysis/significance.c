#include "analysis/significance.h"

#include "analysis/student.h"
#include "base/sort.h"

#include <math.h>

// The chances of a false alarm from drift and from any function's own noise. They leave some of
// what PM_DIFF_CONFIDENCE allows for noise that is not normal.
#define DRIFT_RISK 0.005
#define OWN_RISK 0.025
// Smaller functions are not tested, so that they do not widen the intervals of the others.
#define LEAST_SHARE 0.001
#define LEAST_SAMPLES 10
// Resting on its floor doubles the degrees of freedom of a variance, but adds no more than this.
#define FLOOR_DEGREES 8
// Fewer functions say little about each other's noise.
#define LEAST_PEERS 8

// Of a difference of two means.
struct variance {
	double sum;
	double squares; // of its terms, each over its degrees of freedom
};

struct noise {
	struct variance own, drift;
	double sampling;
	double level; // the variance if that of each run were its mean cost
};

struct judge {
	const struct pm_series *total;
	double runs[PM_SIDES];
	double dispersion; // a typical function's own variance over its level
	double own_risk;
};

void pm_moments_add(struct pm_moments *moments, size_t runs, struct pm_cost cost,
		    const struct pm_moments *total)
{
	double deviation = cost.weight - moments->mean;
	moments->mean += deviation / (double)runs;
	moments->squares += deviation * (cost.weight - moments->mean);
	moments->last = cost.weight;
	moments->products += deviation * (total->last - total->mean);
	moments->sampling += cost.samples ? cost.weight * cost.weight / cost.samples : 0;
	moments->samples += cost.samples;
}

static void add_squares(struct variance *variance, double squares, double runs)
{
	double term = squares / (runs - 1) / runs;
	variance->sum += term;
	variance->squares += term * term / (runs - 1);
}

// By Welch and Satterthwaite.
static double degrees_of(const struct judge *judge, struct variance variance)
{
	return variance.squares ? variance.sum * variance.sum / variance.squares
				: judge->runs[0] + judge->runs[1] - 2;
}

// The variance of the change, from the sums of each side's variances. If the builds are equal, a
// side that happens to have few samples is as noisy as the other.
static double expected_variance(const struct judge *judge, const double sums[PM_SIDES])
{
	const double *runs = judge->runs;
	return fmax(sums[0] / (runs[0] * runs[0]) + sums[1] / (runs[1] * runs[1]),
		    (sums[0] + sums[1]) / (runs[0] * runs[1]));
}

static struct noise noise_of(const struct judge *judge, const struct pm_series *series)
{
	struct noise noise = { 0 };
	double sampling[PM_SIDES], level[PM_SIDES];
	for (size_t side = 0; side < PM_SIDES; side++) {
		const struct pm_moments *cost = &series->sides[side];
		const struct pm_moments *total = &judge->total->sides[side];
		double share = total->mean ? cost->mean / total->mean : 0;
		double around_share =
			cost->squares - 2 * share * cost->products + share * share * total->squares;
		double own = fmax(0, fmin(cost->squares, around_share));
		add_squares(&noise.own, own, judge->runs[side]);
		add_squares(&noise.drift, cost->squares - own, judge->runs[side]);
		sampling[side] = cost->sampling;
		level[side] = fabs(cost->mean) * judge->runs[side];
	}
	noise.sampling = expected_variance(judge, sampling);
	noise.level = expected_variance(judge, level);
	return noise;
}

// Both sides count alike, so that the choice says nothing about the change.
static bool matters(const struct judge *judge, const struct pm_series *series)
{
	const struct pm_moments *cost = series->sides, *total = judge->total->sides;
	return cost[0].samples + cost[1].samples >= LEAST_SAMPLES &&
	       fabs(cost[0].mean) + fabs(cost[1].mean) >=
		       LEAST_SHARE * (fabs(total[0].mean) + fabs(total[1].mean));
}

static int by_value(const void *left, const void *right)
{
	return PM_COMPARE(*(const double *)left, *(const double *)right);
}

static double typical_dispersion(const struct judge *judge, const struct pm_series *series,
				 const struct pm_diff_row *rows, size_t count)
{
	PM_AUTO_FREE PM_VECTOR(double) ratios = { 0 };
	for (size_t i = 0; i < count; i++) {
		struct noise noise = noise_of(judge, &series[i]);
		if (rows[i].tested && noise.level)
			pm_push(&ratios, noise.own.sum / noise.level);
	}
	pm_sort(&ratios, by_value);
	return ratios.count < LEAST_PEERS ? 0 : ratios.at[ratios.count / 2];
}

// A few runs often agree by chance, so the variance is never taken to be below a floor.
static double margin(const struct judge *judge, struct variance variance, double floor, double risk)
{
	double sum = fmax(variance.sum, floor);
	if (!sum)
		return 0;
	double gain = fmin(FLOOR_DEGREES, judge->runs[0] + judge->runs[1] - 2);
	double degrees = degrees_of(judge, variance) + gain * floor / sum;
	return pm_student_limit(risk, degrees) * sqrt(sum);
}

static void set_interval(struct pm_diff_row *row, double reach)
{
	row->low = row->tested ? row->change - reach : fmin(row->change - reach, 0);
	row->high = row->tested ? row->change + reach : fmax(row->change + reach, 0);
	row->significant = row->low > 0 || row->high < 0;
}

static void judge_function(const struct judge *judge, const struct pm_series *series,
			   struct pm_diff_row *row)
{
	struct noise noise = noise_of(judge, series);
	double floor = fmax(noise.sampling, judge->dispersion * noise.level);
	set_interval(row, hypot(margin(judge, noise.own, floor, judge->own_risk),
				margin(judge, noise.drift, 0, DRIFT_RISK)));
}

static void judge_total(const struct judge *judge, struct pm_diff_row *row)
{
	struct noise noise = noise_of(judge, judge->total); // all of which is drift
	row->tested = true;
	set_interval(row, margin(judge, noise.drift, noise.sampling, DRIFT_RISK));
}

static void set_means(const struct pm_series *series, struct pm_diff_row *row)
{
	row->before = series->sides[PM_SIDE_BASE].mean;
	row->after = series->sides[PM_SIDE_NEW].mean;
	row->change = row->after - row->before;
	row->low = row->high = NAN;
}

static double significant_growth(const struct pm_diff_row *row)
{
	return row->significant ? fmax(row->change, 0) : 0;
}

void pm_judge(const struct pm_series *total, const struct pm_series *series,
	      struct pm_diff_row *rows, struct pm_diff_result *result)
{
	set_means(total, &result->total);
	for (size_t i = 0; i < result->row_count; i++)
		set_means(&series[i], &rows[i]);
	result->judged =
		PM_MIN(result->runs[0], result->runs[1]) >= PM_DIFF_MIN_RUNS && result->row_count;
	if (!result->judged)
		return;

	struct judge judge = { .total = total,
			       .runs = { (double)result->runs[0], (double)result->runs[1] } };
	for (size_t i = 0; i < result->row_count; i++)
		result->tested_count += rows[i].tested = matters(&judge, &series[i]);
	judge.own_risk = OWN_RISK / (double)PM_MAX(result->tested_count, 1);
	judge.dispersion = typical_dispersion(&judge, series, rows, result->row_count);
	for (size_t i = 0; i < result->row_count; i++) {
		judge_function(&judge, &series[i], &rows[i]);
		result->growth += significant_growth(&rows[i]);
	}
	judge_total(&judge, &result->total);
	result->growth = fmax(result->growth, significant_growth(&result->total));
}
