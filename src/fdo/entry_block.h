// The code that runs once for each call of a function. Without branch stacks, its samples are the
// best measure of the calls.
#ifndef PM_FDO_ENTRY_BLOCK_H
#define PM_FDO_ENTRY_BLOCK_H

#include "object/disassembler.h"
#include "object/elf_file.h"

// Its size in bytes: up to the first branch within the function, or the first target of one.
uint32_t pm_entry_block_size(struct pm_disassembler *disassembler, const struct pm_elf *elf,
			     uint64_t start, uint32_t function_size);

#endif
