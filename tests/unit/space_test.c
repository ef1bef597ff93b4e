#include "unit.h"
#include "unwind/space.h"

#define ADDRESSES 200
#define VERSIONS 600

// What one address means: an image and an offset in it.
struct meaning {
	const struct pm_image *image;
	uint64_t offset;
};

static void assert_space_is(const struct pm_spaces *spaces, pm_space space,
			    const struct meaning *expected)
{
	for (uint64_t address = 0; address < ADDRESSES; address++) {
		const struct pm_piece *piece = pm_space_find(spaces, space, address);
		assert_ptr_equal(piece ? piece->image : NULL, expected[address].image);
		if (piece)
			assert_int_equal(address - piece->bias, expected[address].offset);
	}
}

TEST(every_version_keeps_its_meaning)
{
	static const struct pm_image images[3];
	static struct meaning models[VERSIONS][ADDRESSES];
	pm_space versions[VERSIONS] = { PM_EMPTY_SPACE };
	struct pm_spaces spaces = { 0 };
	uint64_t seed = 1;
	for (uint32_t next = 1; next < VERSIONS; next++) {
		// Mostly the latest version goes on; sometimes an old one forks.
		uint32_t from = random_below(&seed, 8) ? next - 1 : random_below(&seed, next);
		uint64_t start = random_below(&seed, ADDRESSES), offset = random_below(&seed, 3);
		uint64_t end = start + random_below(&seed, next % 10 ? 12 : ADDRESSES);
		uint32_t choice = random_below(&seed, 4);
		const struct pm_image *image = choice < 3 ? &images[choice] : NULL;
		versions[next] = pm_space_map(
			&spaces, versions[from],
			(struct pm_piece){ start, end, start - offset, image, 0, 0, 0 });
		memcpy(models[next], models[from], sizeof models[next]);
		for (uint64_t address = start; address < end && address < ADDRESSES; address++)
			models[next][address] = (struct meaning){ image, offset + address - start };
	}
	for (size_t i = 0; i < VERSIONS; i++)
		assert_space_is(&spaces, versions[i], models[i]);
	free(spaces.pieces.at);
}

TEST(a_mapping_costs_a_path_and_not_a_copy)
{
	static const struct pm_image image;
	const uint64_t maps = 20000, page = 4096;
	struct pm_spaces spaces = { 0 };
	pm_space space = PM_EMPTY_SPACE;
	for (uint64_t i = 0; i < maps; i++)
		space = pm_space_map(
			&spaces, space,
			(struct pm_piece){ i * page, (i + 1) * page, i, &image, 0, 0, 0 });
	assert_in_range(spaces.pieces.count, maps, 20 * maps);
	free(spaces.pieces.at);
}

RUN_TESTS(cmocka_unit_test(every_version_keeps_its_meaning),
	  cmocka_unit_test(a_mapping_costs_a_path_and_not_a_copy))
