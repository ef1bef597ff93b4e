#include "perfdata/stream.h"

#include "perfdata/skim.h"

#include <inttypes.h>
#include <zstd.h>

// All tracepoints of a kernel and its symbols take a quarter of this.
#define MAX_TRACING_DATA (64 * PM_MIB)

// Bytes on their way to becoming a chunk: the input's own, or those that come out of zstd.
struct lane {
	uint8_t *bytes;
	size_t filled, walked;
	uint64_t offset; // of bytes[0] in the input, or PM_HERE
	uint64_t skip;	 // bytes to come that belong to no record
	uint32_t compression;
	bool has_samples;
};

struct walk {
	struct pm_stream *stream;
	const struct pm_stream_sink *sink;
	struct lane outer, inner;
	ZSTD_DCtx *zstd;
	uint64_t inflated; // bytes so far
	size_t last_sample_size;
	bool ended; // at something that is not a record
};

static struct pm_error *damaged(const struct walk *walk, const char *what)
{
	PM_AUTO_FREE char *where =
		pm_sprintf("%s at byte %" PRIu64, what, walk->outer.offset + walk->outer.walked);
	return where ? pm_error_damaged(walk->stream->input.name, where) : pm_error_memory();
}

// Hands on what has been walked, and moves the rest to the front.
static struct pm_error *flush(struct walk *walk, struct lane *lane)
{
	bool in_file = lane == &walk->outer && walk->stream->input.seekable;
	struct pm_chunk chunk = { lane->bytes, lane->walked, walk->stream,
				  in_file ? lane->offset : PM_HERE };
	struct pm_error *err = lane->has_samples && walk->sink->chunk
				       ? walk->sink->chunk(walk->sink->context, &chunk)
				       : NULL;
	size_t skipped = PM_MIN(lane->skip, lane->filled - lane->walked),
	       used = lane->walked + skipped;
	if (lane->bytes && used < lane->filled)
		memmove(chunk.bytes, lane->bytes + used, lane->filled - used);
	*lane = (struct lane){ .bytes = chunk.bytes,
			       .filled = lane->filled - used,
			       .offset = lane->offset + used,
			       .skip = lane->skip - skipped,
			       .compression = lane->compression };
	return err;
}

// The size of the next record if it is one of simpleperf's with 64 KiB or more, or else 0.
static size_t large_size(const struct walk *walk, const struct lane *lane)
{
	if (!walk->stream->has_large_records || lane != &walk->outer)
		return 0;
	struct pm_cursor c = pm_cursor(lane->bytes + lane->walked, lane->filled - lane->walked,
				       walk->stream->swap);
	size_t type = pm_take_u32(&c), upper = pm_take_u16(&c), lower = pm_take_u16(&c);
	return type >= PM_RECORD_SIMPLEPERF && upper && !c.overrun ? upper << 16 | lower : 0;
}

// It may not fit in a chunk, so it is read on its own.
static struct pm_error *pass_large_record(struct walk *walk, struct lane *lane)
{
	struct pm_stream *stream = walk->stream;
	uint64_t offset = lane->offset + lane->walked;
	size_t size = lane->skip = large_size(walk, lane), got;
	if (size > stream->end - offset)
		return damaged(walk, "a record has an impossible size");
	if (!walk->sink->record || size > stream->input.size - offset)
		return NULL;
	PM_AUTO_FREE uint8_t *bytes = pm_alloc_raw(size, 1);
	if (!bytes)
		return pm_error_memory();
	struct pm_error *err = pm_input_read(&stream->input, offset, bytes, size, &got);
	if (err)
		return err;
	struct pm_record record = { .body = pm_cursor(bytes, got, stream->swap) };
	record.type = pm_take_u32(&record.body);
	pm_take_u32(&record.body); // size
	return walk->sink->record(walk->sink->context, &record);
}

// The lane has been walked up to the record's payload.
static struct pm_error *pass_with_payload(struct walk *walk, struct lane *lane,
					  struct pm_record record)
{
	PM_AUTO_FREE uint8_t *bytes = NULL;
	if (!walk->sink->record)
		return NULL;
	if (record.type == PM_RECORD_TRACING_DATA && !walk->sink->place) {
		size_t size =
			lane == &walk->outer && lane->skip <= MAX_TRACING_DATA ? lane->skip : 0;
		size_t here = PM_MIN(size, lane->filled - lane->walked), got = 0;
		if (!(bytes = pm_alloc_raw(size, 1)))
			return pm_error_memory();
		memcpy(bytes, lane->bytes + lane->walked, here);
		struct pm_error *err =
			here == size
				? NULL
				: pm_input_read(&walk->stream->input, lane->offset + lane->filled,
						bytes + here, size - here, &got);
		if (err)
			return err;
		record.body = pm_cursor(bytes, here + got, record.body.swap);
	}
	return walk->sink->record(walk->sink->context, &record);
}

static struct pm_error *walk_lane(struct walk *walk, struct lane *lane);

// All payloads together are one zstd stream, and a record can straddle them.
static struct pm_error *decompress(struct walk *walk, struct pm_record record)
{
	struct lane *lane = &walk->inner;
	lane->compression = record.type;
	if (record.type == PM_RECORD_COMPRESSED2)
		record.body = pm_take_part(&record.body, pm_take_u64(&record.body));
	if (record.body.overrun)
		return damaged(walk, "a compressed record is too short");
	if (!walk->zstd && !((lane->bytes = pm_alloc_raw(PM_CHUNK_SIZE, 1)) &&
			     (walk->zstd = pm_allocated(ZSTD_createDCtx()))))
		return pm_error_memory();

	ZSTD_inBuffer in = { record.body.at, pm_left(&record.body), 0 };
	for (bool full = true; (full || in.pos < in.size) && !walk->ended;) {
		ZSTD_outBuffer out = { lane->bytes, PM_CHUNK_SIZE, lane->filled };
		if (ZSTD_isError(ZSTD_decompressStream(walk->zstd, &out, &in)))
			return damaged(walk, "compressed data is invalid");
		walk->inflated += out.pos - lane->filled;
		lane->filled = out.pos;
		full = out.pos == out.size;
		struct pm_error *err =
			pm_check_expansion(walk->stream->input.name,
					   walk->outer.offset + walk->outer.walked + in.pos,
					   walk->inflated)
				?: walk_lane(walk, lane);
		if (err || (full && (err = flush(walk, lane))))
			return err;
	}
	return NULL;
}

static bool is_compressed(const struct pm_record *record)
{
	return record->type == PM_RECORD_COMPRESSED || record->type == PM_RECORD_COMPRESSED2;
}

// Walks to the next record that takes more than a call to the sink, which it leaves in *record.
static struct pm_error *walk_plain_records(struct walk *walk, struct lane *lane,
					   struct pm_record *record, size_t *end)
{
	const struct pm_stream_sink *sink = walk->sink;
	struct pm_cursor c = pm_cursor(lane->bytes + lane->walked, lane->filled - lane->walked,
				       walk->stream->swap);
	bool inner_first = lane == &walk->outer && walk->inner.has_samples;
	if (sink->place)
		*sink->place =
			(struct pm_stream_place){ lane->compression, lane->bytes, lane->offset };
	for (; pm_take_record(&c, record); lane->walked = (size_t)(c.at - lane->bytes)) {
		bool is_sample = record->type == PERF_RECORD_SAMPLE;
		if (is_sample ? inner_first
			      : is_compressed(record) || pm_payload_size(*record) ||
					large_size(walk, lane)) {
			*end = (size_t)(c.at - lane->bytes);
			return NULL;
		}
		lane->has_samples |= is_sample;
		if (is_sample)
			walk->last_sample_size = pm_left(&record->body);
		struct pm_error *err = sink->record ? sink->record(sink->context, record) : NULL;
		if (err)
			return err;
	}
	*end = large_size(walk, lane);
	if (*end || pm_left(&c) < PM_RECORD_HEADER_SIZE ||
	    pm_load_u16(c.at + 6, c.swap) >= PM_RECORD_HEADER_SIZE)
		return NULL;
	walk->ended = true;
	return walk->stream->unfinished ? NULL : damaged(walk, "a record has an impossible size");
}

// Chunks go out in the order of their samples, so one lane is flushed before the other gets any.
static struct pm_error *walk_lane(struct walk *walk, struct lane *lane)
{
	struct pm_error *err = lane->skip ? flush(walk, lane) : NULL;
	struct pm_record record = { 0 };
	size_t end;
	while (!err && !walk->ended && !(err = walk_plain_records(walk, lane, &record, &end)) &&
	       end) {
		if (large_size(walk, lane)) {
			err = pass_large_record(walk, lane) ?: flush(walk, lane);
		} else if (record.type == PERF_RECORD_SAMPLE) {
			err = flush(walk, &walk->inner);
		} else if (!is_compressed(&record)) {
			lane->walked = end;
			lane->skip = pm_payload_size(record);
			err = pass_with_payload(walk, lane, record) ?: flush(walk, lane);
		} else if (lane == &walk->inner) {
			err = damaged(walk, "a compressed record holds another");
		} else if (lane->has_samples) {
			err = flush(walk, lane);
		} else {
			err = decompress(walk, record);
			lane->walked = end;
		}
	}
	return err;
}

// Sets *got to 0 at the end of the stream.
static struct pm_error *fill(struct walk *walk, size_t *got)
{
	struct pm_stream *stream = walk->stream;
	struct lane *lane = &walk->outer;
	lane->offset += PM_MIN(lane->skip, stream->end - lane->offset);
	lane->skip = 0;
	size_t start = lane->filled, end = PM_MIN(PM_CHUNK_SIZE, stream->end - lane->offset);
	struct pm_error *err;
	if (stream->input.seekable && walk->last_sample_size >= PM_LARGE_SAMPLE &&
	    !walk->sink->needs_whole_samples) {
		err = pm_skim(stream, lane->offset, lane->bytes, &lane->filled, end);
		*got = lane->filled - start;
	} else {
		err = pm_input_read(&stream->input, lane->offset + start, lane->bytes + start,
				    end - start, got);
		lane->filled += *got;
	}
	return err;
}

static void walk_deinit(struct walk *walk)
{
	free(walk->outer.bytes);
	free(walk->inner.bytes);
	ZSTD_freeDCtx(walk->zstd);
}

struct pm_error *pm_stream_walk(struct pm_stream *stream, const struct pm_stream_sink *sink,
				bool *cut)
{
	PM_CLEANUP(walk_deinit)
	struct walk walk = {
		.stream = stream,
		.sink = sink,
		.outer = { .bytes = pm_alloc_raw(PM_CHUNK_SIZE, 1), .offset = stream->start },
	};
	struct lane *lane = &walk.outer;
	*cut = false;
	if (!lane->bytes)
		return pm_error_memory();
	struct pm_error *err = NULL;
	for (size_t got = 1; !err && got && !walk.ended;)
		err = fill(&walk, &got) ?: walk_lane(&walk, lane) ?: flush(&walk, lane) ?: pm_error_settle(NULL);
	if (!err && walk.zstd)
		err = flush(&walk, &walk.inner);
	uint64_t size = stream->input.seekable ? stream->input.size : stream->input.position;
	*cut = lane->filled || walk.inner.filled || lane->offset > size ||
	       (stream->end != UINT64_MAX && stream->end > size);
	return err;
}
