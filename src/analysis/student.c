#include "analysis/student.h"

#include <math.h>

#define PRECISION 1e-11
#define MAX_STEPS 1000

static double log_gamma(double x)
{
	int sign;
	return lgamma_r(x, &sign); // lgamma() writes to a global
}

// The regularized incomplete beta function, by its continued fraction (DLMF 8.17.22).
static double incomplete_beta(double x, double a, double b)
{
	double fraction = 1, numerators = 1, denominators = 0;
	for (int step = 1; step < MAX_STEPS; step++) {
		double m = floor(step / 2.0);
		double term = x * (step % 2 ? -(a + m) * (a + b + m) : m * (b - m)) /
			      ((a + step - 1) * (a + step));
		denominators = 1 / (1 + term * denominators);
		numerators = 1 + term / numerators;
		fraction *= numerators * denominators;
		if (fabs(numerators * denominators - 1) < PRECISION)
			break;
	}
	double log_beta = log_gamma(a) + log_gamma(b) - log_gamma(a + b);
	return exp(a * log(x) + b * log1p(-x) - log_beta) / (a * fraction);
}

static double chance_beyond(double t, double degrees)
{
	double x = degrees / (degrees + t * t), a = degrees / 2, b = 0.5;
	// The fraction converges quickly only below the mean.
	return x < (a + 1) / (a + b + 2) ? incomplete_beta(x, a, b)
					 : 1 - incomplete_beta(1 - x, b, a);
}

static double density(double t, double degrees)
{
	return exp(log_gamma((degrees + 1) / 2) - log_gamma(degrees / 2) -
		   (degrees + 1) / 2 * log1p(t * t / degrees)) /
	       sqrt(degrees * M_PI);
}

// Newton's method on the logarithms of both t and its chance, where the curve is concave.
double pm_student_limit(double chance, double degrees)
{
	double t = sqrt(-2 * log(chance)), step = 1;
	for (int i = 0; i < MAX_STEPS && fabs(step) > 1e3 * PRECISION; i++) {
		double beyond = chance_beyond(t, degrees);
		step = log(beyond / chance) * beyond / (2 * t * density(t, degrees));
		t *= exp(step);
	}
	return t;
}
