// A stack is first walked with three registers and compact steps. If a frame needs more, the walk
// starts again with all registers and whole rows.
#include "unwind/unwind.h"

#include "unwind/machine.h"

#define COMPLETE 0
#define NEEDS_ALL_REGISTERS (-1)
// No frame is larger than a stack usually is, so a further address lies on another.
#define MAX_FRAME_SIZE (8 * PM_MIB)
// What the kernel puts between an interrupted function and a handler on the same stack.
#define MAX_SIGNAL_FRAME_SIZE (32 * PM_KIB)

struct walk {
	struct pm_resolver *resolver;
	pm_space space;
	const struct pm_user_state *state;
	struct pm_unwound *out;
	// The frames up to a function that may keep no frame pointer, while those found by way of
	// it are in doubt; otherwise 0.
	size_t sure;
};

bool pm_user_register(const struct pm_user_state *state, unsigned number, uint64_t *value)
{
	uint64_t bit = (uint64_t)1 << number;
	if (!state->registers || !(state->register_mask & bit))
		return false;
	size_t position = (size_t)__builtin_popcountll(state->register_mask & (bit - 1));
	*value = pm_load_u64(state->registers + position * sizeof *value, state->swap);
	return true;
}

// A signature fills the bits above the address, and kernels differ in how many the address has.
static uint64_t without_signature(const struct walk *walk, uint64_t address)
{
	static const unsigned widths[] = { 48, 52, 47, 42, 39, 36 };
	for (size_t i = 0; i < PM_COUNT(widths); i++) {
		uint64_t bare = address & (((uint64_t)1 << widths[i]) - 1);
		if (pm_resolve(walk->resolver, walk->space, bare, PM_RETURN_ADDRESS)->site)
			return bare;
	}
	return address;
}

// Why a step failed that wanted to read missed, from a frame at sp.
static int reason_for(const struct walk *walk, const struct pm_machine *machine, uint64_t sp,
		      bool guessed)
{
	uint64_t missed = machine->missed;
	bool beyond_dump = missed >= sp && missed - sp < MAX_FRAME_SIZE;
	if (beyond_dump && walk->state->stack_size >= walk->state->stack_room)
		return PM_STOP_DUMP_TOO_SHORT;
	if (beyond_dump && (!guessed || !walk->state->stack_size))
		return PM_STOP_NO_DUMP;
	if (guessed || !missed)
		return PM_STOP_NO_UNWIND_DATA;
	// After its last pop, an epilogue's row may still look just below the stack.
	return sp - missed < 4 * PM_KIB ? PM_STOP_NO_DUMP : PM_STOP_OTHER_STACK;
}

struct frame {
	uint64_t pc, sp, fp;
	bool interrupted, guessed;
};

PM_INLINE bool step_compactly(struct pm_machine *machine, struct pm_step step, unsigned word,
			      struct frame *frame)
{
	uint64_t cfa =
		(step.kind == PM_STEP_FROM_SP ? frame->sp : frame->fp) + (uint64_t)step.cfa_offset;
	if (PM_UNLIKELY(!step.pc_offset))
		frame->pc = machine->registers[machine->arch->link];
	else if (!pm_machine_read(machine, cfa + (uint64_t)step.pc_offset, word, &frame->pc))
		return false;
	// If this is not in the dump, an epilogue has already put it back.
	if (step.fp_offset)
		pm_machine_read(machine, cfa + (uint64_t)step.fp_offset, word, &frame->fp);
	frame->sp = cfa;
	frame->interrupted = false;
	return true;
}

static bool step_by_row(const struct walk *walk, struct pm_machine *machine, uint32_t known,
			struct frame *frame)
{
	const struct pm_unwind_row *row = pm_resolver_row(walk->resolver, known);
	machine->pc = frame->pc;
	if (!row || !pm_machine_apply(machine, row))
		return false;
	frame->pc = machine->pc;
	frame->sp = machine->registers[machine->arch->sp];
	frame->interrupted = row->signal;
	return true;
}

// How compiled code with unwind data made the call whose return address is at slot.
static enum pm_call compiled_call_at(const struct walk *walk, struct pm_machine *machine,
				     uint64_t slot, bool *is_code)
{
	uint64_t pc = 0, address;
	pm_machine_read(machine, slot, machine->arch->word_size, &pc);
	const struct pm_resolved *caller =
		pm_resolve(walk->resolver, walk->space, pc, PM_UNWINDING);
	*is_code = caller->site != PM_UNKNOWN_SITE;
	const struct pm_elf *elf =
		caller->step.guessed ? NULL
				     : pm_resolver_code(walk->resolver, caller->site, &address);
	return elf ? machine->arch->call_before(elf, address + 1) : PM_CALL_UNKNOWN;
}

// Compiled code reaches generated code only by an indirect call. If the frame pointer leads to a
// direct one, or nowhere, it is an outer function's. Then this may be a trampoline with a frame of
// a word at most, as Python's are. Returns the words of its frame with the return address, 0 to
// follow the frame pointer, or -1 for no way on.
static int size_generated_frame(const struct walk *walk, struct pm_machine *machine,
				struct frame frame)
{
	unsigned word = machine->arch->word_size;
	bool is_code;
	enum pm_call by_frame_pointer = compiled_call_at(walk, machine, frame.fp + word, &is_code);
	if (is_code && frame.fp >= frame.sp && by_frame_pointer != PM_CALL_DIRECT)
		return 0;
	for (unsigned padding = !frame.interrupted; padding <= 1; padding++)
		if (compiled_call_at(walk, machine, frame.sp + (uint64_t)padding * word,
				     &is_code) == PM_CALL_INDIRECT)
			return (int)padding + 1;
	return by_frame_pointer == PM_CALL_DIRECT ? -1 : 0;
}

static void step_over_words(struct pm_machine *machine, unsigned words, struct frame *frame)
{
	unsigned word = machine->arch->word_size;
	frame->sp += (uint64_t)words * word;
	pm_machine_read(machine, frame->sp - word, word, &frame->pc);
	frame->interrupted = false;
	machine->registers[machine->arch->sp] = frame->sp;
}

// Go switches stacks in functions whose unwind data does not say so. Elsewhere 0 marks the root.
static int reason_for_stray(const struct walk *walk, struct frame frame)
{
	uint64_t address;
	const struct pm_elf *elf =
		pm_resolver_code(walk->resolver, walk->out->sites[walk->out->count - 1], &address);
	if (frame.guessed)
		return PM_STOP_NO_UNWIND_DATA;
	return pm_is_go(elf) ? PM_STOP_OTHER_STACK : frame.pc ? PM_STOP_BAD_ADDRESS : COMPLETE;
}

static uint64_t fingerprint(const struct pm_machine *machine)
{
	uint64_t hash = 0;
	for (uint64_t left = machine->arch->preserved & machine->known; left; left &= left - 1)
		hash = (hash ^ hash >> 29 ^ machine->registers[__builtin_ctzll(left)]) *
		       0x9e3779b97f4a7c15;
	return hash;
}

PM_INLINE int walk_stack(struct walk *walk, struct pm_machine *machine, unsigned word, bool by_rows)
{
	const struct pm_arch *arch = machine->arch;
	struct pm_unwound *out = walk->out;
	struct frame frame = { machine->pc, machine->stack_start, machine->registers[arch->fp],
			       true, false };
	bool left_stack = false;
	walk->sure = 0;
	for (size_t depth = 0; depth < PM_MAX_UNWOUND; depth++) {
		const struct pm_resolved *entry = pm_resolve(walk->resolver, walk->space, frame.pc,
							     PM_UNWINDING | frame.interrupted);
		if (PM_UNLIKELY(entry->site == PM_UNKNOWN_SITE && depth))
			return reason_for_stray(walk, frame);
		out->sites[depth] = entry->site;
		if (PM_UNLIKELY(out->addresses))
			out->addresses[depth] = frame.pc;
		if (by_rows && out->identities)
			out->identities[depth] =
				(struct pm_frame_identity){ frame.sp, fingerprint(machine) };
		out->count = depth + 1;

		struct pm_step step = entry->step;
		uint32_t row = entry->known;
		// An engine's built-in code runs under its caller's frame pointer. In compiled
		// code, a frame pointer that leads straight to more of it has skipped frames.
		if (PM_UNLIKELY(step.guessed))
			walk->sure = !step.doubtful ? 0 : walk->sure ?: out->count;
		else if (PM_UNLIKELY(walk->sure))
			return PM_STOP_NO_UNWIND_DATA;
		if (PM_UNLIKELY(step.kind >= PM_STEP_ROOT))
			return step.kind == PM_STEP_ROOT ? COMPLETE : step.cfa_offset;
		if (!by_rows &&
		    PM_UNLIKELY(step.kind == PM_STEP_BY_ROW || (!step.pc_offset && depth)))
			return NEEDS_ALL_REGISTERS;
		struct frame callee = frame;
		frame.guessed = step.guessed;
		if (PM_UNLIKELY(step.generated) && arch->call_before) {
			frame.fp = by_rows ? machine->registers[arch->fp] : frame.fp;
			int words = size_generated_frame(walk, machine, frame);
			if (words < 0)
				return PM_STOP_NO_UNWIND_DATA;
			if (words) {
				step_over_words(machine, (unsigned)words, &frame);
				continue;
			}
		}
		if (by_rows ? !step_by_row(walk, machine, row, &frame)
			    : !step_compactly(machine, step, word, &frame))
			return left_stack ? PM_STOP_OTHER_STACK
					  : reason_for(walk, machine, callee.sp, frame.guessed);
		if (by_rows && frame.interrupted)
			left_stack = frame.sp - callee.sp > MAX_SIGNAL_FRAME_SIZE;
		else if (PM_UNLIKELY(frame.sp < callee.sp + !callee.interrupted))
			return frame.guessed ? PM_STOP_NO_UNWIND_DATA : PM_STOP_OTHER_STACK;
		if (PM_UNLIKELY(arch->signs_return_addresses))
			frame.pc = without_signature(walk, frame.pc);
	}
	return PM_STOP_BAD_ADDRESS;
}

static void load_register(struct pm_machine *machine, const struct pm_user_state *state,
			  unsigned number)
{
	uint64_t value = 0;
	if (number == PM_NO_REGISTER)
		return;
	machine->known |=
		(uint64_t)pm_user_register(state, machine->arch->perf_numbers[number], &value)
		<< number;
	machine->registers[number] = machine->arch->word_size == 8 ? value : (uint32_t)value;
}

enum pm_stop_reason pm_unwind(struct pm_resolver *resolver, pm_space space,
			      const struct pm_user_state *state, struct pm_unwound *out)
{
	const struct pm_arch *arch = resolver->arch;
	struct walk walk = { resolver, space, state, out, 0 };
	struct pm_machine machine; // too large to clear for every sample
	machine.arch = arch;
	machine.known = machine.missed = 0;
	out->count = 0;
	load_register(&machine, state, arch->sp);
	if (!machine.known || !pm_user_register(state, arch->perf_pc, &machine.pc))
		return PM_STOP_NO_DUMP;
	load_register(&machine, state, arch->fp);
	load_register(&machine, state, arch->link);
	machine.stack = state->stack;
	machine.stack_start = machine.registers[arch->sp];
	machine.stack_size = state->stack_size;
	machine.swap = state->swap;

	int reason = out->identities	    ? NEEDS_ALL_REGISTERS
		     : arch->word_size == 8 ? walk_stack(&walk, &machine, 8, false)
					    : walk_stack(&walk, &machine, 4, false);
	if (reason == NEEDS_ALL_REGISTERS) {
		for (unsigned number = 0; number < arch->register_count; number++)
			load_register(&machine, state, number);
		reason = walk_stack(&walk, &machine, arch->word_size, true);
	}
	out->count = walk.sure ?: out->count;
	return walk.sure ? PM_STOP_NO_UNWIND_DATA : (enum pm_stop_reason)reason;
}

bool pm_unsaved_return_address(struct pm_resolver *resolver, pm_space space,
			       const struct pm_user_state *state, uint64_t pc, uint64_t *address)
{
	const struct pm_arch *arch = resolver->arch;
	if (arch->link == PM_NO_REGISTER ||
	    !pm_user_register(state, arch->perf_numbers[arch->link], address))
		return false;
	const struct pm_resolved *entry =
		pm_resolve(resolver, space, pc, PM_UNWINDING | PM_INTERRUPTED);
	const struct pm_unwind_row *row =
		entry->step.kind < PM_STEP_ROOT ? pm_resolver_row(resolver, entry->known) : NULL;
	*address =
		without_signature(&(struct walk){ .resolver = resolver, .space = space }, *address);
	return row && row->pc.kind == PM_RULE_REGISTER && row->pc.source == arch->link;
}
