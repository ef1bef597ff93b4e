// What all inputs of one profile share while they are read, and what every reader does alike.
//
// A reader adds its events, then its samples to the workers' tallies, and last describes its input.
#ifndef PM_INPUT_READING_H
#define PM_INPUT_READING_H

#include "base/input.h"
#include "input/given_ids.h"
#include "input/labels.h"
#include "input/turns.h"
#include "object/binary.h"
#include "object/kernel.h"
#include "profile/selection.h"
#include "profile/tally.h"
#include "unwind/resolver.h"

struct pm_thread_id {
	int32_t pid, tid; // -1 if unknown
};

struct pm_sampled_thread {
	struct pm_thread_id key;
};

struct pm_event_name {
	const char *key;
};

struct pm_relabelled {
	const char *key, *labels; // without and with those of the input
};

// The selected samples that one worker has seen of the current input.
struct pm_census {
	PM_TABLE(struct pm_sampled_thread) threads;
	PM_TABLE(struct pm_relabelled) labelled;
	struct pm_range times; // first is above last if there are none
	char gap[64];	       // they lie side by side, and must not share a cache line
};

struct pm_reading;
struct pm_sample_record;
struct pm_context;
struct pm_spaces;

// The input has been peeked at. Its caller closes it.
typedef struct pm_error *pm_reader(struct pm_reading *reading, struct pm_input *input);

// Takes the selected samples of recordings, whose stacks are then not built.
struct pm_sample_sink {
	void *context;
	// Called on a worker, once for each record.
	void (*take)(void *context, const struct pm_sample_record *sample,
		     const struct pm_context *task, const struct pm_spaces *spaces);
	// Reads an input that is no recording, one at a time. format is NULL if perfmill does not
	// know it.
	struct pm_error *(*read_other)(void *context, struct pm_input *input, const char *format);
	// Forgets all that it was given, as the inputs are read again without a bad one.
	void (*start_again)(void *context);
};

// What the readings of all inputs have in common and may change.
struct pm_common {
	struct pm_finder finder;
	struct pm_binaries binaries;
	struct pm_kernels kernels;
	struct pm_known_rows *known_rows; // by worker
	// In an input's turn.
	PM_TABLE(struct pm_event_name) unselected_events;
	bool has_unnamed_event; // some rows wait for pm_reconcile()
	// Under the profile's lock.
	size_t described_by; // the number of the input that gave the summary's strings, plus 1
};

// Each input has a copy.
struct pm_reading {
	struct pm_read_options options;
	const struct pm_sample_sink *sink; // or NULL
	struct pm_selection selection;
	struct pm_labeller labeller;
	struct pm_given_ids given_ids;
	struct pm_profile *profile;
	struct pm_pool *pool;
	struct pm_tally *tallies; // by worker
	struct pm_common *common;
	struct pm_turns *turns;
	size_t input_count;

	// Its own.
	uint32_t input_number;
	struct pm_census *censuses; // by worker
	struct pm_source *source;
	const char *format;
	bool has_turn, has_had_turn;
	PM_VECTOR(uint32_t) own_events;
	size_t inherited_events; // how many the profile had before its turn
};

// An input may add events and images, and change what else the profile says, only in its turn. Both
// calls may be repeated, but a turn that has ended does not come again.
void pm_reading_take_turn(struct pm_reading *reading);
// Fails if the input measures something else than those before it.
struct pm_error *pm_reading_end_turn(struct pm_reading *reading);

// Opens a file that the profile is made of, so that no output will replace it.
struct pm_error *pm_open_input(struct pm_profile *profile, const char *path,
			       struct pm_input *input);

// The same for a path from the user. If that is a directory, this opens its file called data and
// gives the path, interned, in *directory, which is otherwise empty.
struct pm_error *pm_open_named_input(struct pm_profile *profile, const char *path,
				     struct pm_input *input, const char **directory);

// The thread that a sample counts for in the calling worker's tally, or PM_NO_ID if --pid, --tid or
// --comm leave it out. Of its pid, tid and cpu, only those that the options ask for are kept.
uint32_t pm_reading_thread(const struct pm_reading *reading, struct pm_thread thread);

// Notes the time of a selected sample, and returns what its row keeps of it.
static inline uint64_t pm_reading_time(const struct pm_reading *reading, struct pm_census *census,
				       uint64_t time)
{
	census->times.first = PM_MIN(census->times.first, time);
	census->times.last = PM_MAX(census->times.last, time);
	return reading->options.timeline || reading->profile->has_time_label ? time : 0;
}

// Adds to the profile's summary. The counts of threads and, unless given, the times come from the
// censuses. Strings may be NULL.
void pm_reading_describe(struct pm_reading *reading, struct pm_summary summary);
void pm_reading_progress(const struct pm_reading *reading, uint64_t done, uint64_t total);
// Refuses the selection options that need a field which the input lacks.
struct pm_error *pm_reading_check_fields(const struct pm_reading *reading, bool has_time,
					 bool has_cpu);

// events.c

PM_FAILS struct pm_error *pm_error_no_wall(const char *name, const char *cause);

// Among several inputs, the rows of an event without a name have this id until pm_reconcile() gives
// them to the main event, or the second if they have only a weight.
#define PM_UNNAMED_EVENT (UINT16_MAX - 1)
#define PM_UNCOUNTED_EVENT (UINT16_MAX - 2)

// Whether two names stand for one event: pprof calls either of perf's clocks cpu.
bool pm_events_are_alike(const struct pm_event *a, const struct pm_event *b);

// Finds the profile's event for one of the current input's, or adds it. Call this in the input's
// own order, from one thread at a time. Strings are interned, and the sums are 0. A name of NULL
// says that the input does not know its event or unit.
struct pm_error *pm_reading_add_event(struct pm_reading *reading, struct pm_event event,
				      uint32_t *id);
// Call after the last input. Adds PM_WEIGHT_EVENT if no input has named an event.
struct pm_error *pm_reading_end_events(struct pm_reading *reading);
// Notes an event that --event leaves out, and returns PM_NO_ID.
uint32_t pm_reading_skip_event(struct pm_reading *reading, const char *name);

#endif
