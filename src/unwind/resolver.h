// Turns run-time addresses into sites, and remembers how to unwind from each. One per worker.
#ifndef PM_UNWIND_RESOLVER_H
#define PM_UNWIND_RESOLVER_H

#include "profile/tally.h"
#include "unwind/arch.h"
#include "unwind/space.h"

#define PM_RESOLVER_BITS 13

enum pm_address_use {
	PM_RETURN_ADDRESS = 0,
	PM_INTERRUPTED = 1, // the instruction itself, rather than the one after a call
	PM_UNWINDING = 2,   // a step is wanted too
};

// Almost every row is one of the first two kinds, which need no other registers.
enum pm_step_kind {
	PM_STEP_FROM_SP = 1,
	PM_STEP_FROM_FP,
	PM_STEP_BY_ROW,
	PM_STEP_ROOT,
	PM_STEP_STOP,
};

struct pm_step {
	int32_t cfa_offset; // or the enum pm_stop_reason
	int16_t fp_offset;  // from the CFA; 0 if not saved
	int16_t pc_offset;  // from the CFA; 0 if in the link register
	uint8_t kind;
	bool signal : 1, guessed : 1, doubtful : 1, generated : 1; // as in the row
} __attribute__((packed, aligned(2))); // so that a cache entry takes 32 bytes

struct pm_resolved {
	uint64_t address;
	uint32_t key; // the space and the use
	uint32_t site;
	uint32_t known; // with PM_UNWINDING: its place among the resolver's known rows
	struct pm_step step;
	bool timed; // generated code, which holds only as long as its span says
};

struct pm_known_row {
	struct pm_step step;
	const struct pm_unwind_row *row; // kept only once asked for
};

// What one worker has learnt of how to unwind, from all inputs. All zeros is empty.
struct pm_known_rows {
	PM_VECTOR(struct pm_known_row) known; // by the sites of its tally, then PM_INTERRUPTED
	PM_VECTOR(struct pm_cfi) cfi;	      // by image
	struct pm_arena rows;
};

// Call this before the binaries are released.
void pm_known_rows_deinit(struct pm_known_rows *rows);

struct pm_resolver {
	// What the next addresses are seen from.
	const struct pm_arch *arch;
	uint64_t time;

	const struct pm_spaces *spaces;
	struct pm_binaries *binaries;
	struct pm_tally *tally;
	struct pm_resolved *cache;
	struct pm_jit_code *spans; // by place in the cache
	struct pm_known_rows *learnt;
};

// Deinitialize it even after a failure.
bool pm_resolver_init(struct pm_resolver *resolver, const struct pm_spaces *spaces,
		      struct pm_binaries *binaries, struct pm_tally *tally,
		      struct pm_known_rows *learnt);
void pm_resolver_deinit(struct pm_resolver *resolver);

void pm_resolver_fill(struct pm_resolver *resolver, struct pm_resolved *entry, uint64_t address,
		      uint32_t key);

// The answer lasts until the next call. use combines values of enum pm_address_use.
PM_INLINE const struct pm_resolved *pm_resolve(struct pm_resolver *resolver, pm_space space,
					       uint64_t address, unsigned use)
{
	// An entry that is still zero says, rightly, that the empty space has nothing at 0.
	uint32_t key = space << 2 | use;
	size_t slot =
		(address + ((uint64_t)key << 32)) * 0x9e3779b97f4a7c15 >> (64 - PM_RESOLVER_BITS);
	struct pm_resolved *entry = &resolver->cache[slot];
	if (PM_UNLIKELY(entry->address != address || entry->key != key || entry->timed))
		pm_resolver_fill(resolver, entry, address, key);
	return entry;
}

PM_INLINE struct pm_site_key pm_site_in(const struct pm_piece *piece, uint64_t address)
{
	uint32_t image = piece->mapping ? pm_mapped_image(piece->mapping - 1) : piece->image->id;
	return (struct pm_site_key){ address - piece->bias, image, 0 };
}

// Where an interrupted instruction lies, without making it a site or taking room in the cache.
PM_INLINE struct pm_site_key pm_locate(struct pm_resolver *resolver, pm_space space,
				       uint64_t address)
{
	const struct pm_piece *piece = pm_space_find(resolver->spaces, space, address);
	if (piece && !piece->image->jitdump)
		return pm_site_in(piece, address);
	uint32_t site = pm_resolve(resolver, space, address, PM_INTERRUPTED)->site;
	return resolver->tally->sites.at[site].key;
}

// The code of a site's binary and the site's address in it, or NULL.
const struct pm_elf *pm_resolver_code(struct pm_resolver *resolver, uint32_t site,
				      uint64_t *address);
// The whole row at the known place of an answer whose step goes on. NULL if memory ran out.
const struct pm_unwind_row *pm_resolver_row(struct pm_resolver *resolver, uint32_t place);

#endif
