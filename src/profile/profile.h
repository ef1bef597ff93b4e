// The model: every input becomes this, and every output reads only this.
//
// A location is an offset in an image, shared by all processes. Stacks form a tree of locations. A
// row adds up the samples of one stack, thread and event. Each array is sorted by content, so a
// profile does not depend on how its samples were spread over workers.
//
// Strings are interned in the profile's set. One thread builds a profile; workers may only intern
// strings, allocate with pm_profile_alloc(), warn, and fill in locations of their own.
#ifndef PM_PROFILE_PROFILE_H
#define PM_PROFILE_PROFILE_H

#include "base/intern.h"
#include "profile/event_names.h"
#include "profile/image.h"

#include <sys/types.h>

#define PM_CHECKSUM_SIZE 16

// One function's part in a location.
struct pm_line {
	const char *function; // demangled
	const char *symbol;   // as the binary has it; empty if function only stands in for a name
	const char *file;
	uint32_t line, column, function_line;
	uint32_t folded; // pprof's flag: several functions share the location's code
};

struct pm_location {
	const struct pm_image *image;
	uint64_t offset;
	// Innermost first: each is inlined into the next. Once symbolized there is at least one.
	struct pm_line *lines;
	uint32_t line_count;
	uint32_t names;	  // not 0 if the input gave the lines
	uint32_t mapping; // its position among the profile's plus 1, or 0
	// Where its symbol starts among the binary's addresses, or 0, and how far into that it
	// lies.
	int32_t symbol_offset;
	uint64_t symbol_start;
};

// Stacks are in preorder, with siblings by location. Stack 0 is the empty one.
struct pm_stack {
	uint32_t parent, location, depth;
};

// One program that a process ran. All zeros unless the profile is laid out by process.
struct pm_run_key {
	uint64_t start; // the moment of its fork or exec
	int32_t pid;
	uint32_t input;
};

struct pm_run {
	struct pm_process_run shown; // first, so that it leads back here
	struct pm_run_key key;
	uint64_t first_moment, first_position;
	uint32_t main_mapping; // as in a location
	uint32_t *rows;	       // their positions, once the rows are final
	size_t row_count;
};

// What tells samples of one stack apart. Numbers are -1 where not kept.
struct pm_thread {
	const char *comm;   // empty if the input has no threads
	const char *labels; // an interned array of struct pm_label, in order
	int32_t pid, tid;
	int64_t cpu;
	struct pm_run_key run;
};

struct pm_row_key {
	uint32_t stack, thread;
	uint16_t event;
	uint16_t inferred; // how many locations at the root's end come from stitching
	uint32_t serial;   // its entry in the ledger, in the order of the inputs, or 0
	uint64_t time;	   // with a timeline, else 0
};

struct pm_row {
	struct pm_row_key key;
	// Unsigned, so that a damaged recording's sums wrap rather than overflow.
	uint64_t count, period;
};

struct pm_warning {
	const char *key;
};

struct pm_file_id {
	dev_t device;
	ino_t inode;
};

// Where and when one input was made.
struct pm_origin {
	const char *key; // its name, as the label recording has it
	const char *hostname;
	int64_t start_unix_ns; // of its first sample; 0 if unknown
	uint64_t first_time;   // the same on its own clock
};

#define PM_IMAGE_PAGE_SIZE 2048

struct pm_image_entry {
	struct pm_image_key key;
	struct pm_image *image;
};

// A source file's MD5 sum in an image's debug info. Each such file also has an entry with a sum of
// all zeros.
struct pm_checksum {
	struct pm_checksum_key {
		const struct pm_image *image;
		uint64_t file; // the hash of its path
		uint8_t sum[PM_CHECKSUM_SIZE];
	} key;
};

struct pm_assessment {
	struct pm_trust trust; // first, as callers hold a pointer to it
	PM_VECTOR(struct pm_stop) stops;
	PM_VECTOR(struct pm_gap) gaps;
};

struct pm_profile {
	struct pm_strings strings;
	pthread_mutex_t lock; // for arena, warnings, checksums, inputs and summary
	struct pm_arena arena;

	struct pm_summary summary;
	enum pm_symbols symbols;
	enum pm_layout layout;
	unsigned workers; // how many threads read it, and so may write it
	bool has_time_label;
	PM_VECTOR(struct pm_file_id) inputs;
	PM_TABLE(struct pm_origin) origins; // in no fixed order
	PM_TABLE(struct pm_warning) warnings;
	struct pm_read_options places; // only threads, and those that say where binaries are
	PM_TABLE(struct pm_checksum) checksums;
	PM_VECTOR(struct pm_event) events;
	size_t default_event; // as the first input has it
	bool is_verbatim;     // one pprof file, which is to be written again as it is
	bool is_comparison;   // from pm_diff: event 0 is the base, and event 1 the new side
	bool is_wall;	      // a row is an interval that starts at its time and lasts its period
	bool skips_callers;   // some or all stacks were not read
	bool from_other_recorder; // not perf: it unwinds by itself, and has other options
	// What only pprof has. Strings are NULL where not given.
	PM_VECTOR(const char *) comments;
	const char *drop_frames, *keep_frames, *doc_url, *period_type, *period_unit;
	int64_t period;
	bool lacks_default_type;
	// While one input adds or changes images, another's workers may use them. They take the
	// lock to
	// open one, and find it by id in pages, which never move.
	pthread_mutex_t images_lock;
	PM_TABLE(struct pm_image_entry) images;
	struct pm_image **image_pages[PM_IMAGE_PAGE_SIZE];
	PM_VECTOR(const struct pm_image *) kernels; // the first of each build
	PM_VECTOR(struct pm_mapping) mappings;
	PM_VECTOR(struct pm_run) runs;
	struct pm_ledger *ledger; // or NULL

	PM_VECTOR(struct pm_location)
	locations; // by image; those without given names first; by offset
	PM_VECTOR(struct pm_stack) stacks;
	uint32_t max_depth;
	PM_VECTOR(struct pm_thread) threads; // by name, then the rest
	PM_VECTOR(struct pm_row) rows; // by stack, then thread, event, inferred, time and serial

	// Derived from the rows once they are final.
	PM_VECTOR(const struct pm_image *) used_images; // by samples, most first
	struct pm_assessment
		assessments[2]; // by enum pm_trust_scope; the second only if it differs
};

struct pm_profile *pm_profile_create(void);

static inline void pm_profile_drop(struct pm_profile **slot)
{
	pm_profile_destroy(*slot);
}

// Zeroed memory that lives as long as the profile.
void *pm_profile_alloc(struct pm_profile *profile, size_t size);
PM_PRINTF(2) void pm_profile_warn(struct pm_profile *profile, const char *format, ...);
// sum may be NULL, for all zeros.
struct pm_checksum_key pm_checksum_key(const struct pm_image *image, const char *file,
				       const uint8_t *sum);
void pm_profile_add_checksum(struct pm_profile *profile, const struct pm_image *image,
			     const char *file, const uint8_t *sum);
// The image with this key, added if new. NULL if memory ran out.
struct pm_image *pm_profile_image(struct pm_profile *profile, const struct pm_image_key *key,
				  const struct pm_source *source, int32_t pid);
// Each boot puts the kernel elsewhere. Returns the anchor that this build had in the first input,
// which key then takes, so that all its boots are one image.
uint64_t pm_profile_kernel_anchor(const struct pm_profile *profile, const struct pm_image_key *key,
				  const char *symbol);
// The id for a location's lines, innermost first, as an input gives them. Any thread may call this.
uint32_t pm_profile_names(struct pm_profile *profile, const struct pm_line *lines, size_t count);
// Gives each of these locations, which are of one image, a single line that shows that image.
bool pm_profile_show_image(struct pm_profile *profile, struct pm_location *locations, size_t count);
// Puts the runs in order, gives each its rows, and drops those that have none.
void pm_profile_index_runs(struct pm_profile *profile);
void pm_sort_warnings(struct pm_profile *profile);
// Adds up the events and objects.
void pm_profile_total(struct pm_profile *profile);

static inline struct pm_image *pm_image_with_id(const struct pm_profile *profile, uint32_t id)
{
	return profile->image_pages[id / PM_IMAGE_PAGE_SIZE][id % PM_IMAGE_PAGE_SIZE];
}

static inline void pm_add_wrapping(int64_t *sum, uint64_t amount)
{
	*sum = (int64_t)((uint64_t)*sum + amount);
}

static inline void pm_event_add_row(struct pm_event *event, const struct pm_row *row)
{
	pm_add_wrapping(&event->samples, row->count);
	pm_add_wrapping(&event->period, row->period);
}

static inline uint64_t pm_row_weight(const struct pm_row *row, enum pm_weight weight)
{
	return weight == PM_WEIGHT_SAMPLES ? row->count : row->period;
}

static inline const struct pm_location *pm_leaf(const struct pm_profile *profile, uint32_t stack)
{
	return &profile->locations.at[profile->stacks.at[stack].location];
}

static inline const struct pm_label *pm_labels_of(const struct pm_thread *thread, size_t *count)
{
	*count = pm_string_length(thread->labels) / sizeof(struct pm_label);
	return (const void *)thread->labels;
}

// NULL for what is not code.
static inline const struct pm_object *pm_object_of(const struct pm_image *image)
{
	return pm_image_is_code(image) ? &image->object : NULL;
}

#endif
