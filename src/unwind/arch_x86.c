#include "unwind/arch.h"

#define PUSH_FP 0x55
#define RETURN 0xc3
#define CALL 0xe8
#define LONGEST_CALL 7
// Compilers put stack checks and early exits before the prologue, and other work inside it.
#define PROLOGUE_REACH 96
#define PROLOGUE_SPREAD 40

// mov %rsp, %rbp in either encoding. Without its prefix it is mov %esp, %ebp.
static bool sets_frame_pointer(const uint8_t *code)
{
	return (code[0] == 0x89 && code[1] == 0xe5) || (code[0] == 0x8b && code[1] == 0xec);
}

static enum pm_frame_state frame_state(struct pm_cursor function, size_t position, bool interrupted)
{
	const uint8_t *code = function.at;
	size_t size = pm_left(&function);
	if (interrupted && (!position || (position < size && code[position] == RETURN)))
		return PM_FRAME_NOT_YET;
	size_t push = SIZE_MAX;
	for (size_t at = 0; at + 1 < PM_MIN(size, PROLOGUE_REACH); at++) {
		if (code[at] == PUSH_FP && (push == SIZE_MAX || at - push > PROLOGUE_SPREAD))
			push = at;
		if (push < at && at - push <= PROLOGUE_SPREAD && sets_frame_pointer(code + at))
			return position <= push ? PM_FRAME_NOT_YET
			       : position <= at ? PM_FRAME_PUSHED
						: PM_FRAME_READY;
	}
	return PM_FRAME_ABSENT;
}

// Of call *OPERAND, from the bytes after its opcode.
static size_t indirect_call_size(uint8_t mode, uint8_t index)
{
	bool indexed = mode >> 6 != 3 && (mode & 7) == 4;
	bool absolute = mode >> 6 == 0 && ((indexed ? index : mode) & 7) == 5;
	return 2 + indexed + (mode >> 6 == 1 ? 1 : mode >> 6 == 2 || absolute ? 4 : 0);
}

static enum pm_call call_before(const struct pm_elf *elf, uint64_t address)
{
	struct pm_cursor code = pm_elf_code(elf, address - LONGEST_CALL);
	if (!pm_take(&code, LONGEST_CALL, 1))
		return PM_CALL_UNKNOWN;
	const uint8_t *end = code.at;
	struct pm_cursor target =
		pm_elf_code(elf, address + (uint64_t)(int32_t)pm_load_u32(end - 4, elf->swap));
	if (end[-5] == CALL && pm_left(&target))
		return PM_CALL_DIRECT;
	for (size_t size = 2; size <= LONGEST_CALL; size++) {
		const uint8_t *call = end - size;
		if (call[0] == 0xff && (call[1] >> 3 & 7) == 2 &&
		    indirect_call_size(call[1], size > 2 ? call[2] : 0) == size)
			return PM_CALL_INDIRECT;
	}
	return PM_CALL_UNKNOWN;
}

// rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8 to r15
const struct pm_arch pm_arch_x86_64 = {
	.machine = EM_X86_64,
	.word_size = 8,
	.register_count = 16,
	.sp = 7,
	.fp = 6,
	.link = PM_NO_REGISTER,
	.pc = 16,
	.preserved = 0xf048, // rbx, rbp, r12 to r15
	.perf_numbers = (const uint8_t[]){ 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23 },
	.perf_pc = 8,
	.system_call = { "\x0f\x05", 2 },
	.signal_frame = {
		.code = { "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05", 9 }, // mov $15, %rax; syscall
		.first_offset = 40,
		.slots = (const uint8_t[]){ 13, 12, 14, 11, 9, 8, 10, 15, 0, 1, 2, 3, 4, 5, 6, 7 },
		.pc_slot = 16,
	},
	.frame_state = frame_state,
	.call_before = call_before,
};

// eax, ecx, edx, ebx, esp, ebp, esi, edi
const struct pm_arch pm_arch_i386 = {
	.machine = EM_386,
	.word_size = 4,
	.register_count = 8,
	.sp = 4,
	.fp = 5,
	.link = PM_NO_REGISTER,
	.pc = 8,
	.preserved = 0xe8, // ebx, ebp, esi, edi
	.perf_numbers = (const uint8_t[]){ 0, 2, 3, 1, 7, 6, 4, 5 },
	.perf_pc = 8,
	.system_call = { "\xcd\x80", 2 },
	.frame_state = frame_state,
	.call_before = call_before,
};
