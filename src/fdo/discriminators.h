// What compilers pack into DWARF's discriminator, which tells apart the blocks of one line.
#ifndef PM_FDO_DISCRIMINATORS_H
#define PM_FDO_DISCRIMINATORS_H

#include "base/memory.h"

enum pm_discriminator_code {
	PM_WHOLE_DISCRIMINATORS,
	PM_NO_DISCRIMINATORS,
	PM_CLANG_DISCRIMINATORS,
	PM_GCC_16_DISCRIMINATORS,
};

struct pm_discriminator {
	uint32_t base;	 // what the profile shows
	uint32_t factor; // how many rounds of a loop the code stands for
	uint32_t copy;	 // the counts of different copies add up
};

// One of Clang's fields, which take 1, 7 or 14 bits.
static inline uint32_t pm_take_packed_field(uint32_t *bits)
{
	uint32_t value = *bits >> 1;
	bool is_zero = *bits & 1, is_wide = value & 0x20;
	*bits >>= is_zero ? 1 : is_wide ? 14 : 7;
	return is_zero ? 0 : (is_wide ? value >> 1 & 0xfe0 : 0) | (value & 0x1f);
}

static inline struct pm_discriminator pm_decode_discriminator(enum pm_discriminator_code code,
							      uint32_t bits)
{
	struct pm_discriminator decoded = { .factor = 1 };
	if (code == PM_WHOLE_DISCRIMINATORS) {
		decoded.base = bits;
	} else if (code == PM_CLANG_DISCRIMINATORS) {
		decoded.base = pm_take_packed_field(&bits);
		decoded.factor = pm_take_packed_field(&bits) ?: 1;
	} else if (code == PM_GCC_16_DISCRIMINATORS) {
		decoded = (struct pm_discriminator){ bits & 0xff, (bits >> 8 & 0x7f) ?: 1,
						     bits >> 15 & 0x7ff };
	}
	return decoded;
}

#endif
