// The second walk through a recording, which writes the records that a slice keeps.
#ifndef PM_SLICE_CUT_H
#define PM_SLICE_CUT_H

#include "perfdata/counters.h"
#include "slice/survey.h"
#include "slice/writer.h"

struct pm_kept_node {
	struct pm_stack_node_key key;
};

// Set survey, which has run, and kept_times to PM_NO_TIMES. Zero the rest.
struct pm_cut {
	struct pm_survey *survey;
	bool joins_streams; // into one, in which a round would be a false promise

	struct pm_totals recorded_totals, kept_totals;
	uint64_t losses_left_out;
	struct pm_buffer amended; // a record
	size_t next_block;

	// What has been written, for the features that describe it.
	uint64_t sample_count;
	struct pm_range kept_times;
	uint64_t unpacked_size, packed_size;
	PM_TABLE(struct pm_kept_node) stack_nodes;
	PM_VECTOR(struct pm_payload) traces; // their records
	uint64_t times_offset;		     // where a pipe states its samples' times, or 0
};

// See perfdata/slice_mark.h. A pipe gets it from pm_cut_stream().
void pm_put_mark(const struct pm_survey *survey, struct pm_writer *writer);
// Call this for each stream in turn.
struct pm_error *pm_cut_stream(struct pm_cut *cut, const struct pm_stream *stream,
			       struct pm_writer *writer);
void pm_cut_deinit(struct pm_cut *cut);

#endif
