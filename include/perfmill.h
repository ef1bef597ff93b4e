// perfmill: Linux perf recordings to profiles.
//
// pm_profile_read() turns recordings into a profile: distinct stacks with their names and weights.
// Every other call reads that profile. A profile never changes once read, so any number of threads
// may use it at once. Pointers obtained from a profile live as long as it does.
//
// A call that can fail returns a struct pm_error, or NULL on success. The library never prints,
// exits or installs signal handlers.
//
// Option structs start with their size, so that they can grow. Zero means the default in every
// other field, and a NULL pointer to options means all defaults:
//
//	struct pm_read_options options = { .size = sizeof options, .symbols = PM_SYMBOLS_NAMES };
//
// Structs that the library hands out by pointer may gain fields at their end. Their strings are
// valid UTF-8 and never NULL unless stated, but come from the input: escape them before display.
#ifndef PERFMILL_H
#define PERFMILL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

// The library's version, as "MAJOR.MINOR.PATCH".
const char *pm_version(void);

// ---- Errors

struct pm_error;

enum pm_error_code {
	PM_ERROR_SYSTEM = 1,  // a file could not be opened, read or written
	PM_ERROR_MEMORY,      // memory ran out
	PM_ERROR_CORRUPT,     // the input is damaged
	PM_ERROR_UNSUPPORTED, // the input is of another kind, or past a stated limit
	PM_ERROR_ARGUMENT,    // an option is malformed
	PM_ERROR_NOT_FOUND,   // an option names something that the input lacks
};

enum pm_error_code pm_error_code(const struct pm_error *error);
// One line: "file: cause; remedy".
const char *pm_error_message(const struct pm_error *error);
// Accepts NULL, as do all pm_*_destroy() calls.
void pm_error_destroy(struct pm_error *error);

// ---- Reading

struct pm_profile;

enum pm_symbols {
	PM_SYMBOLS_FULL,  // names, inlined frames, files and lines
	PM_SYMBOLS_NAMES, // symbol tables only
	PM_SYMBOLS_NONE,  // addresses only
};

// How addresses are kept, which shows in pprof output.
enum pm_layout {
	PM_BY_OBJECT,	 // a mapping for each binary, shared by all processes
	PM_BY_PROCESS,	 // each process's own mappings and addresses
	PM_AS_CONVERTER, // the same, with perf_data_converter's stacks and sample types
};

struct pm_read_options {
	size_t size;
	unsigned threads; // default: the CPUs available. The result does not depend on it.

	// Where names come from. A file is used only if it belongs to the recording.
	enum pm_symbols symbols;
	const char *const *symbol_dirs; // NULL-terminated; searched by build id, path and file name
	const char *sysroot;		// stands for the recorded machine's root directory
	const char *buildid_dir; // perf's build-id cache; default $PERF_BUILDID_DIR or ~/.debug
	const char *kallsyms;	 // a copy of the recorded machine's /proc/kallsyms
	const char *vmlinux;	 // the recorded kernel's image

	// Which samples to keep. A sample must pass every test that is given.
	const char *event; // an event's name, with or without its modifiers
	const char *pids;  // "12,40-47", like tids and cpus
	const char *tids;
	const char *cpus;
	const char *comms; // thread names, separated by commas
	// "FROM,TO", inclusive. Each is seconds on the recording's clock, "+SECONDS" from the first
	// sample, "N%" of the recording, or empty.
	const char *time;
	// Perl-compatible regular expressions, tried on each frame's function, file and object.
	const char *focus;  // keep only stacks with a matching frame
	const char *ignore; // drop stacks with a matching frame
	const char *hide;   // remove matching frames

	// Threads of one name are added together unless this is set.
	bool keep_threads;
	// Keep each sample's time, thread and CPU, as formats with a timeline need. Memory then
	// follows the samples rather than the distinct stacks.
	bool timeline;
	// Keep all of a pprof input, to write it again: its labels, its mappings and the frames
	// that its drop_frames hides from reports.
	bool lossless;
	// Complete stacks whose dump was too short from other samples of the same thread.
	bool stitch;
	// Account for all of each thread's time, as the one event "wall". Stacks get the root frame
	// [running], [runnable] or [blocked], and a sample stands for the period that starts at its
	// time.
	bool wall;

	// What perf_data_converter's library offers. These apply to recordings.
	enum pm_layout layout;
	// Labels to add, separated by commas: pid, tid, timestamp_ns, execution_mode, comm,
	// thread_type, cgroup, code_page_size, data_page_size, cpu, cache_latency, data_src,
	// total_latency, host, recording. "none" takes away thread_comm, which is there otherwise.
	const char *labels;
	const char *const *thread_types; // NULL-terminated "TID=TYPE", for the label thread_type
	const char *const *build_ids;	 // NULL-terminated "PATH=HEX", in place of perf's list
	bool data_addresses;		 // a sample's data address is its innermost frame
	bool lost_frames;		 // lost samples count, with the one frame [lost]

	// Skip an input that cannot be read, with a warning, rather than fail.
	bool keep_going;
	// A store, made if need be, to which every binary and symbol file that is used is copied.
	// Any machine can then name it in symbol_dirs.
	const char *archive;

	// Called now and then on the calling thread. total is 0 when the input's size is unknown.
	void (*progress)(void *context, uint64_t done, uint64_t total);
	void *progress_context;

	// Keep what a database has besides the timeline: each sample by itself and in its order,
	// its run-time addresses and clocks, and the threads and symbols that the recording lists.
	bool details;
	bool skip_tracepoint_fields; // which the details have otherwise
	// Only self weights are wanted, so a stack may end at its innermost address. That reads
	// several times faster. It has no effect beside an option that needs more of a sample.
	bool skip_callers;
};

// Reads count inputs into one profile. Each is told by its content. "-" is standard input, a
// directory stands for the files below it, and "@FILE" for the paths on FILE's lines. The order of
// the paths changes nothing.
struct pm_error *pm_profile_read(const char *const *paths, size_t count,
				 const struct pm_read_options *options, struct pm_profile **out);
// The inputs that those paths stand for, in order: a NULL-terminated list, to release with free().
struct pm_error *pm_list_inputs(const char *const *paths, size_t count, const char ***out);
// pm_profile_read() for one input that is in memory.
struct pm_error *pm_profile_read_memory(const void *bytes, size_t size,
					const struct pm_read_options *options,
					struct pm_profile **out);
void pm_profile_destroy(struct pm_profile *profile);

// ---- What a profile holds
//
// Calls that take an index return NULL or false past the last item.

// Strings are empty and numbers 0 where the recording does not say. With several inputs, the
// strings describe the first by path.
struct pm_summary {
	const char *format; // "perf.data", "pprof", "script", "folded" and so on
	const char *layout; // of a recording: "file", "pipe", "directory" or "htrace"
	const char *hostname, *kernel_release, *arch, *cpu;
	const char *perf_version, *command;
	int64_t start_unix_ns;
	uint64_t first_sample_ns, last_sample_ns; // on the recording's clock
	uint64_t duration_ns;
	uint64_t pids, threads;	  // those with samples
	uint64_t lost;		  // samples and other records that the kernel dropped
	uint64_t throttled;	  // times that the kernel paused sampling
	uint64_t inputs, skipped; // read, and left out by keep_going
	uint64_t archived_files, archived_bytes; // that were new to the store
};

enum pm_call_graph {
	PM_CALL_GRAPH_NONE,
	PM_CALL_GRAPH_FRAME_POINTER,
	PM_CALL_GRAPH_BRANCH_STACK,
	PM_CALL_GRAPH_DWARF,
	PM_CALL_GRAPH_GIVEN, // by another tool
};

struct pm_event {
	const char *name;
	const char *unit; // of period: "nanoseconds" or "count"
	int64_t samples;
	int64_t period;	  // the sum over those samples
	int64_t interval; // the period asked for, or 0 if the kernel varied it
	enum pm_call_graph call_graph;
	uint32_t stack_dump_size; // with PM_CALL_GRAPH_DWARF
	// From a pprof input, else empty: the sample types of period and, if it has one, of
	// samples.
	const char *pprof_type, *pprof_count_type;
};

enum pm_object_status {
	PM_OBJECT_OK,
	PM_OBJECT_NO_DEBUG_INFO, // names, but no lines or inlined frames
	PM_OBJECT_NO_SYMBOLS,	 // stripped: some or all of its frames have no name
	PM_OBJECT_MISSING,
	PM_OBJECT_MISMATCH, // a file was found, but not the one that was recorded
};

// A binary, the kernel, a module, or one process's generated code.
struct pm_object {
	const char *path;
	const char *build_id; // hexadecimal, or empty
	const char *file;     // where it was found, or empty
	enum pm_object_status status;
	int64_t samples; // with their innermost frame here, over all events
};

// It has a text or else a number.
struct pm_label {
	const char *key, *text, *unit;
	int64_t number;
};

// All samples of one event with the same stack, thread and labels.
struct pm_sample {
	size_t event;
	const char *comm;
	int32_t pid, tid; // -1 without pm_read_options.keep_threads
	int64_t count, period;
	uint32_t stack;	   // for pm_profile_stack()
	uint32_t inferred; // how many addresses at the root's end come from stitching
	int32_t cpu;	   // -1 without pm_read_options.timeline
	uint64_t time_ns;  // 0 without it
	const struct pm_label *labels;
	size_t label_count;
};

struct pm_frame {
	const char *function; // "[libfoo.so]" if there is no name
	const char *file;     // or empty
	uint32_t line;
	bool inlined;			// into the next frame
	const struct pm_object *object; // NULL for "[unknown]" and "[truncated]"
	// In the object's file, or the address itself for kernel and generated code. For a caller
	// it lies inside the call instruction.
	uint64_t offset;
};

// One program that a process ran: an exec starts another.
struct pm_process_run {
	int32_t pid;
	uint32_t turn; // 1 for the first with this pid
	uint64_t first_sample_ns, last_sample_ns;
};

const struct pm_summary *pm_profile_summary(const struct pm_profile *profile);
const struct pm_event *pm_profile_event(const struct pm_profile *profile, size_t index);
// The objects that some stack passes through.
const struct pm_object *pm_profile_object(const struct pm_profile *profile, size_t index);
// In order of their first sample. There are none with PM_BY_OBJECT.
const struct pm_process_run *pm_profile_process(const struct pm_profile *profile, size_t index);
// What the reader could not use, such as the cut end of a file. One line each.
const char *pm_profile_warning(const struct pm_profile *profile, size_t index);
bool pm_profile_sample(const struct pm_profile *profile, size_t index, struct pm_sample *out);
// Stores up to capacity frames, innermost first, and returns how many the stack has.
size_t pm_profile_stack(const struct pm_profile *profile, uint32_t stack, struct pm_frame *frames,
			size_t capacity);
// The event that an output with room for one shows: the first with samples, or a pprof
// input's default.
size_t pm_profile_main_event(const struct pm_profile *profile);
// "ok", "no-debug-info", "no-symbols", "missing" or "mismatch".
const char *pm_object_status_name(enum pm_object_status status);

// ---- How far to trust it

// Why a stack stops before its thread's first function.
enum pm_stop_reason {
	PM_STOP_DUMP_TOO_SHORT = 1,
	PM_STOP_NO_DUMP,	 // the kernel could not copy the stack
	PM_STOP_NO_UNWIND_DATA,	 // in the object
	PM_STOP_BINARY_MISSING,	 // the object
	PM_STOP_BINARY_MISMATCH, // the object
	PM_STOP_OTHER_STACK,	 // a signal handler or coroutine ran on a stack of its own
	PM_STOP_BAD_ADDRESS,	 // the way led to an address outside all known code
	PM_STOP_DEPTH_LIMIT,	 // kernel.perf_event_max_stack
	PM_STOP_UNKNOWN_CPU,	 // perfmill cannot unwind this architecture
	PM_STOP_UNSTATED,	 // the input has the root [truncated], and no more
};

// Every process loses a few stacks to PM_STOP_NO_DUMP as it starts and ends.
#define PM_USUAL_NO_DUMP_PERCENT 5

struct pm_stop {
	enum pm_stop_reason reason;
	const struct pm_object *object; // where the reason lies in an object, else NULL
	int64_t samples;
};

// Counts are samples; complete + stitched + truncated = samples.
struct pm_trust {
	int64_t samples, complete, stitched, truncated;
	// Of the complete: taken as the kernel gave them, with no means to see that they reach the
	// root, and among those, the ones that pass through an address outside all known code.
	int64_t unverified, suspect;
	int64_t stackless; // of the unverified: recorded without a stack
	size_t stop_count, gap_count;
	const char *advice;   // how to mend the largest loss, or empty
	bool callers_skipped; // by the read option, so all samples count as stackless
};

// An object that lacks names, and the samples that this costs. If it is missing or mismatched,
// those are all that pass through it; if only stripped, those whose innermost frame has no name.
struct pm_gap {
	const struct pm_object *object;
	int64_t samples;
};

enum pm_trust_scope {
	PM_TRUST_ALL_EVENTS,
	PM_TRUST_MAIN_EVENT,
};

const struct pm_trust *pm_profile_trust(const struct pm_profile *profile,
					enum pm_trust_scope scope);
// Both lists are in order of samples, most first.
const struct pm_stop *pm_trust_stop(const struct pm_trust *trust, size_t index);
const struct pm_gap *pm_trust_gap(const struct pm_trust *trust, size_t index);
// "dump-too-short" and so on.
const char *pm_stop_reason_name(enum pm_stop_reason reason);
// The words between "stacks stop " and the path of the stop's object, if it has one.
const char *pm_stop_reason_text(enum pm_stop_reason reason);

// ---- Ranking

enum pm_weight {
	PM_WEIGHT_PERIOD,
	PM_WEIGHT_SAMPLES,
};

#define PM_WEIGHT_TEXT_SIZE 32
// A time or size in a unit that suits it, such as "1.25 s" or "3.50 MiB"; a weight in any other
// unit as a bare number. Returns text.
const char *pm_weight_text(int64_t weight, const char *unit, char text[PM_WEIGHT_TEXT_SIZE]);
// A copy of a function's name, to free, that loses what it takes to come down to so many columns:
// what is in its brackets, its arguments, and then its leading scopes. "…" marks the gaps. It may
// still be longer. For 0 columns only the brackets are emptied. NULL if memory ran out.
char *pm_abbreviate(const char *name, size_t columns);

enum pm_top_by {
	PM_TOP_FUNCTION,
	PM_TOP_LINE,
	PM_TOP_FILE,
	PM_TOP_OBJECT,
	PM_TOP_THREAD,
};

struct pm_top_options {
	size_t size;
	enum pm_top_by by;
	enum pm_weight weight;
	// Which samples count.
	const struct pm_event *event; // from pm_profile_event(); default: the main one
	const char *comm;	      // only threads of this name
	int32_t tid;		      // only this thread; needs pm_read_options.keep_threads
};

struct pm_top_row {
	const char *name;
	const char *object; // its path, or empty
	const char *file;   // by function, line or file; else empty
	uint32_t line;	    // by line
	int32_t pid, tid;   // by thread with pm_read_options.keep_threads, else -1
	int64_t self;	    // weight as the innermost frame
	int64_t total;	    // weight anywhere in the stack; recursion counts once
};

struct pm_top {
	const char *event, *unit;
	int64_t total;
	size_t row_count;
};

// The result borrows from the profile: destroy it first.
struct pm_error *pm_top_create(const struct pm_profile *profile,
			       const struct pm_top_options *options, struct pm_top **out);
// Rows are in order of self, then total, most first.
const struct pm_top_row *pm_top_row(const struct pm_top *top, size_t index);
void pm_top_destroy(struct pm_top *top);

// ---- Writing

struct pm_format {
	const char *name;
	const char *description;
	const char *const *endings; // of file names, NULL-terminated; the first is the usual one
	bool text;
	bool all_events; // otherwise it holds the main event only
	bool timeline;	 // it needs pm_read_options.timeline
	bool details;	 // it is best with pm_read_options.details
};

const struct pm_format *pm_format(size_t index);
// The format called name or, if name is NULL, the one that path's ending implies.
struct pm_error *pm_format_find(const char *name, const char *path, const struct pm_format **out);

// What a folded stack starts with. The numbers need pm_read_options.keep_threads.
enum pm_root {
	PM_ROOT_COMM,
	PM_ROOT_PID, // "comm-PID"
	PM_ROOT_TID, // "comm-PID/TID"
};

struct pm_write_options {
	size_t size;
	const char *format; // default: from the path's ending
	enum pm_weight weight;
	// In folded stacks, add _[k] to kernel, _[j] to generated, _[i] to inlined and _[s] to
	// stitched frames.
	bool marks;
	bool addresses; // in folded frames that have no name
	enum pm_root root;
	// For pprof: no gzip, whatever the ending; and only one process, from pm_profile_process().
	bool uncompressed;
	const struct pm_process_run *process;
	// For html and svg.
	const char *title;		// default: the recorded command
	bool source;			// embed the text of source files that have samples
	const char *const *source_dirs; // NULL-terminated; where else to look for those
	// For pprof: name even a lone event's sample types after it, rather than samples and cpu,
	// so that a later merge tells it from other clocks.
	bool event_names;
};

// The file appears whole or not at all, and never replaces an input. "-" is standard output.
struct pm_error *pm_profile_write(const struct pm_profile *profile, const char *path,
				  const struct pm_write_options *options);
// Writes each process of a profile that is laid out by process. NAME.ENDING becomes
// NAME.PID.ENDING, and NAME.PID-2.ENDING for that pid's next program.
struct pm_error *pm_profile_write_processes(const struct pm_profile *profile, const char *path,
					    const struct pm_write_options *options);

// ---- The rest, a header for each subject. Include only this one.

#include "perfmill/annotate.h"
#include "perfmill/diff.h"
#include "perfmill/fdo.h"
#include "perfmill/slice.h"
#include "perfmill/sql.h"
#include "perfmill/tree.h"

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
