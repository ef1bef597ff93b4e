// The binary's functions, from its symbol table, and the counts at their link addresses.
#ifndef PM_FDO_FUNCTIONS_H
#define PM_FDO_FUNCTIONS_H

#include "fdo/fdo.h"

struct pm_function_symbol {
	struct pm_text name; // borrowed from the binary
	bool local;
};

struct pm_function {
	uint64_t start, end;
	// In the table's order. The first owns the code, and the rest are aliases.
	const struct pm_function_symbol *symbols;
	size_t symbol_count;
};

struct pm_functions {
	PM_VECTOR(struct pm_function) all; // by address; they do not overlap
	struct pm_function_symbol *symbols;
};

// Fails if there are none. Deinitialize functions either way.
struct pm_error *pm_functions_init(struct pm_functions *functions, const struct pm_target *target);
void pm_functions_deinit(struct pm_functions *functions);

// The function that holds the code at an offset, and the code's address. NULL if there is none.
const struct pm_function *pm_function_at(const struct pm_functions *functions,
					 const struct pm_target *target, uint64_t offset,
					 uint64_t *address);

// For counts of which none lies in a function.
PM_FAILS struct pm_error *pm_error_outside_functions(const struct pm_fdo *fdo);

#endif
