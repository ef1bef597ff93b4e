// Each function but inner has a frame that "stack pointer plus offset" cannot describe.
#include <alloca.h>

#include "phase.h"

static volatile unsigned size = 100;

// It overwrites the registers in which its callers keep their frames' addresses.
FRAME void inner(void)
{
	__asm__ volatile("xor %%ebx, %%ebx; xor %%ebp, %%ebp" : : : "rbx", "rbp");
	SPIN_AS(PHASE);
}

FRAME void allocates(void)
{
	ESCAPE(alloca(size));
	inner();
}

FRAME void realigns(void)
{
	_Alignas(128) char aligned[128];
	ESCAPE(aligned);
	ESCAPE(alloca(size));
	inner();
}

void uses_register(void);
__asm__(".text\n"
	".type uses_register, @function\n"
	"uses_register: .cfi_startproc\n"
	"	push %rbx; .cfi_adjust_cfa_offset 8; .cfi_offset %rbx, -16\n"
	"	mov %rsp, %rbx; .cfi_def_cfa_register %rbx\n"
	"	and $-256, %rsp\n"
	"	call inner\n"
	"	mov %rbx, %rsp; .cfi_def_cfa_register %rsp\n"
	"	pop %rbx; .cfi_adjust_cfa_offset -8\n"
	"	ret\n"
	".cfi_endproc; .size uses_register, . - uses_register\n");

// The escape says: the frame's address is the word at rsp + 16, plus 8.
void uses_expression(void);
__asm__(".text\n"
	".type uses_expression, @function\n"
	"uses_expression: .cfi_startproc\n"
	"	mov %rsp, %rax; .cfi_def_cfa_register %rax\n"
	"	sub $64, %rsp; and $-256, %rsp\n"
	"	mov %rax, 16(%rsp); .cfi_escape 0x0f, 5, 0x77, 16, 0x06, 0x23, 8\n"
	"	call inner\n"
	"	mov 16(%rsp), %rsp; .cfi_def_cfa %rsp, 8\n"
	"	ret\n"
	".cfi_endproc; .size uses_expression, . - uses_expression\n");

void restores_state(void);
__asm__(".text\n"
	".type restores_state, @function\n"
	"restores_state: .cfi_startproc\n"
	"	sub $40, %rsp; .cfi_adjust_cfa_offset 40\n"
	"	jmp 2f; .cfi_remember_state\n"
	"1:	add $40, %rsp; .cfi_adjust_cfa_offset -40\n"
	"	ret; .cfi_restore_state\n"
	"2:	call inner\n"
	"	jmp 1b\n"
	".cfi_endproc; .size restores_state, . - restores_state\n");

FRAME void middle(void)
{
	UNUSUAL();
}
