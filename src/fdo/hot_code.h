// The functions that a source profile covers, with their debug info and their counts by byte.
#ifndef PM_FDO_HOT_CODE_H
#define PM_FDO_HOT_CODE_H

#include "base/sort.h"
#include "fdo/functions.h"
#include "object/debug_spans.h"

// What is known of each of the binary's functions.
struct pm_heat {
	const char *name; // as in the profile; NULL if it has neither samples nor a suffix
	uint64_t total;	  // by the rule of pm_fdo_counts.total_count
	uint64_t entries; // ranges that begin at its start
	uint64_t first_time;
	bool is_hot;
};

struct pm_hot_code {
	struct pm_functions functions;
	struct pm_heat *heat; // by function
	uint64_t threshold;   // a total that is not enough

	// The hot functions, by address.
	PM_VECTOR(size_t) positions;
	PM_VECTOR(struct pm_spanned_code) code;
	// By address: how much more often the byte there ran than the one before. It wraps.
	PM_VECTOR(struct pm_keyed) steps;
	struct pm_arena arena;
	const char *trouble; // what the debug info was warned of, or NULL
};

// Fails if no function is hot, unless the options allow that. Deinitialize hot either way.
struct pm_error *pm_hot_code_init(struct pm_hot_code *hot, struct pm_fdo *fdo,
				  const struct pm_fdo_write_options *options, bool for_gcc);
void pm_hot_code_deinit(struct pm_hot_code *hot);

PM_FAILS struct pm_error *pm_error_no_debug_info(const struct pm_fdo *fdo,
						 const struct pm_hot_code *hot);

#endif
