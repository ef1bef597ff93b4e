// The instructions of the functions that hold some offsets of an image, each with its lines.
#ifndef PM_OBJECT_LISTING_H
#define PM_OBJECT_LISTING_H

#include "object/binary.h"
#include "object/queries.h"

struct pm_sampled_offset {
	uint64_t offset;
	bool starts_instruction; // a caller's lies inside one
};

// Set the first four members and zero the rest. Strings are those of the symbolizer's profile.
struct pm_listing {
	struct pm_symbolizer *symbolizer;
	struct pm_binaries *binaries;
	const struct pm_image *image;
	bool intel_syntax;

	// These three run in step, in order of offset. Instructions have no frames or weights yet.
	PM_VECTOR(uint64_t) offsets;
	PM_VECTOR(struct pm_instruction) instructions;
	PM_VECTOR(struct pm_location) locations;
	const char *note; // why there are none, or what to beware of; or NULL
};

// sampled is in order of offset.
void pm_listing_make(struct pm_listing *listing, const struct pm_sampled_offset *sampled,
		     size_t count);
// The position of the instruction that holds offset, or PM_NO_ID.
uint32_t pm_listing_find(const struct pm_listing *listing, uint64_t offset);
void pm_listing_deinit(struct pm_listing *listing);

#endif
