// Characters that must not reach an output as they are.
#ifndef PM_BASE_CHARACTERS_H
#define PM_BASE_CHARACTERS_H

#include <stddef.h>

// The length of the control character that valid UTF-8 starts with, or 0. Its last byte is its
// code.
static inline size_t pm_control_size(const char *text)
{
	const unsigned char *at = (const unsigned char *)text;
	return at[0] < ' ' || at[0] == 0x7f ? 1 : at[0] == 0xc2 && at[1] < 0xa0 ? 2 : 0;
}

#endif
