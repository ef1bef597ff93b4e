// The DWARF expressions that call frame information may hold.
#include "unwind/machine.h"

#include <dwarf.h>

#define STACK_SIZE 32
#define MAX_STEPS 1000

// Failure sticks, as with a cursor.
struct stack {
	uint64_t values[STACK_SIZE];
	size_t count;
	bool failed, narrow;
};

static void push(struct stack *stack, uint64_t value)
{
	stack->failed |= stack->count == STACK_SIZE;
	if (!stack->failed)
		stack->values[stack->count++] = stack->narrow ? (uint64_t)(int32_t)value : value;
}

static uint64_t peek(struct stack *stack, uint64_t depth)
{
	stack->failed |= depth >= stack->count;
	return stack->failed ? 0 : stack->values[stack->count - 1 - depth];
}

static uint64_t pop(struct stack *stack)
{
	uint64_t value = peek(stack, 0);
	stack->count -= !stack->failed;
	return value;
}

static bool combine(uint8_t atom, uint64_t a, uint64_t b, uint64_t *result)
{
	int64_t signed_a = (int64_t)a, signed_b = (int64_t)b;
	// clang-format off
	switch (atom) {
	case DW_OP_and:   *result = a & b; return true;
	case DW_OP_or:    *result = a | b; return true;
	case DW_OP_xor:   *result = a ^ b; return true;
	case DW_OP_plus:  *result = a + b; return true;
	case DW_OP_minus: *result = a - b; return true;
	case DW_OP_mul:   *result = a * b; return true;
	case DW_OP_mod:   *result = b ? a % b : 0; return b;
	case DW_OP_div:   *result = b + 1 > 1 ? (uint64_t)(signed_a / signed_b) : -a; return b;
	case DW_OP_shl:   *result = b < 64 ? a << b : 0; return true;
	case DW_OP_shr:   *result = b < 64 ? a >> b : 0; return true;
	case DW_OP_shra:  *result = (uint64_t)(signed_a >> PM_MIN(b, 63)); return true;
	case DW_OP_eq:    *result = a == b; return true;
	case DW_OP_ne:    *result = a != b; return true;
	case DW_OP_lt:    *result = signed_a < signed_b; return true;
	case DW_OP_le:    *result = signed_a <= signed_b; return true;
	case DW_OP_gt:    *result = signed_a > signed_b; return true;
	case DW_OP_ge:    *result = signed_a >= signed_b; return true;
	default:          return false;
	}
	// clang-format on
}

static void push_register(struct stack *stack, const struct pm_machine *machine, uint64_t number,
			  uint64_t offset)
{
	uint64_t value = 0;
	stack->failed |= !pm_machine_get(machine, number, &value);
	push(stack, value + offset);
}

static void dereference(struct stack *stack, struct pm_machine *machine, uint64_t size)
{
	uint64_t address = pop(stack), value = 0;
	stack->failed = stack->failed || (size != 4 && size != 8) ||
			!pm_machine_read(machine, stack->narrow ? (uint32_t)address : address,
					 (unsigned)size, &value);
	push(stack, value);
}

// Moves the top of the stack down past depth others.
static void sink(struct stack *stack, size_t depth)
{
	peek(stack, depth);
	if (stack->failed)
		return;
	uint64_t *first = &stack->values[stack->count - 1 - depth], top = first[depth];
	memmove(first + 1, first, depth * sizeof *first);
	*first = top;
}

static void run(struct stack *stack, struct pm_machine *machine, const Dwarf_Op *op)
{
	uint64_t value = 0;
	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		push(stack, op->atom - DW_OP_lit0);
		break;
	case DW_OP_const1u ... DW_OP_consts:
		push(stack, op->number);
		break;
	case DW_OP_breg0 ... DW_OP_breg31:
		push_register(stack, machine, op->atom - DW_OP_breg0, op->number);
		break;
	case DW_OP_bregx:
		push_register(stack, machine, op->number, op->number2);
		break;
	case DW_OP_deref:
	case DW_OP_deref_size:
		dereference(stack, machine,
			    op->atom == DW_OP_deref ? machine->arch->word_size : op->number);
		break;
	case DW_OP_dup:
	case DW_OP_over:
	case DW_OP_pick:
		push(stack,
		     peek(stack, op->atom == DW_OP_pick ? op->number : op->atom == DW_OP_over));
		break;
	case DW_OP_drop:
		pop(stack);
		break;
	case DW_OP_swap:
	case DW_OP_rot:
		sink(stack, op->atom == DW_OP_swap ? 1 : 2);
		break;
	case DW_OP_plus_uconst:
		push(stack, pop(stack) + op->number);
		break;
	case DW_OP_abs:
	case DW_OP_neg:
		value = pop(stack);
		push(stack, op->atom == DW_OP_neg || (int64_t)value < 0 ? -value : value);
		break;
	case DW_OP_not:
		push(stack, ~pop(stack));
		break;
	case DW_OP_nop:
		break;
	default: {
		uint64_t right = pop(stack), left = pop(stack);
		stack->failed |= !combine(op->atom, left, right, &value);
		push(stack, value);
	}
	}
}

// Jumps count bytes from the end of their own three.
static size_t jump_target(const Dwarf_Op *ops, size_t count, const Dwarf_Op *jump)
{
	uint64_t offset = jump->offset + 3 + (uint64_t)(int16_t)jump->number;
	size_t target = 0;
	while (target < count &&
	       (ops[target].offset != offset || ops[target].atom == DW_OP_call_frame_cfa))
		target++;
	return target;
}

bool pm_machine_evaluate(struct pm_machine *machine, const Dwarf_Op *ops, size_t count,
			 const uint64_t *cfa, uint64_t *result)
{
	struct stack stack = { .narrow = machine->arch->word_size == 4 };
	for (size_t next = 0, steps = 0; next < count && !stack.failed; steps++) {
		const Dwarf_Op *op = &ops[next++];
		if (steps == MAX_STEPS || (op->atom == DW_OP_call_frame_cfa && !cfa))
			return false;
		if (op->atom == DW_OP_call_frame_cfa)
			push(&stack, *cfa);
		else if (op->atom != DW_OP_skip && op->atom != DW_OP_bra)
			run(&stack, machine, op);
		else if (op->atom == DW_OP_skip || pop(&stack))
			next = jump_target(ops, count, op);
	}
	*result = pop(&stack);
	return !stack.failed;
}
