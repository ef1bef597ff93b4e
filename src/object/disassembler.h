// Machine code to text, with Capstone, which is optional and is loaded on first use.
#ifndef PM_OBJECT_DISASSEMBLER_H
#define PM_OBJECT_DISASSEMBLER_H

#include "base/cursor.h"

#define PM_UNKNOWN_MNEMONIC ".byte"

// For one thread. All zeros is closed.
struct pm_disassembler {
	unsigned machine;
	size_t handle;
	struct cs_insn *instruction;
	char bytes[80];
};

// Its strings last until the next call.
struct pm_decoded_instruction {
	const char *mnemonic, *operands;
	uint32_t size;
	bool is_guess;	 // of its size, so what follows may be out of step
	uint64_t target; // of a direct branch or call, else 0
	uint64_t slot;	 // the address that an indirect one reads its target from, if it is fixed
};

// machine is as in ELF. Returns what stands in the way, as "cause; remedy", or NULL. Close it
// either way.
const char *pm_disassembler_open(struct pm_disassembler *disassembler, unsigned machine,
				 bool intel_syntax);
void pm_disassembler_close(struct pm_disassembler *disassembler);
// The first instruction of code, which is not empty. One that is unknown comes as its bytes.
struct pm_decoded_instruction pm_disassemble(struct pm_disassembler *disassembler,
					     struct pm_cursor code, uint64_t address);

#endif
