#include "unwind/machine.h"

static uint64_t bit(unsigned number)
{
	return (uint64_t)1 << number;
}

static bool follow(struct pm_machine *machine, const struct pm_rule *rule, const uint64_t *cfa,
		   uint64_t *value)
{
	unsigned word = machine->arch->word_size;
	uint64_t found = 0;
	bool valid = false;
	switch (rule->kind) {
	case PM_RULE_AT_CFA:
	case PM_RULE_CFA:
		valid = cfa;
		found = cfa ? *cfa + (uint64_t)rule->offset : 0;
		break;
	case PM_RULE_REGISTER:
		valid = pm_machine_get(machine, rule->source, &found);
		found += (uint64_t)rule->offset;
		break;
	case PM_RULE_AT_EXPRESSION:
	case PM_RULE_EXPRESSION:
		valid = pm_machine_evaluate(machine, rule->ops, rule->op_count, cfa, &found);
		break;
	default:
		break;
	}
	*value = word == 8 ? found : (uint32_t)found;
	if (valid && (rule->kind == PM_RULE_AT_CFA || rule->kind == PM_RULE_AT_EXPRESSION))
		return pm_machine_read(machine, *value, word, value);
	return valid;
}

// After a frame without unwind data, a CPU with a link register does not know its stack pointer.
// But the frame pointer points to where this row says that its own old value was saved.
static bool cfa_from_frame_record(const struct pm_machine *machine, const struct pm_unwind_row *row,
				  uint64_t *cfa)
{
	const struct pm_arch *arch = machine->arch;
	for (const struct pm_rule *rule = row->rules; rule < row->rules + row->rule_count; rule++)
		if (rule->target == arch->fp && rule->kind == PM_RULE_AT_CFA &&
		    !(machine->known & bit(arch->sp)) && pm_machine_get(machine, arch->fp, cfa)) {
			*cfa -= (uint64_t)rule->offset;
			return true;
		}
	return false;
}

bool pm_machine_apply(struct pm_machine *machine, const struct pm_unwind_row *row)
{
	const struct pm_arch *arch = machine->arch;
	uint64_t cfa, pc, values[PM_MAX_REGISTERS];
	machine->missed = 0;
	if (!(follow(machine, &row->cfa, NULL, &cfa) ||
	      cfa_from_frame_record(machine, row, &cfa)) ||
	    !follow(machine, &row->pc, &cfa, &pc))
		return false;

	uint64_t found = 0, known = machine->known | bit(arch->sp);
	if (row->guessed)
		known &= bit(arch->fp) | (arch->link == PM_NO_REGISTER ? bit(arch->sp) : 0);
	for (uint32_t i = 0; i < row->rule_count; i++) {
		uint64_t target = bit(row->rules[i].target);
		machine->missed = UINT64_MAX;
		if (follow(machine, &row->rules[i], &cfa, &values[i]))
			found |= target;
		// Rows do not follow an epilogue's pops: what lies below the stack is back in
		// place.
		else if (machine->missed >= machine->stack_start)
			known &= ~target;
	}
	machine->registers[arch->sp] = cfa;
	for (uint32_t i = 0; i < row->rule_count; i++)
		if (found & bit(row->rules[i].target))
			machine->registers[row->rules[i].target] = values[i];
	// A call has overwritten the link register; a signal has not.
	if (arch->link != PM_NO_REGISTER && !row->signal) {
		known &= ~bit(arch->link);
		found &= ~bit(arch->link);
	}
	machine->known = known | found;
	machine->pc = pc;
	return true;
}
