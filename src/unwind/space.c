#include "unwind/space.h"

#include "base/table.h"

struct halves {
	pm_space below, above;
};

const struct pm_piece *pm_space_find(const struct pm_spaces *spaces, pm_space space,
				     uint64_t address)
{
	while (space) {
		const struct pm_piece *piece = &spaces->pieces.at[space];
		if (address >= piece->start && address < piece->end)
			return piece;
		space = address < piece->start ? piece->left : piece->right;
	}
	return NULL;
}

static bool overlaps(const struct pm_spaces *spaces, pm_space space, uint64_t start, uint64_t end)
{
	while (space) {
		const struct pm_piece *piece = &spaces->pieces.at[space];
		if (end > piece->start && start < piece->end)
			return true;
		space = end <= piece->start ? piece->left : piece->right;
	}
	return false;
}

static pm_space add(struct pm_spaces *spaces, struct pm_piece piece)
{
	pm_starved |= spaces->pieces.count >> PM_SPACE_BITS;
	if (pm_starved || !pm_push(&spaces->pieces, piece))
		return PM_EMPTY_SPACE;
	return (pm_space)spaces->pieces.count - 1;
}

// node with other content, leaving the spaces that share it as they are.
static pm_space change(struct pm_spaces *spaces, pm_space node, struct pm_piece piece)
{
	if (memcmp(&spaces->pieces.at[node], &piece, sizeof piece) == 0)
		return node;
	if (node < spaces->first_unshared)
		return add(spaces, piece);
	spaces->pieces.at[node] = piece;
	return node;
}

static uint32_t priority(const struct pm_piece *piece)
{
	return pm_hash_key(&piece->start, sizeof piece->start);
}

static pm_space join(struct pm_spaces *spaces, pm_space below, pm_space above)
{
	if (!below || !above)
		return below ?: above;
	struct pm_piece low = spaces->pieces.at[below], high = spaces->pieces.at[above];
	if (priority(&low) > priority(&high)) {
		low.right = join(spaces, low.right, above);
		return change(spaces, below, low);
	}
	high.left = join(spaces, below, high.left);
	return change(spaces, above, high);
}

// Between pieces: each goes to the side where it starts.
static struct halves split(struct pm_spaces *spaces, pm_space space, uint64_t address)
{
	if (!space)
		return (struct halves){ 0 };
	struct pm_piece piece = spaces->pieces.at[space];
	struct halves halves;
	if (address <= piece.start) {
		halves = split(spaces, piece.left, address);
		piece.left = halves.above;
		halves.above = change(spaces, space, piece);
	} else {
		halves = split(spaces, piece.right, address);
		piece.right = halves.below;
		halves.below = change(spaces, space, piece);
	}
	return halves;
}

// The space of one piece, cut to a range.
static pm_space part_of(struct pm_spaces *spaces, struct pm_piece piece, uint64_t start,
			uint64_t end)
{
	if (!piece.image || start >= end)
		return PM_EMPTY_SPACE;
	return add(spaces,
		   (struct pm_piece){ start, end, piece.bias, piece.image, 0, 0, piece.mapping });
}

static struct pm_piece piece_at(const struct pm_spaces *spaces, pm_space space, uint64_t address)
{
	const struct pm_piece *piece = pm_space_find(spaces, space, address);
	return piece ? *piece : (struct pm_piece){ .start = address };
}

pm_space pm_space_map(struct pm_spaces *spaces, pm_space space, struct pm_piece piece)
{
	if (piece.start >= piece.end || !pm_extend(&spaces->pieces, 1) ||
	    (!piece.image && !overlaps(spaces, space, piece.start, piece.end)))
		return space;
	struct pm_piece first = piece_at(spaces, space, piece.start);
	struct pm_piece last = piece_at(spaces, space, piece.end - 1);
	// Runtimes report the same code again each time that they change its protection.
	if (first.image == piece.image && first.bias == piece.bias &&
	    first.mapping == piece.mapping && first.end >= piece.end)
		return space;

	spaces->first_unshared = (pm_space)spaces->pieces.count;
	struct halves outer = split(spaces, space, first.start);
	pm_space above = split(spaces, outer.above, piece.end).above;
	pm_space below =
		join(spaces, outer.below, part_of(spaces, first, first.start, piece.start));
	below = join(spaces, below, part_of(spaces, piece, piece.start, piece.end));
	below = join(spaces, below, part_of(spaces, last, piece.end, last.end));
	return join(spaces, below, above);
}
