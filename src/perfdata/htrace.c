#include "perfdata/htrace.h"

#include "base/protobuf_reader.h"

#include <time.h>

#define MAGIC 0x464f5250534f484f // "OHOSPROF"
#define TYPE_OFFSET 56
#define CLOCKS_OFFSET 60
#define TYPE_MESSAGES 0
#define TYPE_HIPERF 1
// The profiler's buffers are smaller.
#define MAX_MESSAGE_SIZE (64 * PM_MIB)

// The numbers of fields in ProfilerPluginData, TracePluginResult, ClockDetailMsg and TimeSpec.
enum {
	PLUGIN_NAME = 1,
	PLUGIN_DATA = 3,
	RESULT_CLOCK = 6,
	DETAIL_ID = 1,
	DETAIL_TIME = 2,
	TIME_SECONDS = 1,
	TIME_NANOSECONDS = 2,
};

// In the order of a header, and as ClockDetailMsg numbers them from 1.
static const clockid_t clocks[] = { CLOCK_BOOTTIME,  CLOCK_REALTIME,	     CLOCK_REALTIME_COARSE,
				    CLOCK_MONOTONIC, CLOCK_MONOTONIC_COARSE, CLOCK_MONOTONIC_RAW };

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

static struct pm_error *read_header_clocks(struct pm_input *input, uint64_t header,
					   struct pm_snapshots *snapshots)
{
	uint64_t times[PM_COUNT(clocks)] = { 0 };
	size_t got;
	struct pm_error *err =
		pm_input_read(input, header + CLOCKS_OFFSET, times, sizeof times, &got);
	struct pm_snapshot snapshot = { 0 };
	for (size_t i = 0; i < PM_COUNT(clocks); i++)
		snapshot.times[clocks[i]] = le64toh(times[i]);
	if (!err && snapshot.times[CLOCK_BOOTTIME])
		pm_push(snapshots, snapshot);
	return err;
}

static void add_message_clocks(struct pm_cursor message, struct pm_snapshots *snapshots)
{
	struct pm_flat_message plugin, detail, time;
	if (!pm_flatten(message, &plugin))
		return;
	struct pm_text name = pm_text_field(&plugin, PLUGIN_NAME);
	if (!pm_text_is(name, "ftrace-plugin") &&
	    !pm_text_is(name, "/data/local/tmp/libftrace_plugin.z.so"))
		return;
	struct pm_snapshot snapshot = { 0 };
	struct pm_cursor result = pm_message_field(&plugin, PLUGIN_DATA);
	PM_EACH_FIELD(field, &result) {
		if (field.number != RESULT_CLOCK || !pm_flatten(field.bytes, &detail) ||
		    !pm_flatten(pm_message_field(&detail, DETAIL_TIME), &time))
			continue;
		uint64_t position = pm_number_field(&detail, DETAIL_ID) - 1;
		if (position < PM_COUNT(clocks))
			snapshot.times[clocks[position]] =
				pm_number_field(&time, TIME_SECONDS) * PM_NS_PER_SECOND +
				pm_number_field(&time, TIME_NANOSECONDS);
	}
	if (snapshot.times[CLOCK_BOOTTIME])
		pm_push(snapshots, snapshot);
}

static struct pm_error *read_message_clocks(struct pm_input *input, struct pm_payload section,
					    struct pm_snapshots *snapshots)
{
	PM_AUTO_FREE struct pm_buffer message = { 0 };
	uint32_t size = 0;
	for (uint64_t at = section.offset, end = at + section.size; end - at > sizeof size;
	     at += size) {
		size_t got;
		struct pm_error *err = pm_input_read(input, at, &size, sizeof size, &got);
		at += sizeof size;
		size = le32toh(size);
		if (err || !size || size > PM_MIN(end - at, MAX_MESSAGE_SIZE) ||
		    !pm_reserve(&message, size) ||
		    (err = pm_input_read(input, at, message.at, size, &got)))
			return err;
		add_message_clocks(pm_cursor(message.at, got, false), snapshots);
	}
	return NULL;
}

struct pm_error *pm_htrace_read_snapshots(struct pm_input *input, struct pm_snapshots *snapshots)
{
	struct pm_payload payload;
	for (uint64_t offset = 0; offset < input->size; offset = payload.offset + payload.size) {
		uint32_t type = 0;
		struct pm_error *err = read_header(input, offset, &payload, &type);
		if (err || !payload.offset ||
		    (!snapshots->count && (err = read_header_clocks(input, offset, snapshots))) ||
		    (type == TYPE_MESSAGES &&
		     (err = read_message_clocks(input, payload, snapshots))))
			return err;
	}
	return NULL;
}
