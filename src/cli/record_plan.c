// Chooses how to record. What perf accepts depends on its version and capabilities, the kernel and
// several limits, so it is asked: a trial run on `true` shows that, before the command runs once.
#include "cli/record.h"
#include "cli/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define KIB ((size_t)1024)
#define MIB (KIB * KIB)
#define LARGEST_BUFFER (16 * MIB)
#define SMALLEST_BUFFER (128 * KIB)
#define ALL_BUFFERS (256 * MIB)
#define USUAL_MLOCK_KB 516
#define LARGEST_DUMP 65528
#define SWITCH_DUMP "16384"
#define USUAL_RATE 1000
#define LOWEST_RATE 100
// One thread of perf compresses about this many dumps a second, from all CPUs together.
#define DUMPS_A_SECOND 16000
// perf may have to wait this long for a CPU, and the buffer must hold what comes meanwhile.
#define BUFFERED_MS 60
#define MOST_DEFAULT_WORDS 40
#define LONGEST_QUOTE 300

struct command_line {
	const char **words;
	size_t count;
	char clock[96], rate[24], stacks[24], buffer[24];
};

static long kernel_setting(const char *name, long otherwise)
{
	char path[64], text[32];
	snprintf(path, sizeof path, "/proc/sys/kernel/%s", name);
	FILE *file = fopen(path, "re");
	if (file && fgets(text, sizeof text, file))
		otherwise = strtol(text, NULL, 10);
	if (file)
		(void)fclose(file);
	return otherwise;
}

static size_t cpu_count(void)
{
	long count = sysconf(_SC_NPROCESSORS_ONLN);
	return count > 0 ? (size_t)count : 1;
}

// An ordinary user may lock perf_event_mlock_kb for each CPU, and then what ulimit -l allows.
static size_t largest_buffer(void)
{
	size_t room = ALL_BUFFERS / cpu_count(), size = LARGEST_BUFFER;
	struct rlimit limit;
	if (geteuid() != 0 && getrlimit(RLIMIT_MEMLOCK, &limit) == 0 &&
	    limit.rlim_cur < ALL_BUFFERS)
		room = (size_t)kernel_setting("perf_event_mlock_kb", USUAL_MLOCK_KB) * KIB +
		       limit.rlim_cur / cpu_count() - (size_t)getpagesize();
	while (size > room && size > SMALLEST_BUFFER)
		size /= 2;
	return size;
}

static size_t dump_size(const struct plan *plan)
{
	bool has_room = plan->buffer_size >= (size_t)LARGEST_DUMP * USUAL_RATE * BUFFERED_MS / 1000;
	return has_room && plan->is_compact ? LARGEST_DUMP : 32 * KIB;
}

// Just off a round number, so that samples do not fall in step with the program's timers.
static size_t sample_rate(const struct plan *plan)
{
	size_t rate = USUAL_RATE;
	while (!(plan->given.subjects & PERF_STACKS) && rate / 2 > LOWEST_RATE &&
	       (rate * cpu_count() > DUMPS_A_SECOND ||
		rate * dump_size(plan) * BUFFERED_MS / 1000 > plan->buffer_size))
		rate /= 2;
	return rate - 1;
}

static void add_words(struct command_line *line, const char *const *words)
{
	while (*words)
		line->words[line->count++] = *words++;
}

#define ADD(line, ...) add_words(line, (const char *const[]){ __VA_ARGS__, NULL })

static void add_wall_events(struct command_line *line, const struct plan *plan)
{
	// Switches can far outnumber the clock's samples.
	bool own_stacks = !(plan->given.subjects & PERF_STACKS);
	const char *rate = plan->given.rate ?: line->rate;
	snprintf(line->clock, sizeof line->clock, "cpu-clock/%s=%.24s,name=cpu-clock/",
		 plan->given.rate_is_period ? "period" : "freq", rate);
	ADD(line, "-e", line->clock, "--switch-events", "--sample-cpu");
	if (plan->wall == WALL_TRACEPOINTS)
		ADD(line, "-e",
		    own_stacks ? "sched:sched_switch/call-graph=dwarf,stack-size=" SWITCH_DUMP "/"
			       : "sched:sched_switch",
		    "-e", "sched:sched_waking/call-graph=no/");
	// With the k, perf refuses rather than count in user code, where no switch happens.
	if (plan->wall == WALL_CONTEXT_SWITCHES)
		ADD(line, "-e",
		    own_stacks ? "context-switches/period=1,name=context-switches,"
				 "call-graph=dwarf,stack-size=" SWITCH_DUMP "/k"
			       : "context-switches/period=1,name=context-switches/k");
}

// cpu-clock needs no hardware counter, counts time, and is one event on CPUs with two kinds of
// core. A rate that is given as an option would also make tracepoints skip events.
static void add_events(struct command_line *line, const struct plan *plan)
{
	unsigned given = plan->given.subjects;
	snprintf(line->rate, sizeof line->rate, "%zu", sample_rate(plan));
	if (plan->wall != NO_WALL)
		return add_wall_events(line, plan);
	if (!(given & PERF_EVENT))
		ADD(line, "-e", "cpu-clock");
	if (!(given & (PERF_RATE | PERF_TRACEPOINT)))
		ADD(line, "-F", line->rate);
}

static void add_defaults(struct command_line *line, const struct plan *plan)
{
	unsigned given = plan->given.subjects;
	snprintf(line->stacks, sizeof line->stacks, "dwarf,%zu", dump_size(plan));
	snprintf(line->buffer, sizeof line->buffer, "%zuK", plan->buffer_size / KIB);
	if (!(given & PERF_STACKS))
		ADD(line, "--call-graph", line->stacks);
	if (plan->user_stacks_only)
		ADD(line, "--user-callchains");
	if (!(given & PERF_CLOCK))
		ADD(line, "-k", "CLOCK_MONOTONIC");
	if (!(given & PERF_BUFFER))
		ADD(line, "-m", line->buffer);
	// With -z, perf lists no build ids at the end.
	if (plan->is_compact)
		ADD(line, "--buildid-mmap");
	else if (!(given & PERF_BUILD_IDS))
		ADD(line, "--buildid-all");
	if (plan->is_compact && !(given & PERF_COMPRESSION))
		ADD(line, "-z");
	// Watching for BPF programs adds a second to every run.
	if (!(given & (PERF_BPF | PERF_SYSTEM)))
		ADD(line, "--no-bpf-event");
}

static void add_given(struct command_line *line, const struct plan *plan, unsigned left_out)
{
	const char *const *words = plan->given.words;
	for (size_t i = 0, count; i < plan->given.word_count; i += count) {
		struct perf_options one = { 0 };
		count = take_perf_option(&words[i], &one);
		// Letters may come in a bunch, as in -gF99, which then stays.
		for (size_t j = 0; j < count && (!one.subjects || one.subjects & ~left_out); j++)
			ADD(line, words[i + j]);
	}
}

// Without a path, this is a trial run.
static struct ending run_plan(const struct plan *plan, const char *path, char *said, size_t size)
{
	size_t most = MOST_DEFAULT_WORDS + plan->given.word_count;
	for (const char *const *word = plan->given.command; *word; word++)
		most++;
	struct command_line line = { .words = calloc(most, sizeof(char *)) };
	if (!line.words)
		return (struct ending){ .failure = ENOMEM };
	ADD(&line, "perf", "record");
	add_events(&line, plan);
	add_defaults(&line, plan);
	add_given(&line, plan,
		  (path ? 0 : PERF_NOT_TRIED) | (plan->wall == NO_WALL ? 0 : PERF_RATE));
	if (!path) {
		ADD(&line, "--no-buildid", "--no-bpf-event", "-o", "/dev/null", "--", "true");
	} else {
		if (!(plan->given.subjects & PERF_VERBOSE))
			ADD(&line, "-q");
		ADD(&line, "-o", path, "--");
		add_words(&line, plan->given.command);
	}
	struct ending ending = run_perf(line.words, said, size);
	free(line.words);
	return ending;
}

struct ending record_by_plan(const struct plan *plan, const char *path)
{
	return run_plan(plan, path, NULL, 0);
}

static bool is_refusal(const char *said)
{
	return strstr(said, "perf_event_paranoid") || strcasestr(said, "permission") ||
	       strstr(said, "not permitted");
}

static bool lacks_memory(const char *said)
{
	return strstr(said, "mapping pages") || strstr(said, "failed to mmap");
}

// Asks for less, in view of what perf said. False if nothing is left to give up.
static bool concede(struct plan *plan, const char *said)
{
	if (lacks_memory(said)) {
		plan->buffer_size /= 2;
		return !(plan->given.subjects & PERF_BUFFER) &&
		       plan->buffer_size >= SMALLEST_BUFFER;
	}
	if (plan->is_compact && (strstr(said, "switch `z'") || strstr(said, "`buildid-mmap'") ||
				 strstr(said, "build id in mmap")))
		plan->is_compact = false;
	else if (plan->wall < WALL_SWITCH_RECORDS)
		plan->wall++;
	else if (!plan->user_stacks_only && is_refusal(said))
		plan->user_stacks_only = true;
	else
		return false;
	return true;
}

static void explain_refusal(const struct plan *plan, const char *said)
{
	static const char lead[] = "perf_event_paranoid setting is ";
	const char *stated = strstr(said, lead);
	long level = stated ? strtol(stated + strlen(lead), NULL, 10)
			    : kernel_setting("perf_event_paranoid", 2);
	unsigned given = plan->given.subjects;
	long needed = given & PERF_SYSTEM ? 0 : given & PERF_EVENT && level == 2 ? 1 : 2;
	if (given & PERF_TRACEPOINT)
		put_line(stderr, "perfmill: perf: may not use tracepoints; record as root");
	else if (level > needed)
		put_line(stderr,
			 "perfmill: perf: may not record%s, as kernel.perf_event_paranoid is %ld; "
			 "run `sudo sysctl kernel.perf_event_paranoid=%ld`, or record as root",
			 given & PERF_SYSTEM ? " whole CPUs"
			 : needed < 2	     ? " this event"
					     : "",
			 level, needed);
	else
		put_line(
			stderr,
			"perfmill: perf: may not record, though kernel.perf_event_paranoid is %ld; %s",
			level,
			given & PERF_PROCESS
				? "record another user's process as root"
				: "in a container, allow it with --cap-add PERFMON; or record as root");
}

// Turns perf's first lines into one, in place, without the help that follows them.
static const char *quote(char *said)
{
	char *end = said;
	for (const char *at = said; *at && end - said < LONGEST_QUOTE; at++) {
		if (strncmp(at, "Usage:", strlen("Usage:")) == 0)
			break;
		if (*at > ' ' && *at < 0x7f)
			*end++ = *at;
		else if (end > said && end[-1] != ' ')
			*end++ = ' ';
	}
	end[end > said && end[-1] == ' ' ? -1 : 0] = 0;
	return said;
}

static enum exit_status explain(const struct plan *plan, struct ending ending, char *said)
{
	const int perf_usage_status = 129;
	if (ending.failure)
		put_line(stderr,
			 "perfmill: perf: %s; install linux-perf (Debian), linux-tools-generic "
			 "(Ubuntu) or perf (others)",
			 ending.failure == ENOENT ? "is not on PATH" : strerror(ending.failure));
	else if (ending.was_interrupted)
		put_line(stderr, "perfmill: record: was interrupted before it began");
	else if (lacks_memory(said))
		put_line(stderr, "perfmill: perf: may not lock enough memory for its buffers; end "
				 "other recordings, raise `ulimit -l`, or give a smaller -m");
	else if (strstr(said, "No such process"))
		put_line(stderr, "perfmill: perf: finds no such process or thread; check its id");
	else if (is_refusal(said))
		explain_refusal(plan, said);
	else
		put_line(stderr,
			 "perfmill: perf: cannot record: %s; check the options against perf "
			 "record --help",
			 *quote(said) ? said : "it gave no reason");
	return ending.status == perf_usage_status ? WRONG_USAGE : FAILED;
}

static void warn_of_wall_events(enum wall_events wall)
{
	if (wall == WALL_CONTEXT_SWITCHES)
		put_line(stderr, "perfmill: warning: tracepoints are not available, so no waker is "
				 "named, and the wait for a CPU after a wake-up counts as blocked; "
				 "record as root");
	if (wall == WALL_SWITCH_RECORDS)
		put_line(
			stderr,
			"perfmill: warning: kernel events are not permitted, so time off the CPU has "
			"no stacks or wakers; run `sudo sysctl kernel.perf_event_paranoid=1` for "
			"stacks, or record as root for both");
}

enum exit_status make_plan(struct plan *plan, bool wall)
{
	plan->wall = wall ? WALL_TRACEPOINTS : NO_WALL;
	plan->buffer_size = largest_buffer();
	plan->is_compact = !(plan->given.subjects & PERF_BUILD_IDS);
	for (char said[4 * KIB] = "";;) {
		struct ending ending = run_plan(plan, NULL, said, sizeof said);
		if (ending.failure || ending.was_interrupted ||
		    (ending.status && !concede(plan, said)))
			return explain(plan, ending, said);
		if (!ending.status)
			break;
	}
	warn_of_wall_events(plan->wall);
	return DONE;
}
