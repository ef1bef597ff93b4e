// What a slice has around its records: the header of a pipe, or a file's, and an htrace's sections.
#ifndef PM_SLICE_FRAME_H
#define PM_SLICE_FRAME_H

#include "slice/cut.h"

// Where the parts of the slice's main file lie in the output.
struct pm_frame_places {
	uint64_t base; // of the recording, which is not 0 in an htrace
	uint64_t data;
};

// The records follow this.
struct pm_frame_places pm_frame_open(const struct pm_cut *cut, struct pm_writer *writer);
// Call this once all streams are cut. The output of an htrace must be one that can be read back.
struct pm_error *pm_frame_close(const struct pm_cut *cut, struct pm_writer *writer,
				struct pm_frame_places places);

static inline bool pm_is_in_htrace(const struct pm_survey *survey)
{
	return survey->container.parts.whole.offset;
}

#endif
