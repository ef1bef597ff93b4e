// A stand-in for the stored program that is little but unwind rules with DWARF expressions, so that
// most mutations hit one.
	.globl _start
_start:
	.cfi_startproc
	.rept 6
	// The CFA is rsp + 8 + ((rip & 15) >= 11) << 3, as in a PLT.
	.cfi_escape 0x0f, 11, 0x77, 8, 0x80, 0, 0x3f, 0x1a, 0x3b, 0x2a, 0x33, 0x24, 0x22
	.fill 48, 1, 0x90
	// The return address is stored at the CFA - 8, by way of dup, swap, drop and a branch.
	.cfi_escape 0x10, 16, 10, 0x12, 0x16, 0x13, 0x31, 0x28, 1, 0, 0x96, 0x38, 0x1c
	// rbp is *rsp + 1, and the CFA is bregx rsp + 8.
	.cfi_escape 0x16, 6, 5, 0x77, 0, 0x06, 0x23, 1
	.cfi_escape 0x0f, 3, 0x92, 7, 8
	.fill 48, 1, 0x90
	.endr
	.cfi_endproc
