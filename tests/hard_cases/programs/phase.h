// A program names its thread while its stack is known, so the name tells each sample's true stack.
// These are macros with the system call in line, so that no other function runs under that name.
#ifndef PHASE_H
#define PHASE_H

#include <sys/prctl.h>
#include <sys/syscall.h>

#define FRAME __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))

#ifndef PHASE
#define PHASE "hot"
#endif

// Some 50 ms. Counting steps instead of time gives a busy machine as many samples.
#ifndef STEPS
#define STEPS 50000000
#endif

#ifdef __x86_64__
#define SYSTEM_CALL(number, first, second)         \
	__asm__ volatile("syscall"                 \
			 : "+a"(number)            \
			 : "D"(first), "S"(second) \
			 : "rcx", "r11", "memory")
#else
#define SYSTEM_CALL(number, first, second) \
	__asm__ volatile("int $0x80" : "+a"(number) : "b"(first), "c"(second) : "memory")
#endif

#define NAME_THREAD(name)                               \
	do {                                            \
		long number = SYS_prctl;                \
		SYSTEM_CALL(number, PR_SET_NAME, name); \
	} while (0)

#define REPEAT_AS(name, times, ...)                         \
	do {                                                \
		NAME_THREAD(name);                          \
		for (long step = 0; step < (times); step++) \
			__VA_ARGS__;                        \
		NAME_THREAD("idle");                        \
	} while (0)

// Each step waits for the last, which takes about as long on any CPU.
#define SPIN_AS(name)                                                                          \
	do {                                                                                   \
		unsigned value = 3;                                                            \
		REPEAT_AS(name, STEPS, __asm__ volatile("imul %0, %0; inc %0" : "+r"(value))); \
	} while (0)

// Keeps an object in memory.
#define ESCAPE(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

#endif
