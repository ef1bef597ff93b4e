// The options that mean the same in every command.
#include "cli/options.h"

const struct option_group general_options = {
	NULL,
	(const struct option_spec[]){
		{ "threads", 'j', NUMBER, IN_REQUEST(threads), "THREADS",
		  "how many to work with; by default one a CPU" },
		{ "quiet", 'q', FLAG, IN_REQUEST(quiet), NULL,
		  "no progress or report, only warnings" },
		{ "help", 'h', FLAG, IN_REQUEST(help), NULL, "print this" },
		{ 0 },
	}
};

// clang-format off
#define ORIGIN_OPTIONS \
	{ "pid", 0, TEXT, IN_REQUEST(read.pids), "LIST", \
	  "only these processes, as in 3,8-11" }, \
	{ "tid", 0, TEXT, IN_REQUEST(read.tids), "LIST", "only these threads" }, \
	{ "comm", 0, TEXT, IN_REQUEST(read.comms), "NAME,...", \
	  "only threads with these names" }, \
	{ "cpu", 0, TEXT, IN_REQUEST(read.cpus), "LIST", "only these CPUs" }, \
	{ "time", 0, TEXT, IN_REQUEST(read.time), "FROM,TO", \
	  "each SECONDS, +SECONDS, N% or empty" }
// clang-format on

const struct option_group origin_options = { "Selection", OPTIONS(ORIGIN_OPTIONS) };

const struct option_group selection_options = {
	"Selection",
	(const struct option_spec[]){
		{ "event", 0, TEXT, IN_REQUEST(read.event), "NAME", "only this event" },
		ORIGIN_OPTIONS,
		{ "focus", 0, TEXT, IN_REQUEST(read.focus), "REGEX",
		  "only stacks with a matching frame" },
		{ "ignore", 0, TEXT, IN_REQUEST(read.ignore), "REGEX",
		  "no stacks with a matching frame" },
		{ "hide", 0, TEXT, IN_REQUEST(read.hide), "REGEX", "remove matching frames" },
		{ "weight", 0, CHOICE, IN_REQUEST(weight), "period|samples",
		  "what a sample counts for" },
		{ "keep-going", 0, FLAG, IN_REQUEST(read.keep_going), NULL,
		  "skip inputs that cannot be read" },
		{ "wall", 0, FLAG, IN_REQUEST(read.wall), NULL,
		  "all time: running, runnable and blocked" },
		{ 0 },
	}
};

const struct option_group symbol_options = {
	"Symbols and stacks",
	(const struct option_spec[]){
		{ "symbols", 0, CHOICE, IN_REQUEST(symbols), "full|names|none",
		  "full has inlined frames, files and lines" },
		{ "symbol-dir", 0, LIST, IN_REQUEST(read.symbol_dirs), "DIR",
		  "also look here for binaries; may be repeated" },
		{ "sysroot", 0, TEXT, IN_REQUEST(read.sysroot), "DIR",
		  "the recorded machine's root directory" },
		{ "buildid-dir", 0, TEXT, IN_REQUEST(read.buildid_dir), "DIR",
		  "perf's build-id cache, if not ~/.debug" },
		{ "kallsyms", 0, TEXT, IN_REQUEST(read.kallsyms), "FILE",
		  "the recorded machine's /proc/kallsyms" },
		{ "vmlinux", 0, TEXT, IN_REQUEST(read.vmlinux), "FILE",
		  "the recorded kernel's image" },
		{ "build-id", 0, LIST, IN_REQUEST(read.build_ids), "PATH=HEX",
		  "a recorded file's build id; may be repeated" },
		{ "stitch", 0, FLAG, IN_REQUEST(read.stitch), NULL,
		  "complete truncated stacks from other samples" },
		{ 0 },
	}
};
