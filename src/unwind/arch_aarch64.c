#include "unwind/arch.h"

#define RETURN 0xd65f03c0

// add x29, sp, #N
static bool sets_frame_pointer(uint32_t instruction)
{
	return (instruction & 0xffc003ff) == 0x910003fd;
}

// bl or blr
static bool is_call(uint32_t instruction)
{
	return instruction >> 26 == 0x25 || (instruction & 0xfffffc1f) == 0xd63f0000;
}

// The link register holds the return address until the first call.
static enum pm_frame_state frame_state(struct pm_cursor function, size_t position, bool interrupted)
{
	function.swap = BYTE_ORDER != LITTLE_ENDIAN;
	struct pm_cursor here = function;
	pm_take(&here, position, 1);
	if (interrupted && pm_take_u32(&here) == RETURN)
		return PM_FRAME_NOT_YET;
	for (size_t at = 0; pm_left(&function); at += sizeof(uint32_t)) {
		uint32_t instruction = pm_take_u32(&function);
		if (sets_frame_pointer(instruction))
			return position <= at ? PM_FRAME_NOT_YET : PM_FRAME_READY;
		if (is_call(instruction))
			return PM_FRAME_ABSENT;
	}
	return interrupted ? PM_FRAME_NOT_YET : PM_FRAME_ABSENT;
}

// DWARF, perf and the signal frame all have x0 to x30 and then sp.
static const uint8_t in_order[] = {
	0,  1,	2,  3,	4,  5,	6,  7,	8,  9,	10, 11, 12, 13, 14, 15,
	16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
};

const struct pm_arch pm_arch_aarch64 = {
	.machine = EM_AARCH64,
	.word_size = 8,
	.register_count = 32,
	.sp = 31,
	.fp = 29,
	.link = 30,
	.pc = 32,
	.preserved = 0x3ff80000, // x19 to x29
	.perf_numbers = in_order,
	.perf_pc = 32,
	.signs_return_addresses = true,
	.system_call = { "\x01\x00\x00\xd4", 4 },
	.signal_frame = {
		.code = { "\x68\x11\x80\xd2\x01\x00\x00\xd4", 8 }, // mov x8, #139; svc #0
		.first_offset = 312,
		.slots = in_order,
		.pc_slot = 32,
	},
	.frame_state = frame_state,
};
