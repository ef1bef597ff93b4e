// Call frame information: how to get a caller's registers from those at an address.
#ifndef PM_OBJECT_CFI_H
#define PM_OBJECT_CFI_H

#include "object/binary.h"

// Registers have their DWARF numbers. No supported CPU has more general ones.
#define PM_MAX_REGISTERS 32

// The canonical frame address (CFA) is the caller's stack pointer.
enum pm_rule_kind {
	PM_RULE_SAME,
	PM_RULE_UNDEFINED,
	PM_RULE_AT_CFA,	       // saved at CFA + offset
	PM_RULE_CFA,	       // is CFA + offset
	PM_RULE_REGISTER,      // is source + offset
	PM_RULE_AT_EXPRESSION, // saved where the expression says
	PM_RULE_EXPRESSION,
};

struct pm_rule {
	uint8_t kind, target, source;
	uint32_t op_count;
	union {
		int64_t offset;
		const Dwarf_Op *ops; // valid as long as the struct pm_cfi
	};
};

struct pm_unwind_row {
	struct pm_rule cfa, pc;
	bool signal;	// the caller was interrupted, so its pc is no return address
	bool guessed;	// it rests on a frame pointer, and says nothing of other registers
	bool doubtful;	// and nothing shows that this function keeps one
	bool generated; // it is for code that is not at hand
	uint32_t rule_count;
	struct pm_rule rules[PM_MAX_REGISTERS]; // a stored row has room for rule_count only
};

// One thread's reader of one binary. Set binary, which has code, and zero the rest.
struct pm_cfi {
	struct pm_binary *binary;
	bool opened_eh_frame, opened_debug_frame;
	Elf *code;
	Dwarf_CFI *eh_frame;
	struct pm_dwarf debug_frame;
};

// The row at a link-time address, with rules for the registers below register_count.
bool pm_cfi_row(struct pm_cfi *cfi, uint64_t address, unsigned register_count,
		struct pm_unwind_row *row);
void pm_cfi_deinit(struct pm_cfi *cfi);

#endif
