// The parts of the record command.
#ifndef PM_CLI_RECORD_H
#define PM_CLI_RECORD_H

#include "cli/cli.h"

// record_options.c: what the user passes on to perf record

// What an option of perf's settles, in place of a default.
enum perf_subject {
	PERF_EVENT = 1 << 0,
	PERF_RATE = 1 << 1,
	PERF_STACKS = 1 << 2,
	PERF_CLOCK = 1 << 3,
	PERF_BUFFER = 1 << 4,
	PERF_COMPRESSION = 1 << 5,
	PERF_BUILD_IDS = 1 << 6,
	PERF_NO_CACHE = 1 << 7,
	PERF_VERBOSE = 1 << 8,
	PERF_BPF = 1 << 9,
	PERF_PROCESS = 1 << 10, // it names what to record, in place of a command
	PERF_SYSTEM = 1 << 11,	// the same, for whole CPUs
	PERF_TRACEPOINT = 1 << 12,
	PERF_NOT_TRIED = 1 << 13, // it would make a trial run wait, or leave files
	PERF_OUTPUT = 1 << 14,	  // it would move the recording
};

struct perf_options {
	const char *const *words, *const *command; // the words end where "--" or the command starts
	size_t word_count;
	unsigned subjects;
	const char *rate; // the value of -F or -c
	bool rate_is_period;
};

bool perf_takes_value(const char *option);
// How many words the first option has, with its value. It is added to options.
size_t take_perf_option(const char *const *words, struct perf_options *options);
enum exit_status parse_perf_options(const char *const *words, struct perf_options *options);

// record_run.c: running perf

#define SIGNALLED 128

struct ending {
	int status;  // as a shell gives it: SIGNALLED plus the signal, if there is one
	int signal;  // that killed it, or 0
	int failure; // errno, if it did not start
	bool was_interrupted;
};

// Interrupts go to perf, which ends its recording, and not to us. If said is not NULL, perf has no
// input, and the start of what it prints goes there.
struct ending run_perf(const char *const *words, char *said, size_t size);

// record_plan.c: the defaults, and what this machine permits of them

// From most to least telling.
enum wall_events {
	WALL_TRACEPOINTS,
	WALL_CONTEXT_SWITCHES,
	WALL_SWITCH_RECORDS,
	NO_WALL,
};

struct plan {
	struct perf_options given;
	enum wall_events wall;
	size_t buffer_size; // for each CPU
	bool is_compact;    // compressed, with build ids in the maps
	bool user_stacks_only;
};

// Tries perf until it accepts a plan. Says what that leaves out, or why there is none.
enum exit_status make_plan(struct plan *plan, bool wall);
struct ending record_by_plan(const struct plan *plan, const char *path);

#endif
