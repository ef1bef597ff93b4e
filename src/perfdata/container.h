// The layouts of a recording, each opened as metadata and one or more streams of records.
#ifndef PM_PERFDATA_CONTAINER_H
#define PM_PERFDATA_CONTAINER_H

#include "base/input.h"
#include "perfdata/metadata.h"
#include "profile/profile.h"

struct pm_stream {
	struct pm_input input;
	uint64_t start, end; // end is UINT64_MAX if the records go on to the input's end
	bool swap;
	bool has_large_records; // simpleperf's
	bool unfinished;	// its recorder died, so whatever is not a record ends it
};

struct pm_container {
	const char *layout;
	PM_VECTOR(struct pm_stream) streams;
};

bool pm_is_recording(struct pm_cursor start);
// Takes over input, which is a recording or the file called data in one. Close the container even
// after a failure.
struct pm_error *pm_container_open(struct pm_container *container, struct pm_input *input,
				   struct pm_metadata *metadata, struct pm_profile *profile);
void pm_container_close(struct pm_container *container);

#endif
