// Chooses the list of kernel symbols that belongs to a recording. Any thread may use it.
#ifndef PM_OBJECT_KERNEL_H
#define PM_OBJECT_KERNEL_H

#include "base/pool.h"
#include "object/finder.h"
#include "object/kallsyms.h"

struct pm_kallsyms_entry {
	const char *key; // the interned path, or text if it came in the recording
	struct pm_kallsyms *kallsyms;
};

// Set finder and pool, and zero the rest.
struct pm_kernels {
	struct pm_finder *finder;
	struct pm_pool *pool;
	pthread_mutex_t lock;
	PM_TABLE(struct pm_kallsyms_entry) opened;
	struct pm_job read_ahead;
	atomic_bool has_read_ahead;
};

// Where an image's symbols are: add shift to a recorded address to get one in kallsyms.
struct pm_kernel_symbols {
	struct pm_kallsyms *kallsyms; // NULL if none belongs
	const char *path, *module;
	uint64_t shift;
};

// Starts to read, on a spare thread, the symbols that source's kernel frames will need. Only the
// first call does anything.
void pm_kernels_read_ahead(struct pm_kernels *kernels, const struct pm_source *source);
// For the kernel or a module.
struct pm_kernel_symbols pm_kernels_find(struct pm_kernels *kernels, const struct pm_image *image);
void pm_kernels_deinit(struct pm_kernels *kernels);

#endif
