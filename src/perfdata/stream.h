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

// Where the records come from.
struct pm_stream_place {
	uint32_t compression; // the type of the record that held them, or 0
	const uint8_t *bytes; // without compression: these are what the input has at offset
	uint64_t offset;
};

static inline uint64_t pm_offset_of(const struct pm_stream_place *place, const uint8_t *byte)
{
	return place->offset + (uint64_t)(byte - place->bytes);
}

// Two records are followed by bytes that their size does not count.
static inline uint64_t pm_payload_size(struct pm_record record)
{
	return record.type == PM_RECORD_AUXTRACE       ? pm_take_u64(&record.body)
	       : record.type == PM_RECORD_TRACING_DATA ? pm_take_u32(&record.body)
						       : 0;
}

struct pm_stream_sink {
	void *context;
	// For each record in order. The body of tracing data is its payload. May be NULL.
	struct pm_error *(*record)(void *context, const struct pm_record *record);
	// Unless this is set, record() may get only the first 80 bytes of a sample, and junk after.
	bool needs_whole_samples;
	// If set, it is kept up to date for record(), and every record comes just as it is stored:
	// with its header before its body, and without its payload.
	struct pm_stream_place *place;
	// For the samples since the last chunk. To keep the bytes, put another buffer from malloc()
	// in their place, and do not change the old one before returning. May be NULL.
	struct pm_error *(*chunk)(void *context, struct pm_chunk *chunk);
};

// Sets *cut if the stream ends early or in the middle of a record.
struct pm_error *pm_stream_walk(struct pm_stream *stream, const struct pm_stream_sink *sink,
				bool *cut);

#endif
