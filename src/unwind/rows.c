#include "unwind/rows.h"

#include "object/plt.h"

// The dynamic linker's entry code is this short, and has no unwind data.
#define ENTRY_CODE_SIZE 96
// How many bytes after its system call clone() takes to return.
#define CLONE_TAIL_SIZE 12

static const struct pm_unwind_row root_row = { .pc.kind = PM_RULE_UNDEFINED };

static struct pm_rule at_cfa(uint8_t target, int64_t offset)
{
	return (struct pm_rule){ PM_RULE_AT_CFA, .target = target, .offset = offset };
}

static struct pm_rule in_register(uint8_t source, int64_t offset)
{
	return (struct pm_rule){ PM_RULE_REGISTER, .source = source, .offset = offset };
}

// pushed words lie between the stack pointer and the return address.
static void entry_row(const struct pm_arch *arch, int64_t pushed, struct pm_unwind_row *row)
{
	int64_t word = arch->word_size;
	bool linked = arch->link != PM_NO_REGISTER;
	*row = (struct pm_unwind_row){
		.cfa = in_register(arch->sp, linked ? 0 : (pushed + 1) * word),
		.pc = linked ? in_register(arch->link, 0) : at_cfa(0, -word),
	};
}

void pm_frame_pointer_row(const struct pm_arch *arch, struct pm_unwind_row *row)
{
	int64_t word = arch->word_size;
	*row = (struct pm_unwind_row){
		.cfa = in_register(arch->fp, 2 * word),
		.pc = at_cfa(0, -word),
		.guessed = true,
		.rule_count = 1,
		.rules = { at_cfa(arch->fp, -2 * word) },
	};
}

static bool has_code_at(const struct pm_elf *elf, uint64_t address, struct pm_text code)
{
	struct pm_cursor there = pm_elf_code(elf, address);
	return code.length && pm_left(&there) >= code.length &&
	       memcmp(there.at, code.at, code.length) == 0;
}

static void signal_row(const struct pm_arch *arch, struct pm_unwind_row *row)
{
	const struct pm_signal_frame *frame = &arch->signal_frame;
	*row = (struct pm_unwind_row){
		.cfa = in_register(arch->sp, frame->first_offset),
		.pc = at_cfa(0, (int64_t)frame->pc_slot * arch->word_size),
		.signal = true,
		.rule_count = arch->register_count,
	};
	for (uint8_t i = 0; i < arch->register_count; i++)
		row->rules[i] = at_cfa(i, (int64_t)frame->slots[i] * arch->word_size);
}

static bool in_signal_return(const struct pm_arch *arch, const struct pm_elf *elf, uint64_t address,
			     bool interrupted)
{
	struct pm_text code = arch->signal_frame.code;
	if (!interrupted)
		return has_code_at(elf, address + 1, code);
	return has_code_at(elf, address, code) || has_code_at(elf, address - code.length, code) ||
	       has_code_at(elf, address - code.length + arch->system_call.length, code);
}

// glibc ends the data before the call, as the child has another stack. For the parent it holds on.
static bool row_after_clone(struct pm_cfi *cfi, const struct pm_arch *arch, uint64_t address,
			    struct pm_unwind_row *row)
{
	for (uint64_t back = 0; back <= CLONE_TAIL_SIZE; back++)
		if (has_code_at(cfi->binary->code, address - back, arch->system_call))
			return pm_cfi_row(cfi, address - back - 1, arch->register_count, row);
	return false;
}

static void row_from_prologue(struct pm_binary *binary, const struct pm_arch *arch,
			      uint64_t address, bool interrupted, struct pm_unwind_row *row)
{
	enum pm_frame_state state = PM_FRAME_READY; // without symbols there is nothing to go by
	struct pm_extent function;
	if (pm_binary_function(binary, address, &function)) {
		struct pm_cursor code = pm_elf_code(binary->code, function.start);
		code = pm_take_part(&code, function.end - function.start);
		state = arch->frame_state(code, address - function.start, interrupted);
	}
	if (state == PM_FRAME_READY || state == PM_FRAME_ABSENT)
		pm_frame_pointer_row(arch, row);
	else
		entry_row(arch, state == PM_FRAME_PUSHED, row);
	row->guessed = true;
	row->doubtful = state == PM_FRAME_ABSENT;
}

// Rows may lag behind an epilogue. A return address that lies below the stack has been reloaded.
static void follow_epilogue(const struct pm_arch *arch, struct pm_unwind_row *row)
{
	if (arch->link != PM_NO_REGISTER && row->cfa.kind == PM_RULE_REGISTER &&
	    row->cfa.source == arch->sp && row->pc.kind == PM_RULE_AT_CFA &&
	    (int64_t)((uint64_t)row->cfa.offset + (uint64_t)row->pc.offset) < 0) {
		row->pc = in_register(arch->link, 0);
		row->rule_count = 0;
	}
}

bool pm_find_row(struct pm_cfi *cfi, const struct pm_arch *arch, uint64_t offset, bool interrupted,
		 struct pm_unwind_row *row)
{
	const struct pm_elf *elf = cfi->binary->code;
	uint64_t address;
	if (elf->header.e_machine != arch->machine || !pm_elf_address(elf, offset, &address))
		return false;
	if (pm_binary_is_go_root(cfi->binary, address)) {
		*row = root_row;
		return true;
	}
	if (pm_cfi_row(cfi, address, arch->register_count, row)) {
		follow_epilogue(arch, row);
		return true;
	}

	struct pm_extent function;
	if (in_signal_return(arch, elf, address, interrupted)) {
		signal_row(arch, row);
	} else if (pm_in_plt(elf, address)) {
		int pushed = pm_plt_pushed_words(elf, address);
		entry_row(arch, pushed, row);
		return pushed >= 0;
	} else if (elf->header.e_entry &&
		   (pm_binary_function(cfi->binary, address, &function)
			    ? function.start == elf->header.e_entry
			    : address - elf->header.e_entry < ENTRY_CODE_SIZE)) {
		*row = root_row;
	} else if (!interrupted || !row_after_clone(cfi, arch, address, row)) {
		row_from_prologue(cfi->binary, arch, address, interrupted, row);
	}
	return true;
}
