#include "unit.h"
#include "unwind/machine.h"

#include <dwarf.h>

#define STACK 0x7000
#define FAILS 0xfa11
#define OP(name, ...)                             \
	{                                         \
		.atom = DW_OP_##name, __VA_ARGS__ \
	}
#define EVALUATE(pc, ...)                               \
	evaluate(pc, (const Dwarf_Op[]){ __VA_ARGS__ }, \
		 sizeof((const Dwarf_Op[]){ __VA_ARGS__ }) / sizeof(Dwarf_Op))

// Only the stack pointer is known, and two words of stack.
static uint64_t evaluate(uint64_t pc, const Dwarf_Op *ops, size_t count)
{
	static const uint64_t words[] = { 111, 222 };
	struct pm_machine machine = {
		.arch = &pm_arch_x86_64,
		.stack = (const uint8_t *)words,
		.stack_start = STACK,
		.stack_size = sizeof words,
		.pc = pc,
		.known = 1 << 7,
		.registers[7] = STACK,
	};
	uint64_t result;
	return pm_machine_evaluate(&machine, ops, count, NULL, &result) ? result : FAILS;
}

static uint64_t frame_address_in_lazy_stub(uint64_t pc)
{
	return EVALUATE(pc, OP(breg7, .number = 8), OP(breg16), OP(lit15), OP(and), OP(lit11),
			OP(ge), OP(lit3), OP(shl), OP(plus));
}

TEST(a_lazy_stub_pushes_a_word_at_its_eleventh_byte)
{
	assert_int_equal(frame_address_in_lazy_stub(0x1026), STACK + 8);
	assert_int_equal(frame_address_in_lazy_stub(0x102b), STACK + 16);
}

TEST(memory_is_the_dump_and_nothing_else)
{
	assert_int_equal(
		EVALUATE(0, OP(breg7, .number = 8), OP(deref), OP(plus_uconst, .number = 1)), 223);
	assert_int_equal(EVALUATE(0, OP(breg7, .number = 9), OP(deref)), FAILS);
	assert_int_equal(EVALUATE(0, OP(breg7, .number = -1), OP(deref)), FAILS);
}

TEST(the_stack_can_be_reordered)
{
	assert_int_equal(EVALUATE(0, OP(lit5), OP(lit7), OP(swap), OP(minus)), 2);
	assert_int_equal(EVALUATE(0, OP(lit1), OP(lit2), OP(lit3), OP(rot), OP(pick, .number = 2)),
			 3);
	assert_int_equal(EVALUATE(0, OP(lit9), OP(lit1), OP(over), OP(neg), OP(abs)), 9);
}

TEST(branches_go_by_byte_offsets)
{
	assert_int_equal(EVALUATE(0, OP(lit4), OP(lit1, .offset = 1),
				  OP(bra, .number = 1, .offset = 2), OP(lit8, .offset = 5),
				  OP(nop, .offset = 6)),
			 4);
}

TEST(nonsense_fails_without_harm)
{
	assert_int_equal(EVALUATE(0, OP(plus)), FAILS);
	assert_int_equal(EVALUATE(0, OP(breg3)), FAILS);
	assert_int_equal(EVALUATE(0, OP(call_frame_cfa)), FAILS);
	assert_int_equal(EVALUATE(0, OP(lit1), OP(lit0), OP(div)), FAILS);
	assert_int_equal(EVALUATE(0, OP(lit1), OP(skip, .number = (uint64_t)-4, .offset = 1)),
			 FAILS);
	assert_int_equal(EVALUATE(0, OP(const8s, .number = 1ULL << 63),
				  OP(const8s, .number = UINT64_MAX), OP(div)),
			 1ULL << 63);
}

RUN_TESTS(cmocka_unit_test(a_lazy_stub_pushes_a_word_at_its_eleventh_byte),
	  cmocka_unit_test(memory_is_the_dump_and_nothing_else),
	  cmocka_unit_test(the_stack_can_be_reordered),
	  cmocka_unit_test(branches_go_by_byte_offsets),
	  cmocka_unit_test(nonsense_fails_without_harm))
