#include "object/disassembler.h"

#ifdef PM_WITH_CAPSTONE

#include "base/library.h"

#include <capstone/capstone.h>
#include <elf.h>
#include <stdio.h>

#define QUOTED(text) #text
#define FILE_OF_VERSION(major) "libcapstone.so." QUOTED(major)
#define ARM64_INSTRUCTION_SIZE 4

static struct {
	__typeof__(cs_open) *cs_open;
	__typeof__(cs_option) *cs_option;
	__typeof__(cs_malloc) *cs_malloc;
	__typeof__(cs_disasm_iter) *cs_disasm_iter;
	__typeof__(cs_free) *cs_free;
	__typeof__(cs_close) *cs_close;
} api;

static struct pm_library library = PM_LIBRARY(
	FILE_OF_VERSION(CS_API_MAJOR), PM_IMPORT(api, cs_open), PM_IMPORT(api, cs_option),
	PM_IMPORT(api, cs_malloc), PM_IMPORT(api, cs_disasm_iter), PM_IMPORT(api, cs_free),
	PM_IMPORT(api, cs_close));

const char *pm_disassembler_open(struct pm_disassembler *disassembler, unsigned machine,
				 bool intel_syntax)
{
	bool is_x86 = machine == EM_X86_64 || machine == EM_386;
	*disassembler = (struct pm_disassembler){ .machine = machine };
	if (!is_x86 && machine != EM_AARCH64)
		return "its CPU is not x86-64, x86 or aarch64; use that CPU's objdump";
	if (!pm_library_load(&library))
		return FILE_OF_VERSION(CS_API_MAJOR) " is not installed; install Capstone";
	cs_mode mode = !is_x86 ? CS_MODE_ARM : machine == EM_386 ? CS_MODE_32 : CS_MODE_64;
	if (api.cs_open(is_x86 ? CS_ARCH_X86 : CS_ARCH_ARM64, mode, &disassembler->handle))
		return "this build of Capstone lacks its CPU; install a full one";
	api.cs_option(disassembler->handle, CS_OPT_DETAIL, CS_OPT_ON);
	if (is_x86 && !intel_syntax)
		api.cs_option(disassembler->handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
	disassembler->instruction = pm_allocated(api.cs_malloc(disassembler->handle));
	return disassembler->instruction ? NULL : "memory ran out";
}

void pm_disassembler_close(struct pm_disassembler *disassembler)
{
	if (disassembler->instruction)
		api.cs_free(disassembler->instruction, 1);
	if (disassembler->handle)
		api.cs_close(&disassembler->handle);
}

// Takes the ModRM byte and the address that it describes.
static void take_x86_operand(struct pm_cursor *c)
{
	uint8_t modrm = pm_take_u8(c), mode = modrm >> 6, base = modrm & 7;
	if (mode != 3 && base == 4)
		base = pm_take_u8(c) & 7;
	pm_take(c, mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0, 1);
}

// The size of an instruction with a VEX or EVEX prefix, else 0. Capstone lacks many of AVX-512's,
// which glibc's string functions are made of, but they are all laid out alike.
static uint32_t x86_vector_size(struct pm_cursor c, bool is_64_bit)
{
	const uint8_t *start = c.at;
	uint8_t prefix = pm_take_u8(&c), first = pm_take_u8(&c);
	// In 32-bit code these bytes start older instructions, unless a register operand follows.
	if ((prefix != 0xc5 && prefix != 0xc4 && prefix != 0x62) || (!is_64_bit && first < 0xc0))
		return 0;
	unsigned map = prefix == 0xc5 ? 1 : first & 7;
	pm_take(&c, prefix == 0xc5 ? 0 : prefix == 0xc4 ? 1 : 2, 1);
	uint8_t opcode = pm_take_u8(&c);
	if (map != 1 || opcode != 0x77) // vzeroupper
		take_x86_operand(&c);
	if (map == 3 || (map == 1 && opcode && strchr("\x70\x71\x72\x73\xc2\xc4\xc5\xc6", opcode)))
		pm_take_u8(&c);
	return c.overrun || !map || map == 4 || map == 7 ? 0 : (uint32_t)(c.at - start);
}

static struct pm_decoded_instruction as_bytes(struct pm_disassembler *disassembler,
					      struct pm_cursor code, uint32_t size)
{
	struct pm_decoded_instruction decoded = { .mnemonic = PM_UNKNOWN_MNEMONIC,
						  .operands = disassembler->bytes + 1,
						  .size = (uint32_t)PM_MIN(size ?: 1,
									   pm_left(&code)),
						  .is_guess = !size };
	for (size_t i = 0, used = 0; i < decoded.size; i++)
		used += (size_t)snprintf(disassembler->bytes + used,
					 sizeof disassembler->bytes - used, ",0x%02x", code.at[i]);
	return decoded;
}

static bool is_branch(const cs_detail *detail)
{
	return memchr(detail->groups, CS_GRP_JUMP, detail->groups_count) ||
	       memchr(detail->groups, CS_GRP_CALL, detail->groups_count) ||
	       memchr(detail->groups, CS_GRP_BRANCH_RELATIVE, detail->groups_count);
}

static void find_target(const cs_insn *instruction, unsigned machine,
			struct pm_decoded_instruction *decoded)
{
	const cs_arm64 *arm64 = &instruction->detail->arm64;
	const cs_x86 *x86 = &instruction->detail->x86;
	if (machine == EM_AARCH64) {
		if (arm64->op_count && arm64->operands[arm64->op_count - 1].type == ARM64_OP_IMM)
			decoded->target = (uint64_t)arm64->operands[arm64->op_count - 1].imm;
	} else if (x86->op_count == 1 && x86->operands->type == X86_OP_IMM) {
		decoded->target = (uint64_t)x86->operands->imm;
	} else if (x86->op_count == 1 && x86->operands->type == X86_OP_MEM &&
		   x86->operands->mem.base == X86_REG_RIP) {
		decoded->slot = instruction->address + instruction->size +
				(uint64_t)x86->operands->mem.disp;
	}
}

struct pm_decoded_instruction pm_disassemble(struct pm_disassembler *disassembler,
					     struct pm_cursor code, uint64_t address)
{
	cs_insn *instruction = disassembler->instruction;
	const uint8_t *at = code.at;
	size_t left = pm_left(&code);
	uint32_t size = disassembler->machine == EM_AARCH64
				? ARM64_INSTRUCTION_SIZE
				: x86_vector_size(code, disassembler->machine == EM_X86_64);
	if (!api.cs_disasm_iter(disassembler->handle, &at, &left, &address, instruction) ||
	    (size && size != instruction->size))
		return as_bytes(disassembler, code, size);
	struct pm_decoded_instruction decoded = { .mnemonic = instruction->mnemonic,
						  .operands = instruction->op_str,
						  .size = instruction->size };
	if (is_branch(instruction->detail))
		find_target(instruction, disassembler->machine, &decoded);
	return decoded;
}

#else

const char *pm_disassembler_open(struct pm_disassembler *disassembler, unsigned machine,
				 bool intel_syntax)
{
	(void)intel_syntax;
	*disassembler = (struct pm_disassembler){ .machine = machine };
	return "perfmill was built without Capstone; install its headers and build again";
}

void pm_disassembler_close(struct pm_disassembler *disassembler)
{
	(void)disassembler;
}

struct pm_decoded_instruction pm_disassemble(struct pm_disassembler *disassembler,
					     struct pm_cursor code, uint64_t address)
{
	(void)disassembler, (void)code, (void)address;
	abort(); // none is ever open
}

#endif
