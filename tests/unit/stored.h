// The stored recording of examples/puzzles.c, read through the public API.
#ifndef PM_TESTS_STORED_H
#define PM_TESTS_STORED_H

#include "perfmill.h"

// Sets the options' size and symbol folder.
static inline struct pm_error *read_stored(struct pm_read_options options,
					   struct pm_profile **profile)
{
	static const char *const paths[] = { STORED "/puzzles.data" };
	static const char *const folders[] = { STORED, NULL };
	options.size = sizeof options;
	options.symbol_dirs = folders;
	return pm_profile_read(paths, 1, &options, profile);
}

#endif
