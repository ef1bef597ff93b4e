// The unwind row for an address: from the binary's call frame information or, where it has none,
// from what its code shows.
#ifndef PM_UNWIND_ROWS_H
#define PM_UNWIND_ROWS_H

#include "unwind/arch.h"

// interrupted tells an instruction that was about to run from the last byte of a call. Returns
// false if there is no sound way on.
bool pm_find_row(struct pm_cfi *cfi, const struct pm_arch *arch, uint64_t offset, bool interrupted,
		 struct pm_unwind_row *row);
// For code that can be expected to keep a frame pointer.
void pm_frame_pointer_row(const struct pm_arch *arch, struct pm_unwind_row *row);

#endif
