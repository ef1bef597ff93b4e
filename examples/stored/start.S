// The entry point of the stored x86-64 binary. It runs main() on a stack of its own, so that the
// recording's stack dumps cannot hold the environment.
#include <asm/unistd.h>

	.file "start.S"

	.bss
	.balign 4096
stack:
	.skip 4096
stack_end:

	.text
	.globl _start
	.type _start, @function
_start:
	.cfi_startproc
	.cfi_undefined rip
	lea stack_end(%rip), %rsp
	call main
	mov %eax, %edi
	mov $__NR_exit, %eax
	syscall
	.cfi_endproc
	.size _start, . - _start

	.section .note.GNU-stack, "", @progbits
