// A thread's registers and stack as a sample caught them, and one frame's worth of change.
#ifndef PM_UNWIND_MACHINE_H
#define PM_UNWIND_MACHINE_H

#include "unwind/arch.h"

struct pm_machine {
	const struct pm_arch *arch;
	const uint8_t *stack;
	uint64_t stack_start, stack_size;
	bool swap;
	uint64_t missed; // the last address that was wanted and not in the dump

	uint64_t pc;
	uint64_t known; // a bit for each register
	uint64_t registers[PM_MAX_REGISTERS];
};

PM_INLINE bool pm_machine_read(struct pm_machine *machine, uint64_t address, unsigned size,
			       uint64_t *value)
{
	uint64_t into = address - machine->stack_start;
	if (PM_UNLIKELY(into >= machine->stack_size || machine->stack_size - into < size)) {
		machine->missed = address;
		return false;
	}
	const uint8_t *bytes = machine->stack + into;
	*value = size == 8 ? pm_load_u64(bytes, machine->swap) : pm_load_u32(bytes, machine->swap);
	return true;
}

static inline bool pm_machine_get(const struct pm_machine *machine, uint64_t number,
				  uint64_t *value)
{
	bool is_pc = number == machine->arch->pc;
	if (!is_pc && (number >= PM_MAX_REGISTERS || !(machine->known >> number & 1)))
		return false;
	*value = is_pc ? machine->pc : machine->registers[number];
	return true;
}

// Runs a DWARF expression. cfa is NULL while that is what is being worked out.
bool pm_machine_evaluate(struct pm_machine *machine, const Dwarf_Op *ops, size_t count,
			 const uint64_t *cfa, uint64_t *result);
// Becomes the caller. On failure missed is set if the dump was to blame.
bool pm_machine_apply(struct pm_machine *machine, const struct pm_unwind_row *row);

#endif
