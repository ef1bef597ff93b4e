// Just enough of perf record's options to see where they end, and which defaults they replace.
#include "cli/record.h"
#include "cli/text.h"

#include <string.h>

enum value {
	NO_VALUE,
	ATTACHED_VALUE, // and optional
	VALUE
};

// Any other takes no separate value. A name comes before those that it is the start of.
static const struct known_option {
	const char *name;
	char letter;
	enum value value;
	unsigned subjects;
} known_options[] = {
	{ "event", 'e', VALUE, PERF_EVENT },
	{ "pfm-events", 0, VALUE, PERF_EVENT },
	{ "freq", 'F', VALUE, PERF_RATE },
	{ "count", 'c', VALUE, PERF_RATE },
	{ "", 'g', NO_VALUE, PERF_STACKS },
	{ "call-graph", 0, VALUE, PERF_STACKS },
	{ "clockid", 'k', VALUE, PERF_CLOCK },
	{ "mmap-pages", 'm', VALUE, PERF_BUFFER },
	{ "compression-level", 'z', ATTACHED_VALUE, PERF_COMPRESSION },
	{ "no-compression-level", 0, NO_VALUE, PERF_COMPRESSION },
	{ "no-buildid", 'B', NO_VALUE, PERF_BUILD_IDS | PERF_NO_CACHE },
	{ "no-buildid-cache", 'N', NO_VALUE, PERF_NO_CACHE },
	{ "no-buildid-mmap", 0, NO_VALUE, PERF_BUILD_IDS },
	{ "buildid-all", 0, NO_VALUE, PERF_BUILD_IDS },
	{ "verbose", 'v', NO_VALUE, PERF_VERBOSE },
	{ "bpf-event", 0, NO_VALUE, PERF_BPF },
	{ "pid", 'p', VALUE, PERF_PROCESS },
	{ "tid", 't', VALUE, PERF_PROCESS },
	{ "uid", 'u', VALUE, PERF_PROCESS },
	{ "all-cpus", 'a', NO_VALUE, PERF_SYSTEM },
	{ "cpu", 'C', VALUE, PERF_SYSTEM },
	{ "cgroup", 'G', VALUE, PERF_SYSTEM },
	{ "delay", 'D', VALUE, PERF_NOT_TRIED },
	{ "control", 0, VALUE, PERF_NOT_TRIED },
	{ "threads", 0, ATTACHED_VALUE, PERF_NOT_TRIED },
	{ "kcore", 0, NO_VALUE, PERF_NOT_TRIED },
	{ "output", 'o', VALUE, PERF_OUTPUT },
	{ "switch-output", 0, ATTACHED_VALUE, PERF_OUTPUT },
	{ "switch-output-event", 0, VALUE, PERF_OUTPUT },
	{ "switch-max-files", 0, VALUE, PERF_OUTPUT },
	{ "timestamp", 'T', NO_VALUE, 0 },
	{ "timestamp-filename", 0, NO_VALUE, PERF_OUTPUT },
	{ "dry-run", 0, NO_VALUE, PERF_OUTPUT },
	{ "intr-regs", 'I', ATTACHED_VALUE, 0 },
	{ "snapshot", 'S', ATTACHED_VALUE, 0 },
	{ "branch-filter", 'j', VALUE, 0 },
	{ "realtime", 'r', VALUE, 0 },
	{ "affinity", 0, VALUE, 0 },
	{ "clang-opt", 0, VALUE, 0 },
	{ "clang-path", 0, VALUE, 0 },
	{ "filter", 0, VALUE, 0 },
	{ "max-size", 0, VALUE, 0 },
	{ "mmap-flush", 0, VALUE, 0 },
	{ "num-thread-synthesize", 0, VALUE, 0 },
	{ "off-cpu", 0, NO_VALUE, 0 },
	{ "off-cpu-thresh", 0, VALUE, 0 },
	{ "proc-map-timeout", 0, VALUE, 0 },
	{ "setup-filter", 0, VALUE, 0 },
	{ "synth", 0, VALUE, 0 },
	{ "vmlinux", 0, VALUE, 0 },
};

// By its letter or else, as perf allows, by the start of its name.
static const struct known_option *find_option(char letter, const char *name, size_t length)
{
	static const struct known_option other = { "", 0, NO_VALUE, 0 };
	for (size_t i = 0; i < COUNT(known_options); i++)
		if (letter ? known_options[i].letter == letter
			   : length && strncmp(known_options[i].name, name, length) == 0)
			return &known_options[i];
	return &other;
}

// After a colon, other events have only modifiers.
static bool names_tracepoint(const char *events)
{
	for (const char *colon = events; (colon = strchr(colon, ':')); colon++)
		if (!strchr(",}", colon[1 + strspn(colon + 1, "ukhIGHpPSDWeb")]))
			return true;
	return false;
}

size_t take_perf_option(const char *const *words, struct perf_options *options)
{
	const struct known_option *option = find_option(0, "", 0);
	const char *rest = *words + 1, *value = NULL;
	if (*rest == '-') {
		size_t length = strcspn(++rest, "=");
		option = find_option(0, rest, length);
		value = rest[length] ? rest + length + 1 : NULL;
	} else {
		for (; *rest && !option->value; options->subjects |= option->subjects)
			option = find_option(*rest++, NULL, 0);
		value = *rest ? rest : NULL;
	}
	options->subjects |= option->subjects;
	bool takes_next = option->value == VALUE && !value && words[1];
	value = takes_next ? words[1] : value;
	if (option->subjects & PERF_EVENT && value && names_tracepoint(value))
		options->subjects |= PERF_TRACEPOINT;
	if (option->subjects & PERF_RATE) {
		options->rate = value;
		options->rate_is_period = option->letter == 'c';
	}
	return 1 + takes_next;
}

bool perf_takes_value(const char *option)
{
	return take_perf_option((const char *[]){ option, "" }, &(struct perf_options){ 0 }) > 1;
}

enum exit_status parse_perf_options(const char *const *words, struct perf_options *options)
{
	*options = (struct perf_options){ .words = words };
	while (*words && **words == '-' && strcmp(*words, "--") != 0) {
		const char *option = *words;
		bool lacks_value =
			perf_takes_value(option) && (!words[1] || !strcmp(words[1], "--"));
		words += take_perf_option(words, options);
		if (lacks_value || options->subjects & PERF_OUTPUT) {
			put_line(
				stderr, "perfmill: %s: %s", option,
				lacks_value
					? "needs a value; see perf record --help"
					: "would move the recording; name it with -o NAME.data, or "
					  "run perf record itself");
			return WRONG_USAGE;
		}
	}
	options->word_count = (size_t)(words - options->words);
	options->command = words + (*words && strcmp(*words, "--") == 0);
	if (*options->command || options->subjects & (PERF_PROCESS | PERF_SYSTEM))
		return DONE;
	put_line(stderr, "perfmill: record: has nothing to record; add -- COMMAND, -p PID or -a");
	return WRONG_USAGE;
}
