// Runs an x86-64 program one instruction at a time, from its entry point to its exit.
//
//	single_step FOLDER PROGRAM [ARGUMENT...]
//
// FOLDER gets the process's maps, and two arrays of pairs of 64-bit numbers: branches has the
// source and target of each taken branch in order, and executed each instruction's address and
// count.
#define _GNU_SOURCE
#include <elf.h>
#include <err.h>
#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#define SLOTS (1 << 20)
#define RIP offsetof(struct user_regs_struct, rip)
#define BREAKPOINT 0xcc

struct instruction {
	uint64_t address, count;
	bool is_branch;
	uint64_t untaken; // where a conditional branch falls through to
};

static struct instruction instructions[SLOTS];
static pid_t child;

static FILE *open_in(const char *folder, const char *name, const char *mode)
{
	char path[4096];
	snprintf(path, sizeof path, "%s/%s", folder, name);
	FILE *file = fopen(path, mode);
	if (!file)
		err(1, "%s", path);
	return file;
}

static FILE *open_of_child(const char *name)
{
	char folder[32];
	snprintf(folder, sizeof folder, "/proc/%d", child);
	return open_in(folder, name, "r");
}

static void put_pair(FILE *file, uint64_t first, uint64_t second)
{
	if (fwrite((uint64_t[]){ first, second }, sizeof first, 2, file) != 2)
		err(1, "write");
}

// Returns false once the child has exited.
static bool has_stopped(void)
{
	int status;
	if (waitpid(child, &status, 0) < 0)
		err(1, "wait");
	if (WIFSTOPPED(status) ? WSTOPSIG(status) != SIGTRAP : status != 0)
		errx(1, "the program failed or got a signal, with status %#x", status);
	return WIFSTOPPED(status);
}

static bool is_among(uint8_t byte, const char *bytes)
{
	return byte && strchr(bytes, byte);
}

static void decode(struct instruction *instruction)
{
	uint64_t word = ptrace(PTRACE_PEEKTEXT, child, instruction->address, 0);
	uint64_t at = instruction->address;
	for (; (word & 0xf0) == 0x40 || is_among(word, "\x2e\x3e\x66\x67\xf2\xf3"); word >>= 8)
		at++;
	unsigned opcode = word & 0xff, next = word >> 8 & 0xff;
	if ((opcode & 0xf0) == 0x70 || (opcode & 0xfc) == 0xe0)
		instruction->untaken = at + 2;
	else if (opcode == 0x0f && (next & 0xf0) == 0x80)
		instruction->untaken = at + 6;
	instruction->is_branch = instruction->untaken || is_among(opcode, "\xe8\xe9\xeb\xc2\xc3") ||
				 (opcode == 0xff && (next >> 3 & 7) >= 2 && (next >> 3 & 7) <= 5);
}

static struct instruction *instruction_at(uint64_t address)
{
	size_t slot = address * 0x9e3779b97f4a7c15 >> 44;
	while (instructions[slot].address && instructions[slot].address != address)
		slot = (slot + 1) % SLOTS;
	if (!instructions[slot].address) {
		instructions[slot].address = address;
		decode(&instructions[slot]);
	}
	return &instructions[slot];
}

// The loader runs at full speed.
static uint64_t run_to_entry(void)
{
	FILE *vector = open_of_child("auxv");
	Elf64_auxv_t item = { 0 };
	while (item.a_type != AT_ENTRY && fread(&item, sizeof item, 1, vector))
		;
	(void)fclose(vector);
	uint64_t entry = item.a_un.a_val, word = ptrace(PTRACE_PEEKTEXT, child, entry, 0);
	ptrace(PTRACE_POKETEXT, child, entry, (word & ~0xffUL) | BREAKPOINT);
	ptrace(PTRACE_CONT, child, 0, 0);
	if (!has_stopped())
		errx(1, "the program did not start");
	ptrace(PTRACE_POKETEXT, child, entry, word);
	ptrace(PTRACE_POKEUSER, child, RIP, entry);
	return entry;
}

static void start(char **command)
{
	// On one CPU, a step needs no interrupt to wake the other.
	cpu_set_t here = { 0 };
	CPU_SET(sched_getcpu(), &here);
	sched_setaffinity(0, sizeof here, &here);
	if (!(child = fork())) {
		setenv("LD_BIND_NOW", "1", 1);
		if (ptrace(PTRACE_TRACEME, 0, 0, 0) == 0)
			execv(command[0], command);
		err(1, "%s", command[0]);
	}
	has_stopped();
	ptrace(PTRACE_SETOPTIONS, child, 0, PTRACE_O_EXITKILL);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "usage: single_step FOLDER PROGRAM [ARGUMENT...]");
	start(argv + 2);
	uint64_t address = run_to_entry();
	FILE *maps = open_of_child("maps"), *copy = open_in(argv[1], "maps", "w");
	for (int byte; (byte = getc(maps)) != EOF;)
		(void)putc(byte, copy);

	FILE *branches = open_in(argv[1], "branches", "w");
	for (uint64_t next;; address = next) {
		struct instruction *instruction = instruction_at(address);
		ptrace(PTRACE_SINGLESTEP, child, 0, 0);
		if (!has_stopped())
			break;
		next = ptrace(PTRACE_PEEKUSER, child, RIP, 0);
		// A repeated string instruction stops after each round.
		instruction->count += next != address || instruction->is_branch;
		if (instruction->is_branch && next != instruction->untaken)
			put_pair(branches, address, next);
	}
	FILE *executed = open_in(argv[1], "executed", "w");
	for (size_t slot = 0; slot < SLOTS; slot++)
		if (instructions[slot].count)
			put_pair(executed, instructions[slot].address, instructions[slot].count);
	return fclose(maps) || fclose(copy) || fclose(branches) || fclose(executed);
}
