#include "slice/writer.h"

#include <errno.h>
#include <zstd.h>

// Stays in a core's own cache between being read and being written.
#define BUFFER_SIZE (256 * PM_KIB)
// Fits a record however badly it compresses.
#define MOST_PACKED (60 * PM_KIB)

void pm_writer_init(struct pm_writer *writer, struct pm_output *output, bool swap)
{
	*writer = (struct pm_writer){ .output = output, .swap = swap };
	pm_reserve(&writer->plain, BUFFER_SIZE);
}

void pm_writer_deinit(struct pm_writer *writer)
{
	pm_error_destroy(writer->error);
	ZSTD_freeCCtx(writer->zstd);
	free(writer->plain.at);
	free(writer->unpacked.at);
}

static void flush(struct pm_writer *writer)
{
	pm_output_write(writer->output, writer->plain.at, writer->plain.count);
	writer->flushed += writer->plain.count;
	writer->plain.count = 0;
}

// The buffer goes out only when full, so that the kernel gets whole pages. Returns 0 without one.
static size_t make_room(struct pm_writer *writer)
{
	if (writer->plain.count == writer->plain.capacity)
		flush(writer);
	return writer->plain.capacity - writer->plain.count;
}

// All payloads are one frame, which is never closed.
static void pack(struct pm_writer *writer)
{
	ZSTD_inBuffer in = { writer->unpacked.at, writer->unpacked.count, 0 };
	writer->unpacked.count = 0;
	if (!writer->zstd && (writer->zstd = pm_allocated(ZSTD_createCCtx())))
		ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, PM_ZSTD_LEVEL);
	uint8_t payload[ZSTD_COMPRESSBOUND(MOST_PACKED) + sizeof(uint64_t)];
	ZSTD_outBuffer out = { payload, sizeof payload - sizeof(uint64_t), 0 };
	if (!writer->zstd || ZSTD_compressStream2(writer->zstd, &out, &in, ZSTD_e_flush) != 0) {
		pm_starved = true;
		return;
	}
	writer->unpacked_total += in.size;
	writer->packed_total += out.pos;
	bool is_sized = writer->compression == PM_RECORD_COMPRESSED2;
	size_t padding = is_sized ? -out.pos % sizeof(uint64_t) : 0;
	memset(payload + out.pos, 0, padding);
	pm_put_header(writer, writer->compression, is_sized * sizeof(uint64_t) + out.pos + padding);
	if (is_sized)
		pm_put_u64(writer, out.pos);
	pm_put(writer, payload, out.pos + padding);
}

uint64_t pm_writer_tell(struct pm_writer *writer)
{
	if (PM_UNLIKELY(writer->unpacked.count))
		pack(writer);
	return writer->flushed + writer->plain.count;
}

void pm_put(struct pm_writer *writer, const void *bytes, size_t size)
{
	pm_writer_tell(writer);
	for (size_t done = 0, room; done < size && (room = make_room(writer));) {
		size_t part = PM_MIN(room, size - done);
		pm_append(&writer->plain, (const uint8_t *)bytes + done, part);
		done += part;
	}
}

void pm_put_record(struct pm_writer *writer, struct pm_cursor bytes, uint32_t compression)
{
	if (!compression) {
		pm_put(writer, bytes.at, pm_left(&bytes));
		return;
	}
	writer->compression = compression;
	// Not every reader can join a record from two payloads.
	while (pm_left(&bytes)) {
		size_t part = PM_MIN(pm_left(&bytes), MOST_PACKED);
		if (writer->unpacked.count + part > MOST_PACKED)
			pack(writer);
		pm_append(&writer->unpacked, pm_take(&bytes, part, 1), part);
	}
}

void pm_put_header(struct pm_writer *writer, uint32_t type, size_t body_size)
{
	uint16_t misc_and_size[] = { 0, (uint16_t)(PM_RECORD_HEADER_SIZE + body_size) };
	misc_and_size[1] = pm_load_u16(&misc_and_size[1], writer->swap);
	pm_put_u32(writer, type);
	pm_put(writer, misc_and_size, sizeof misc_and_size);
}

void pm_put_u32(struct pm_writer *writer, uint32_t value)
{
	pm_store_u32(&value, value, writer->swap);
	pm_put(writer, &value, sizeof value);
}

void pm_put_u64(struct pm_writer *writer, uint64_t value)
{
	pm_store_u64(&value, value, writer->swap);
	pm_put(writer, &value, sizeof value);
}

void pm_put_copy(struct pm_writer *writer, struct pm_input *input, struct pm_payload part)
{
	uint64_t start = pm_writer_tell(writer);
	if (part.size > BUFFER_SIZE)
		pm_output_expect(writer->output, start, part.size);
	for (size_t room; part.size && !writer->error && !writer->output->failure &&
			  (room = make_room(writer));) {
		size_t wanted = PM_MIN(room, part.size), got;
		writer->error = pm_input_read(input, part.offset,
					      writer->plain.at + writer->plain.count, wanted, &got);
		if (!writer->error && got < wanted)
			writer->error = pm_error_changed(input->name);
		writer->plain.count += got;
		part = (struct pm_payload){ part.offset + got, part.size - got };
	}
}

void pm_writer_amend(struct pm_writer *writer, uint64_t offset, const void *bytes, size_t size)
{
	if (offset >= writer->flushed && offset + size <= writer->flushed + writer->plain.count) {
		memcpy(writer->plain.at + (offset - writer->flushed), bytes, size);
		return;
	}
	if (offset + size > writer->flushed)
		flush(writer);
	pm_output_amend(writer->output, offset, bytes, size);
}

void pm_writer_amend_u64(struct pm_writer *writer, uint64_t offset, uint64_t value)
{
	pm_store_u64(&value, value, writer->swap);
	pm_writer_amend(writer, offset, &value, sizeof value);
}

struct pm_error *pm_writer_finish(struct pm_writer *writer)
{
	pm_writer_tell(writer);
	flush(writer);
	errno = writer->output->failure;
	if (!writer->error && errno)
		writer->error = pm_error_system(writer->output->name, "write");
	return pm_error_settle(PM_TAKE(writer->error));
}
