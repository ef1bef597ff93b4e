// An aarch64 program that samples itself, because perf cannot look into an emulator.
// It writes its maps to standard error and its samples to standard output: x0 to x30, sp, pc,
// the size of the stack, and the stack.
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define FRAME __attribute__((noinline))

static char *stack_end;
static volatile sig_atomic_t samples_wanted;

static void take_sample(int number, siginfo_t *details, void *context)
{
	(void)number, (void)details;
	const mcontext_t *cpu = &((ucontext_t *)context)->uc_mcontext;
	if (!samples_wanted)
		return;
	uint64_t rest[] = { cpu->sp, cpu->pc, stack_end - (char *)cpu->sp };
	fwrite(cpu->regs, sizeof cpu->regs, 1, stdout);
	fwrite(rest, sizeof rest, 1, stdout);
	fwrite((char *)cpu->sp, rest[2], 1, stdout);
	samples_wanted--;
}

// It has no frame: only the link register knows its caller.
FRAME static void inner(void)
{
	__asm__ volatile(".rept 8; nop; .endr");
}

// After the call, the link register points into middle itself. Samples fall on every
// instruction, also while the frame is half built.
FRAME static void middle(void)
{
	inner();
	__asm__ volatile(".rept 4; nop; .endr");
}

FRAME static void outer(void)
{
	for (samples_wanted = 500; samples_wanted;)
		middle();
}

static void print_maps(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	for (char line[4096]; maps && fgets(line, sizeof line, maps);)
		fputs(line, stderr);
}

int main(int count, char **arguments)
{
	(void)count;
	stack_end = (char *)arguments;
	print_maps();

	timer_t timer;
	struct sigaction action = { .sa_sigaction = take_sample, .sa_flags = SA_SIGINFO };
	struct timespec interval = { .tv_nsec = 500000 };
	if (sigaction(SIGALRM, &action, NULL) || timer_create(CLOCK_MONOTONIC, NULL, &timer) ||
	    timer_settime(timer, 0, &(struct itimerspec){ interval, interval }, NULL))
		return 1;
	outer();
	return timer_delete(timer);
}
