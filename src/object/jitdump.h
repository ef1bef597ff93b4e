// A runtime's log of the code that it generated: where, when, its name and its lines.
//
// An address gets reused, so it stands for an offset in the dump only at a given time. From there
// on the dump is like any other binary. Once open it is read-only and any thread may use it.
#ifndef PM_OBJECT_JITDUMP_H
#define PM_OBJECT_JITDUMP_H

#include "object/queries.h"

struct pm_jitdump;

// The answer holds at all times from since to before until.
struct pm_jit_code {
	uint64_t offset; // 0 if no code is known there
	uint64_t since, until;
};

// One piece of generated code, as it was first loaded.
struct pm_jit_function {
	uint64_t offset, address, time;
	struct pm_cursor code;
	struct pm_text name;
	uint32_t machine; // as in ELF
};

// NULL if fd is not a jitdump. Unless same_clock is set, times are not compared, and an address
// that was reused for another function has no code.
struct pm_jitdump *pm_jitdump_open(int fd, bool same_clock);
void pm_jitdump_destroy(struct pm_jitdump *dump);
struct pm_jit_code pm_jitdump_find(const struct pm_jitdump *dump, uint64_t address, uint64_t time);
// False if no function's code lies at offset.
bool pm_jitdump_function(const struct pm_jitdump *dump, uint64_t offset,
			 struct pm_jit_function *function);
// Names offsets that pm_jitdump_find() gave, and adds their lines if asked.
void pm_jitdump_answer(const struct pm_jitdump *dump, struct pm_queries *queries, bool with_lines);

#endif
