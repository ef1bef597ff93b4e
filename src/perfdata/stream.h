// Walks a stream of records, compressed or not, and cuts it into chunks that hold samples.
//
// The same stream always gives the same chunks.
#ifndef PM_PERFDATA_STREAM_H
#define PM_PERFDATA_STREAM_H

#include "perfdata/container.h"

// Small enough to stay in a core's own cache while it is worked on.
#define PM_CHUNK_SIZE (256 * PM_KIB)

// Whole records, of which some are samples.
struct pm_chunk {
	uint8_t *bytes; // has room for PM_CHUNK_SIZE
	size_t size;
	const struct pm_stream *stream;
	uint64_t offset; // where the stream's input has these very bytes, or PM_HERE if nowhere
};

struct pm_stream_sink {
	void *context;
	// For each record in order. The body of tracing data is its payload. May be NULL.
	struct pm_error *(*record)(void *context, const struct pm_record *record);
	// Unless this is set, record() may get only the first 64 bytes of a sample, and junk after.
	bool needs_whole_samples;
	// For the samples since the last chunk. To keep the bytes, put another buffer from malloc()
	// in their place, and do not change the old one before returning. May be NULL.
	struct pm_error *(*chunk)(void *context, struct pm_chunk *chunk);
};

// Sets *cut if the stream ends early or in the middle of a record.
struct pm_error *pm_stream_walk(struct pm_stream *stream, const struct pm_stream_sink *sink,
				bool *cut);

#endif
