// Address spaces as values.
//
// A space never changes: mapping something yields a new one that shares most of the old. So a fork
// copies a number, a process's history is a list of numbers, and a number can key a cache. Any
// thread may look up addresses while no thread maps.
#ifndef PM_UNWIND_SPACE_H
#define PM_UNWIND_SPACE_H

#include "profile/image.h"

typedef uint32_t pm_space;
#define PM_EMPTY_SPACE 0
#define PM_SPACE_BITS 30

// A node of a treap.
struct pm_piece {
	uint64_t start, end;
	uint64_t bias; // an address less its offset in the image
	const struct pm_image *image;
	pm_space left, right;
	uint64_t mapping; // as in a location; this wide so that a piece has no padding
};

// All zeros is ready for use.
struct pm_spaces {
	PM_VECTOR(struct pm_piece) pieces;
	pm_space first_unshared; // from here on, pieces belong to the space being made
};

// The pointer lasts until the next change. NULL if nothing is mapped there.
const struct pm_piece *pm_space_find(const struct pm_spaces *spaces, pm_space space,
				     uint64_t address);
// space with piece over whatever it covers. A piece with no image leaves a hole.
pm_space pm_space_map(struct pm_spaces *spaces, pm_space space, struct pm_piece piece);

#endif
