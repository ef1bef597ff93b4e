// The binary that a profile is for: which recorded images are it, and what their offsets mean.
#ifndef PM_FDO_TARGET_H
#define PM_FDO_TARGET_H

#include "object/finder.h"

// All zeros is no binary, which nothing matches.
struct pm_target {
	char *path;
	struct pm_elf *code, *debug_file; // either may be NULL
	struct pcre2_real_code_8 *pattern;
	bool is_kernel;
	uint64_t kernel_start; // the link address of offset 0
	struct pm_image image; // stands for it where the symbolizer wants one
};

enum pm_likeness {
	PM_UNRELATED,
	PM_OTHER_BUILD, // only the name is the same
	PM_SAME_NAME,	// and the recording has no id for it
	PM_SAME_BUILD,
};

// Either of path and pattern may be NULL. Deinitialize target even after a failure.
struct pm_error *pm_target_init(struct pm_target *target, const char *path, const char *pattern);
void pm_target_deinit(struct pm_target *target);
// Any thread may call this.
enum pm_likeness pm_target_likeness(const struct pm_target *target, const struct pm_image *image);

// Learns from the recorded images that match, and looks for a separate debug file. Needs code, as
// does the rest.
void pm_target_prepare(struct pm_target *target, struct pm_finder *finder);
// Returns false if no code lies at offset.
bool pm_target_address(const struct pm_target *target, uint64_t offset, uint64_t *address);

static inline const struct pm_elf *pm_target_debug_file(const struct pm_target *target)
{
	return target->debug_file ?: target->code;
}

#endif
