// Announces code, with its line, in a jitdump file in the working directory.
#include <elf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "jit.h"

enum {
	MAGIC = 0x4A695444,
	HEADER_SIZE = 40,
	CODE_LOAD = 0,
	DEBUG_INFO = 2,
};

static FILE *dump;

#define PUT(type, ...) fwrite((type[]){ __VA_ARGS__ }, sizeof((type[]){ __VA_ARGS__ }), 1, dump)

static uint64_t now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ull + time.tv_nsec;
}

static void open_dump(void)
{
	char path[64];
	snprintf(path, sizeof path, "jit-%d.dump", getpid());
	if (!(dump = fopen(path, "w+")))
		abort();
	PUT(uint32_t, MAGIC, 1, HEADER_SIZE, EM_X86_64, 0, getpid());
	PUT(uint64_t, now(), 0);
	// The mapping puts the file's path into the recording.
	if (mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
		abort();
}

static void begin_record(uint32_t kind, size_t body_size)
{
	PUT(uint32_t, kind, 16 + body_size);
	PUT(uint64_t, now());
}

void announce_code(const char *name, const void *code, size_t size, unsigned line)
{
	static const char source[] = "script.toy";
	static uint64_t index;
	uintptr_t address = (uintptr_t)code;
	if (!dump)
		open_dump();

	begin_record(DEBUG_INFO, 32 + sizeof source);
	PUT(uint64_t, address, 1, address);
	PUT(uint32_t, line, 0);
	fwrite(source, sizeof source, 1, dump);

	begin_record(CODE_LOAD, 40 + strlen(name) + 1 + size);
	PUT(uint32_t, getpid(), getpid());
	PUT(uint64_t, address, address, size, index);
	index++;
	fwrite(name, strlen(name) + 1, 1, dump);
	fwrite(code, size, 1, dump);
	if (fflush(dump))
		abort();
}
