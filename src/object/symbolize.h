// Gives every location of a profile its lines, and every image in use its status.
#ifndef PM_OBJECT_SYMBOLIZE_H
#define PM_OBJECT_SYMBOLIZE_H

#include "object/binary.h"
#include "object/kernel.h"

// Releases each binary when it is done, so no unwinder may be left.
void pm_symbolize(struct pm_profile *profile, struct pm_pool *pool, struct pm_binaries *binaries,
		  struct pm_kernels *kernels);

#endif
