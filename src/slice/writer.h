// Writes one file of a slice in its recording's byte order, compressing records as perf does.
//
// Failure sticks, and is told by pm_writer_finish().
#ifndef PM_SLICE_WRITER_H
#define PM_SLICE_WRITER_H

#include "base/output.h"
#include "perfdata/container.h"

#define PM_ZSTD_LEVEL 1 // as perf record -z

struct pm_writer {
	struct pm_output *output; // not one that is written in place
	bool swap;
	uint64_t flushed;
	struct pm_buffer plain;
	struct pm_error *error;

	struct ZSTD_CCtx_s *zstd;
	uint32_t compression; // the type of record for what is unpacked
	struct pm_buffer unpacked;
	uint64_t unpacked_total, packed_total;
};

// Deinitialize it even if memory ran out.
void pm_writer_init(struct pm_writer *writer, struct pm_output *output, bool swap);
void pm_writer_deinit(struct pm_writer *writer);

void pm_put(struct pm_writer *writer, const void *bytes, size_t size);
// compression is a type of record, or 0.
void pm_put_record(struct pm_writer *writer, struct pm_cursor bytes, uint32_t compression);
void pm_put_header(struct pm_writer *writer, uint32_t type, size_t body_size);
void pm_put_u32(struct pm_writer *writer, uint32_t value);
void pm_put_u64(struct pm_writer *writer, uint64_t value);
// input is seekable.
void pm_put_copy(struct pm_writer *writer, struct pm_input *input, struct pm_payload part);
// The offset of what is put next.
uint64_t pm_writer_tell(struct pm_writer *writer);
// These replace what has been put.
void pm_writer_amend(struct pm_writer *writer, uint64_t offset, const void *bytes, size_t size);
void pm_writer_amend_u64(struct pm_writer *writer, uint64_t offset, uint64_t value);
// Writes all out. More may be put afterwards.
struct pm_error *pm_writer_finish(struct pm_writer *writer);

static inline void pm_store_u32(void *bytes, uint32_t value, bool swap)
{
	value = pm_load_u32(&value, swap);
	memcpy(bytes, &value, sizeof value);
}

static inline void pm_store_u64(void *bytes, uint64_t value, bool swap)
{
	value = pm_load_u64(&value, swap);
	memcpy(bytes, &value, sizeof value);
}

#endif
