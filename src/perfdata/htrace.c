#include "perfdata/htrace.h"

#define MAGIC 0x464f5250534f484f // "OHOSPROF"
#define TYPE_OFFSET 56
#define TYPE_HIPERF 1

bool pm_is_htrace(struct pm_cursor start)
{
	start.swap = BYTE_ORDER == BIG_ENDIAN;
	return pm_take_u64(&start) == MAGIC;
}

// Leaves *payload empty if there is no header at offset.
static struct pm_error *read_header(struct pm_input *input, uint64_t offset,
				    struct pm_payload *payload, uint32_t *type)
{
	const bool swap = BYTE_ORDER == BIG_ENDIAN;
	uint8_t header[PM_HTRACE_HEADER_SIZE];
	size_t got;
	*payload = (struct pm_payload){ 0 };
	struct pm_error *err = pm_input_read(input, offset, header, sizeof header, &got);
	if (err || got < sizeof header || !pm_is_htrace(pm_cursor(header, got, swap)))
		return err;
	uint64_t size = pm_load_u64(header + PM_HTRACE_LENGTH_OFFSET, swap);
	if (size >= PM_HTRACE_HEADER_SIZE)
		*payload = (struct pm_payload){ offset + PM_HTRACE_HEADER_SIZE,
						PM_MIN(size, input->size - offset) -
							PM_HTRACE_HEADER_SIZE };
	*type = pm_load_u32(header + TYPE_OFFSET, swap);
	return NULL;
}

struct pm_error *pm_htrace_find_recording(struct pm_input *input, struct pm_payload *recording)
{
	size_t found = 0;
	struct pm_payload payload;
	for (uint64_t offset = 0; offset < input->size; offset = payload.offset + payload.size) {
		uint32_t type = 0;
		struct pm_error *err = read_header(input, offset, &payload, &type);
		if (err || (!payload.offset && !found))
			return err
				       ?: pm_error_damaged(input->name,
							   "a section has no valid header");
		if (!payload.offset)
			break;
		if (type == TYPE_HIPERF && !found++)
			*recording = payload;
	}
	if (found == 1)
		return NULL;
	if (found)
		return pm_error_new(PM_ERROR_UNSUPPORTED,
				    "%s: holds %zu HiPerf recordings; give the traces that it was "
				    "joined from",
				    input->name, found);
	return pm_error_new(
		PM_ERROR_UNSUPPORTED,
		"%s: is a trace without a HiPerf recording; record it with hiperf-plugin",
		input->name);
}
