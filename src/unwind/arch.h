// What unwinding needs to know about a CPU. Registers have their DWARF numbers.
#ifndef PM_UNWIND_ARCH_H
#define PM_UNWIND_ARCH_H

#include "object/cfi.h"

#define PM_NO_REGISTER UINT8_MAX

// Where a function without unwind data stands with its frame pointer.
enum pm_frame_state {
	PM_FRAME_ABSENT,  // it does not keep one
	PM_FRAME_NOT_YET, // or no longer
	PM_FRAME_PUSHED,  // the caller's is saved, but still in the register
	PM_FRAME_READY,
};

enum pm_call {
	PM_CALL_UNKNOWN,
	PM_CALL_DIRECT,
	PM_CALL_INDIRECT
};

// The code that returns from a signal handler, for C libraries that give it no unwind data.
struct pm_signal_frame {
	struct pm_text code;
	uint16_t first_offset; // of the saved registers, from the stack pointer
	const uint8_t *slots;  // by register
	uint8_t pc_slot;
};

struct pm_arch {
	uint16_t machine;
	uint8_t word_size, register_count;
	uint8_t sp, fp, link, pc;
	uint32_t preserved;	     // a bit for each register that a call leaves as it was
	const uint8_t *perf_numbers; // by register
	uint8_t perf_pc;
	bool signs_return_addresses;
	// A system call that ends a function's unwind data, as it does in glibc's clone().
	struct pm_text system_call;
	struct pm_signal_frame signal_frame;
	// function has the whole code. If interrupted, position is an instruction that is yet to
	// run; otherwise it lies in a call.
	enum pm_frame_state (*frame_state)(struct pm_cursor function, size_t position,
					   bool interrupted);
	// The call that returns to address. NULL for a CPU with a link register.
	enum pm_call (*call_before)(const struct pm_elf *elf, uint64_t address);
};

extern const struct pm_arch pm_arch_x86_64, pm_arch_i386, pm_arch_aarch64;

// For a kernel's architecture as uname names it, and a task's width. NULL if not supported.
const struct pm_arch *pm_arch_find(const char *kernel_arch, bool is_64_bit);

#endif
