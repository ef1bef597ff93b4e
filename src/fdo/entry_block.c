#include "fdo/entry_block.h"

// Decoding is slow, and a loop that starts in the first block nearly always closes by then.
#define DECODED_BYTES 512

uint32_t pm_entry_block_size(struct pm_disassembler *disassembler, const struct pm_elf *elf,
			     uint64_t start, uint32_t function_size)
{
	struct pm_cursor code = pm_elf_code(elf, start);
	uint64_t limit = PM_MIN(function_size, DECODED_BYTES), size = limit;
	for (uint64_t at = 0; at < limit && pm_left(&code);) {
		struct pm_decoded_instruction instruction =
			pm_disassemble(disassembler, code, start + at);
		pm_take(&code, instruction.size, 1);
		at += instruction.size;
		// A branch to the very start is taken for a recursive call.
		uint64_t target = instruction.target - start;
		if (instruction.target > start && target < function_size)
			size = PM_MIN(size, PM_MIN(at, target));
	}
	return (uint32_t)size;
}
