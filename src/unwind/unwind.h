// Walks a copy of a thread's stack.
#ifndef PM_UNWIND_UNWIND_H
#define PM_UNWIND_UNWIND_H

#include "unwind/resolver.h"

// No dump has room for more return addresses.
#define PM_MAX_UNWOUND (16 * PM_KIB)

// As a sample has them.
struct pm_user_state {
	const uint8_t *registers; // 64 bits for each bit of the mask
	uint64_t register_mask;
	const uint8_t *stack;
	uint64_t stack_size; // the valid part
	uint64_t stack_room; // what the kernel would have copied, had it all been there
	bool swap;
};

// What tells one activation of a function from another.
struct pm_frame_identity {
	uint64_t sp;
	uint64_t fingerprint; // of the registers that calls preserve
};

// Innermost first, in arrays of PM_MAX_UNWOUND.
struct pm_unwound {
	uint32_t *sites;
	uint64_t *addresses;		      // NULL unless wanted
	struct pm_frame_identity *identities; // NULL unless wanted, as they take longer
	size_t count;
};

// False if the register, which has perf's number, was not recorded.
bool pm_user_register(const struct pm_user_state *state, unsigned number, uint64_t *value);
// Unwinds for resolver->arch. Returns 0 at the thread's first function, or why it stopped before.
enum pm_stop_reason pm_unwind(struct pm_resolver *resolver, pm_space space,
			      const struct pm_user_state *state, struct pm_unwound *out);
// The return address of the function at pc, if it has not saved it and state has the link register.
bool pm_unsaved_return_address(struct pm_resolver *resolver, pm_space space,
			       const struct pm_user_state *state, uint64_t pc, uint64_t *address);

#endif
