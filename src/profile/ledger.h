// What a database keeps and the rest of the model leaves out: each sample's run-time addresses,
// clock and tracepoint fields, and the threads and symbols that a recording lists.
//
// A profile has a ledger only if read with pm_read_options.details. Workers may intern blobs and
// fill in the entries of their own samples.
#ifndef PM_PROFILE_LEDGER_H
#define PM_PROFILE_LEDGER_H

#include "base/sort.h"
#include "profile/profile.h"

// Frames in a row that lie in one image, each at its offset plus shift.
struct pm_address_run {
	uint64_t shift;
	uint32_t image, count;
};

struct pm_address_runs {
	struct pm_address_run *at;
	size_t count, capacity;
	struct pm_buffer packed; // room for making their blob
};

static inline void pm_address_runs_deinit(struct pm_address_runs *runs)
{
	free(runs->at);
	free(runs->packed.at);
}

// All zeros says nothing.
struct pm_ledger_entry {
	uint32_t addresses; // the id of a blob of runs, innermost first
	uint32_t fields;    // the id of a blob that is a JSON object
	uint32_t clock;	    // its position plus 1
};

// What to add to a sample's time.
struct pm_clock {
	uint64_t since; // the time from which on it holds
	uint64_t to_trace;
	uint64_t to_unix;
	bool knows_unix;
};

struct pm_task_id {
	int32_t pid, tid;
};

struct pm_listed_thread {
	struct pm_task_id key;
	const char *name;
};

// A file without symbols has one with no name.
struct pm_listed_symbol {
	uint32_t file; // the same for all of one listing
	const char *path, *name;
	uint64_t start;
};

struct pm_ledger_place {
	uint64_t image, offset;
};

// The symbol of a location whose names the input gives.
struct pm_given_symbol {
	struct pm_ledger_place key;
	uint64_t start;
	int32_t offset;
};

struct pm_ledger {
	struct pm_strings blobs;
	PM_VECTOR(struct pm_ledger_entry) entries; // by a row's serial
	PM_VECTOR(struct pm_clock) clocks;	   // by input, then since
	PM_TABLE(struct pm_listed_thread) threads;
	PM_VECTOR(struct pm_listed_symbol) symbols; // by file, then start
	PM_TABLE(struct pm_given_symbol) given_symbols;
	const char *workload;
	bool lists_all;	  // unlisted threads and nameless files are to have no row, as for HiPerf
	bool is_narrowed; // by a selection
	bool hides_frames;
	bool has_one_input;
};

struct pm_ledger *pm_ledger_create(void);
void pm_ledger_destroy(struct pm_ledger *ledger);

// Makes room for the entries of count samples, from the serial first on.
struct pm_error *pm_ledger_extend(struct pm_ledger *ledger, const char *input, size_t first,
				  uint64_t count);
// Starts the symbols of another file, and returns its number.
uint32_t pm_ledger_next_file(const struct pm_ledger *ledger);
// Keeps a thread's first name.
void pm_ledger_list_thread(struct pm_ledger *ledger, int32_t pid, int32_t tid, const char *name);

// As in an entry: the clock for a time, among those from position first on.
static inline uint32_t pm_ledger_clock(const struct pm_ledger *ledger, size_t first, uint64_t time)
{
	size_t count = ledger->clocks.count - first;
	if (count <= 1)
		return count ? (uint32_t)first + 1 : 0;
	size_t earlier = pm_count_below(&ledger->clocks.at[first].since, count,
					sizeof(struct pm_clock), time + (time < UINT64_MAX));
	return (uint32_t)(first + PM_MAX(earlier, 1));
}

// Returns the id of their blob.
uint32_t pm_ledger_store_runs(struct pm_ledger *ledger, struct pm_address_runs *runs);
void pm_ledger_load_runs(const struct pm_ledger *ledger, uint32_t blob,
			 struct pm_address_runs *runs);

// Gives the locations that came with names the starts of their symbols.
void pm_ledger_place_symbols(struct pm_profile *profile);

// Adds the next frame towards the root.
static inline void pm_runs_add_frame(struct pm_address_runs *runs, uint32_t image, uint64_t shift)
{
	struct pm_address_run *last = runs->count ? &runs->at[runs->count - 1] : NULL;
	if (last && last->image == image && last->shift == shift)
		last->count++;
	else
		pm_push(runs, (struct pm_address_run){ shift, image, 1 });
}

static inline uint32_t pm_ledger_blob(struct pm_ledger *ledger, const void *bytes, size_t size)
{
	return pm_string_id(pm_intern_bytes(&ledger->blobs, bytes, size));
}

#endif
