// Spins in the handler of a fault, which VICTIM raises. FLAGS may ask for a stack of its own.
#include <signal.h>
#include <unistd.h>

#include "phase.h"

void faults_at_once(void);
void faults_later(void);

// Looking up the faulting address less 1 finds the decoy, and its rule for unwinding.
__asm__(".text\n"
	".type decoy, @function\n"
	"decoy: .cfi_startproc\n"
	"	sub $40, %rsp; .cfi_adjust_cfa_offset 40\n"
	"	ud2\n"
	".cfi_endproc; .size decoy, . - decoy\n"
	".type faults_at_once, @function\n"
	"faults_at_once: .cfi_startproc\n"
	"	ud2\n"
	".cfi_endproc; .size faults_at_once, . - faults_at_once\n"
	".type faults_later, @function\n"
	"faults_later: .cfi_startproc\n"
	"	push %rbx; .cfi_adjust_cfa_offset 8\n"
	"	ud2\n"
	".cfi_endproc; .size faults_later, . - faults_later\n");

static void handler(int number)
{
	(void)number;
	SPIN_AS(PHASE);
	_exit(0);
}

FRAME void middle(void)
{
	static char other_stack[1 << 16];
	sigaltstack(&(stack_t){ .ss_sp = other_stack, .ss_size = sizeof other_stack }, NULL);
	sigaction(SIGILL, &(struct sigaction){ .sa_handler = handler, .sa_flags = FLAGS }, NULL);
	VICTIM();
}
