// The maps and totals that the library exposes.
#include "perfmill.h"
#include "unit.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct pm_fdo *read_text(const char *text)
{
	int fd = memfd_create("counts", 0);
	assert_int_equal(write(fd, text, strlen(text)), strlen(text));
	char path[32];
	snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
	struct pm_fdo *fdo;
	assert_null(pm_fdo_read((const char *[]){ path }, 1, NULL, NULL, &fdo));
	close(fd);
	return fdo;
}

TEST(ranges_make_the_totals)
{
	struct pm_fdo *fdo = read_text("3\n30-30:1\n10-1f:2\n10-13:5\n1\n99:7\n1\n1f->10:4\n");
	const struct pm_fdo_counts *counts = pm_fdo_counts(fdo);
	const struct pm_fdo_count ranges[] = { { 0x10, 0x13, 5 },
					       { 0x10, 0x1f, 2 },
					       { 0x30, 0x30, 1 } };
	assert_int_equal(counts->ranges.count, 3);
	assert_memory_equal(counts->ranges.at, ranges, sizeof ranges);
	assert_int_equal(counts->addresses.at->from, 0x99);
	assert_int_equal(counts->branches.at->to, 0x10);
	assert_int_equal(counts->sampled_count, 2);
	assert_int_equal(counts->sampled[1], 0x30);
	assert_int_equal(counts->total_count, 5 * 4 + 2 * 16 + 1);
	assert_int_equal(counts->total_samples, 5 + 2 + 1);
	pm_fdo_destroy(fdo);
}

TEST(without_ranges_addresses_do)
{
	struct pm_fdo *fdo = read_text("0\n2\n99:7\n5:1\n0\n");
	const struct pm_fdo_counts *counts = pm_fdo_counts(fdo);
	assert_int_equal(counts->sampled_count, 2);
	assert_int_equal(counts->sampled[0], 5);
	assert_int_equal(counts->total_count, 8);
	assert_int_equal(counts->total_samples, 8);
	pm_fdo_destroy(fdo);
}

RUN_TESTS(cmocka_unit_test(ranges_make_the_totals), cmocka_unit_test(without_ranges_addresses_do))
