// Gives every location of a profile its lines, and every image in use its status.
#ifndef PM_OBJECT_SYMBOLIZE_H
#define PM_OBJECT_SYMBOLIZE_H

#include "object/binary.h"
#include "object/kernel.h"
#include "object/plt.h"

// Releases each binary when it is done, so no unwinder may be left.
void pm_symbolize(struct pm_profile *profile, struct pm_pool *pool, struct pm_binaries *binaries,
		  struct pm_kernels *kernels);

// The steps of that, for code that has no samples.

// The kernel and its modules are loaded with a shift. Other files say where their offsets go.
bool pm_find_shift(const struct pm_image *image, const struct pm_elf *elf, uint64_t *shift);
// Names functions and stubs, and returns whether there was a full symbol table.
bool pm_name_from_symbols(struct pm_queries *queries, struct pm_binary *binary);
// Empty if it has none. target may be NULL.
struct pm_text pm_name_of_target(struct pm_binary *binary, struct pm_plt_target *target);

#endif
