// What counts as the same frame, and which samples count, for every view of a profile.
#ifndef PM_ANALYSIS_FRAMES_H
#define PM_ANALYSIS_FRAMES_H

#include "profile/profile.h"

// Strings are interned. A function is its name and object.
struct pm_frame_key {
	const char *name, *object;
	const char *file; // by line, else empty
	uint32_t line;
	uint32_t inlined; // if such frames are kept apart
};

struct pm_shown_frame {
	struct pm_frame_key key;
	const char *file; // in any case: the first that it has
	enum pm_frame_kind kind;
};

enum pm_frame_detail {
	PM_BY_LINE = 1 << 0,
	PM_INLINED_APART = 1 << 1,
};

// The distinct frames of a profile, in an order that depends only on its content.
struct pm_frames {
	PM_TABLE(struct pm_shown_frame) distinct;
	// Location i has the frames ids.at[starts[i]] to ids.at[starts[i + 1] - 1], innermost
	// first.
	PM_VECTOR(uint32_t) ids;
	uint32_t *starts;
};

// detail is a set of enum pm_frame_detail. Deinitialize it even after a failure.
bool pm_frames_init(struct pm_frames *frames, const struct pm_profile *profile, unsigned detail);
void pm_frames_deinit(struct pm_frames *frames);

// The first field of folded stacks is read as a thread's name, but may well be a function's. So it
// also counts as the outermost frame, whose key is this.
static inline bool pm_threads_are_frames(const struct pm_profile *profile)
{
	return strcmp(profile->summary.format, "folded") == 0;
}

static inline struct pm_frame_key pm_key_of_first_field(const char *comm)
{
	return (struct pm_frame_key){ comm, pm_empty, pm_empty, 0, 0 };
}

// Which rows count, and for what.
struct pm_measure {
	size_t event; // or PM_ALL_EVENTS
	enum pm_weight weight;
	const char *comm; // interned, or NULL for all
	int32_t tid;	  // or 0 for all
};

#define PM_ALL_EVENTS SIZE_MAX

// The arguments are as in struct pm_top_options.
struct pm_measure pm_measure(const struct pm_profile *profile, const struct pm_event *event,
			     enum pm_weight weight, const char *comm, int32_t tid);
const char *pm_measure_unit(const struct pm_profile *profile, const struct pm_measure *measure);

// What a row adds: 0 if it does not count.
static inline uint64_t pm_measure_row(const struct pm_profile *profile,
				      const struct pm_measure *measure, const struct pm_row *row)
{
	const struct pm_thread *thread = &profile->threads.at[row->key.thread];
	if ((measure->event != PM_ALL_EVENTS && row->key.event != measure->event) ||
	    (measure->comm && thread->comm != measure->comm) ||
	    (measure->tid && thread->tid != measure->tid))
		return 0;
	return pm_row_weight(row, measure->weight);
}

// Views are in order of this, since a difference of two profiles has negative weights.
static inline uint64_t pm_magnitude(int64_t weight)
{
	return weight < 0 ? -(uint64_t)weight : (uint64_t)weight;
}

#endif
