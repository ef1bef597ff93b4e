// The first walk through a recording, which learns what a slice of it needs.
//
// It also divides each stream into blocks and sums them up. The second walk can then skip or copy
// most blocks unseen, and so costs what the slice does and not what the recording does.
#ifndef PM_SLICE_SURVEY_H
#define PM_SLICE_SURVEY_H

#include "input/reading.h"
#include "perfdata/slice_mark.h"
#include "perfdata/stream.h"
#include "slice/needs.h"
#include "slice/stops.h"

// It goes on to the next block of its stream, or to the stream's end.
struct pm_block {
	const struct pm_stream *stream;
	uint64_t offset;
	struct pm_progress before;
	// Of what is selected but for its time and name.
	uint64_t sample_count;
	struct pm_range samples, others;
	uint64_t first_change; // the earliest map, name or fork of anyone
	bool is_mixed;	       // some of it is not selected
	bool is_intricate;     // some of it must be looked at in any case
};

enum pm_treatment {
	PM_SKIP,
	PM_COPY,
	PM_WALK,
};

// Set reading, with its selection, profile and source, and zero the rest.
struct pm_survey {
	struct pm_reading *reading;
	struct pm_metadata metadata;
	struct pm_container container;
	struct pm_files files;
	struct pm_history names; // filled only to select by name
	struct pm_needs needs;
	PM_VECTOR(struct pm_block) blocks;
	PM_TABLE(struct pm_stopped_thread) stops; // by thread, for a wall-clock profile

	struct pm_progress progress;
	struct pm_range recorded; // by the samples
	struct pm_slice_mark
		mark;	       // the input's, if it is a slice itself; at last that of its slice
	struct pm_range times; // that are selected
	bool is_compressed, has_trace, has_chains;
	bool needs_all_changes;
};

// Takes over input. Deinitialize the survey even after a failure.
struct pm_error *pm_survey_open(struct pm_survey *survey, struct pm_input *input);
struct pm_error *pm_survey_run(struct pm_survey *survey);
// Shows note every record again, with the survey as its context.
struct pm_error *pm_survey_again(struct pm_survey *survey,
				 struct pm_error *(*note)(void *, const struct pm_record *));
// For samples that stand alone, as those with running totals do not.
enum pm_treatment pm_treatment_of(const struct pm_survey *survey, const struct pm_block *block);
void pm_survey_deinit(struct pm_survey *survey);

static inline uint64_t pm_moment_of(const struct pm_survey *survey, uint64_t time,
				    uint64_t samples_before)
{
	return survey->names.moments_are_times ? time : samples_before;
}

#endif
