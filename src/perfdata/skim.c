#include "perfdata/skim.h"

#define FIRST_WINDOW_SIZE 256

struct pm_error *pm_skim(struct pm_stream *stream, uint64_t offset, uint8_t *bytes, size_t *filled,
			 size_t end)
{
	end = PM_MIN(end, stream->input.size - PM_MIN(offset, stream->input.size));
	size_t window = FIRST_WINDOW_SIZE;
	for (size_t record = 0; *filled < end;) {
		size_t needed = record + PM_SAMPLE_START_SIZE;
		if (needed <= *filled) {
			uint32_t type = pm_load_u32(bytes + record, stream->swap);
			size_t size = pm_load_u16(bytes + record + 6, stream->swap);
			// perf's own records may have bytes behind them that are no record.
			bool plain = size >= PM_RECORD_HEADER_SIZE &&
				     (type < PM_RECORD_ATTR || type == PM_RECORD_FINISHED_ROUND);
			needed = plain ? record + size : end;
			if (type == PERF_RECORD_SAMPLE && size >= PM_LARGE_SAMPLE) {
				*filled = PM_MAX(*filled, PM_MIN(needed, end));
				window = FIRST_WINDOW_SIZE;
			}
			if (needed <= *filled || *filled == end) {
				record = needed;
				continue;
			}
		}
		size_t wanted = PM_MIN(PM_MAX(needed - *filled, window), end - *filled), got;
		struct pm_error *err = pm_input_read(&stream->input, offset + *filled,
						     bytes + *filled, wanted, &got);
		*filled += got;
		if (err || got < wanted)
			return err;
		window *= 2; // while there are only small records
	}
	return NULL;
}

size_t pm_copy_sample_starts(struct pm_cursor records, uint8_t *to, size_t room)
{
	size_t used = 0;
	for (struct pm_record record; pm_take_record(&records, &record);) {
		if (record.type != PERF_RECORD_SAMPLE)
			continue;
		uint16_t size = (uint16_t)PM_MIN(PM_RECORD_HEADER_SIZE + pm_left(&record.body),
						 PM_SAMPLE_START_SIZE);
		if (size > room - used)
			return 0;
		memcpy(to + used, record.body.at - PM_RECORD_HEADER_SIZE, size);
		uint16_t stored = records.swap ? __builtin_bswap16(size) : size;
		memcpy(to + used + offsetof(struct perf_event_header, size), &stored,
		       sizeof stored);
		used += size;
	}
	return used;
}
