// The layouts of a recording, each opened as metadata and one or more streams of records.
#ifndef PM_PERFDATA_CONTAINER_H
#define PM_PERFDATA_CONTAINER_H

#include "base/input.h"
#include "perfdata/htrace.h"
#include "perfdata/metadata.h"
#include "profile/profile.h"

#define PM_PIPE_HEADER_SIZE 16
#define PM_FIRST_HEADER_SIZE 72 // without the features
#define PM_HEADER_SIZE 104
#define PM_FEATURE_COUNT 256
#define PM_SECTION_SIZE 16 // an offset and a size

struct pm_stream {
	struct pm_input input;
	uint64_t start, end; // end is UINT64_MAX if the records go on to the input's end
	bool swap;
	bool has_large_records; // simpleperf's
	bool unfinished;	// its recorder died, so whatever is not a record ends it
};

struct pm_stored_feature {
	unsigned number;
	struct pm_payload body;
};

// Where in the input a file has its parts. All zeros for a pipe.
struct pm_file_parts {
	struct pm_payload whole; // the recording's own offsets count from its start
	uint64_t header_size, attr_size;
	struct pm_payload attrs, type_names;
	PM_VECTOR(struct pm_payload) id_lists;	      // by attr
	PM_VECTOR(struct pm_stored_feature) features; // those that are all there, in order
	unsigned long_bits;			      // the words of their bitmap
};

struct pm_container {
	const char *layout;
	struct pm_file_parts parts;
	PM_VECTOR(struct pm_stream) streams;
};

bool pm_is_recording(struct pm_cursor start);
// Takes over input, which is a recording or the file called data in one. Close the container even
// after a failure.
struct pm_error *pm_container_open(struct pm_container *container, struct pm_input *input,
				   struct pm_metadata *metadata, struct pm_profile *profile);
void pm_container_close(struct pm_container *container);

#endif
