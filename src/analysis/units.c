// Weights as people read them.
#include "base/memory.h"
#include "perfmill.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

struct scale {
	const char *unit, *symbol;
	double size;
};

static const struct scale times[] = { { "nanoseconds", "ns", 1 },
				      { "microseconds", "us", 1e3 },
				      { "milliseconds", "ms", 1e6 },
				      { "seconds", "s", 1e9 },
				      { 0 } };
static const struct scale sizes[] = { { "bytes", "B", 1 },
				      { "kilobytes", "KiB", 0x1p10 },
				      { "megabytes", "MiB", 0x1p20 },
				      { "gigabytes", "GiB", 0x1p30 },
				      { "terabytes", "TiB", 0x1p40 },
				      { 0 } };

static const struct scale *find(const struct scale *scale, const char *unit)
{
	while (scale->unit && strcmp(scale->unit, unit) != 0)
		scale++;
	return scale->unit ? scale : NULL;
}

const char *pm_weight_text(int64_t weight, const char *unit, char text[PM_WEIGHT_TEXT_SIZE])
{
	const struct scale *given = find(times, unit) ?: find(sizes, unit), *scale = given;
	if (!given || !weight) {
		snprintf(text, PM_WEIGHT_TEXT_SIZE, "%" PRId64, weight);
		return text;
	}
	double value = (double)weight * given->size;
	while (scale[1].unit && fabs(value) >= scale[1].size)
		scale++;
	snprintf(text, PM_WEIGHT_TEXT_SIZE, "%.*f %s", scale == given ? 0 : 2, value / scale->size,
		 scale->symbol);
	return text;
}
