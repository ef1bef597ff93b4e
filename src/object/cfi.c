// libdw runs the CFI programs. It reports each rule as an expression, which is made a rule again.
#include "object/cfi.h"

#include <dwarf.h>

static struct pm_rule in_register(Dwarf_Word source, Dwarf_Word offset)
{
	if (source >= PM_MAX_REGISTERS)
		return (struct pm_rule){ .kind = PM_RULE_UNDEFINED };
	return (struct pm_rule){ PM_RULE_REGISTER, .source = (uint8_t)source,
				 .offset = (int64_t)offset };
}

static struct pm_rule expression(enum pm_rule_kind kind, const Dwarf_Op *ops, size_t count)
{
	return (struct pm_rule){ kind, .op_count = (uint32_t)count, .ops = ops };
}

static struct pm_rule cfa_rule(Dwarf_Frame *frame)
{
	Dwarf_Op *ops;
	size_t count;
	if (dwarf_frame_cfa(frame, &ops, &count) != 0 || !count)
		return (struct pm_rule){ .kind = PM_RULE_UNDEFINED };
	if (count == 1 && ops->atom == DW_OP_bregx)
		return in_register(ops->number, ops->number2);
	return expression(PM_RULE_EXPRESSION, ops, count);
}

static struct pm_rule register_rule(Dwarf_Frame *frame, int target)
{
	Dwarf_Op simple[3], *ops = simple;
	size_t count;
	if (dwarf_frame_register(frame, target, simple, &ops, &count) != 0 || !count)
		return (struct pm_rule){ .kind = ops ? PM_RULE_UNDEFINED : PM_RULE_SAME };
	bool is_value = ops[count - 1].atom == DW_OP_stack_value;
	count -= is_value;
	if (ops != simple)
		return expression(is_value ? PM_RULE_EXPRESSION : PM_RULE_AT_EXPRESSION, ops,
				  count);
	if (ops->atom == DW_OP_regx)
		return in_register(ops->number, 0);
	return (struct pm_rule){ is_value ? PM_RULE_CFA : PM_RULE_AT_CFA,
				 .offset = count > 1 ? (int64_t)ops[1].number : 0 };
}

static bool read_row(Dwarf_CFI *table, uint64_t address, unsigned register_count,
		     struct pm_unwind_row *row)
{
	PM_AUTO_FREE Dwarf_Frame *frame = NULL;
	if (!table || dwarf_cfi_addrframe(table, address, &frame) != 0)
		return false;
	int return_column = dwarf_frame_info(frame, NULL, NULL, &row->signal);
	row->cfa = cfa_rule(frame);
	row->pc = register_rule(frame, return_column);
	if (row->pc.kind == PM_RULE_SAME)
		row->pc = in_register((Dwarf_Word)return_column, 0);
	row->guessed = row->generated = row->doubtful = false;
	row->rule_count = 0;
	for (unsigned target = 0; target < register_count; target++) {
		struct pm_rule rule = register_rule(frame, (int)target);
		rule.target = (uint8_t)target;
		// libdw also calls undefined the registers that a function has not touched, such
		// as rbx, though they keep their value.
		if (rule.kind != PM_RULE_SAME && rule.kind != PM_RULE_UNDEFINED)
			row->rules[row->rule_count++] = rule;
	}
	return true;
}

bool pm_cfi_row(struct pm_cfi *cfi, uint64_t address, unsigned register_count,
		struct pm_unwind_row *row)
{
	if (!cfi->opened_eh_frame) {
		cfi->opened_eh_frame = true;
		cfi->code = pm_elf_handle(cfi->binary->code);
		cfi->eh_frame = dwarf_getcfi_elf(cfi->code);
	}
	if (read_row(cfi->eh_frame, address, register_count, row))
		return true;
	if (!cfi->opened_debug_frame) {
		cfi->opened_debug_frame = true;
		pm_dwarf_open(&cfi->debug_frame, pm_binary_frames(cfi->binary));
	}
	return read_row(dwarf_getcfi(cfi->debug_frame.dwarf), address, register_count, row);
}

void pm_cfi_deinit(struct pm_cfi *cfi)
{
	if (cfi->eh_frame)
		dwarf_cfi_end(cfi->eh_frame);
	elf_end(cfi->code);
	pm_dwarf_close(&cfi->debug_frame);
}
