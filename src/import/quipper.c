// quipper's PerfDataProto. It is written out as a perf pipe, which is then read like any other.
#include "import/formats.h"
#include "import/quipper_records.h"
#include "perfdata/metadata.h"
#include "perfdata/read.h"

// The most that protobuf allows.
#define MAX_SIZE (2048 * PM_MIB)

// clang-format off
enum { FILE_ATTR = 1, EVENT, BUILD_ID = 7, EVENT_TYPE = 10, STRINGS = 13 };
enum { ATTR = 1, ATTR_IDS };
enum { TYPE = 1, CONFIG = 3, PERIOD, RATE, HAS_RATE = 18, BRANCH_TYPE = 35, COMM_EXEC = 39 };
enum { TYPE_NAME = 2 };
enum { ID_MISC = 1, ID_PID, ID_BYTES, ID_NAME, ID_SIZE = 6 };
enum { HOSTNAME = 1, KERNEL_RELEASE, PERF_VERSION, ARCH, CPU_NAME, ARGUMENT = 7, COMMAND };
// clang-format on

static void put_attr(struct pm_transcoder *transcoder, struct pm_cursor c)
{
	struct pm_flat_message outer, fields;
	pm_quipper_flatten(transcoder, c, &outer);
	pm_quipper_flatten(transcoder, pm_message_field(&outer, ATTR), &fields);
	uint64_t branch_details = PERF_SAMPLE_BRANCH_HW_INDEX | PM_BRANCH_COUNTERS;
	struct perf_event_attr attr = {
		.type = (uint32_t)pm_number_field(&fields, TYPE),
		.size = sizeof attr,
		.config = pm_number_field(&fields, CONFIG),
		.sample_period = pm_number_field(&fields, PERIOD) ?: pm_number_field(&fields, RATE),
		.sample_type = transcoder->sample_type,
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID,
		.freq = pm_number_field(&fields, HAS_RATE) != 0,
		.sample_id_all = 1,
		.comm_exec = pm_number_field(&fields, COMM_EXEC) != 0,
		.branch_sample_type = pm_number_field(&fields, BRANCH_TYPE) & ~branch_details,
	};
	size_t start = pm_record_begin(transcoder, PM_RECORD_ATTR, 0);
	pm_append(&transcoder->out, &attr, sizeof attr);
	PM_EACH_FIELD(field, &c)
		for (uint64_t id; field.number == ATTR_IDS && pm_take_repeated(&field, &id);)
			pm_record_put(transcoder, id);
	pm_record_end(transcoder, start);
}

// They belong to the attrs in order, and only if there is one for each.
static void put_event_names(struct pm_transcoder *transcoder, const struct pm_buffer *file)
{
	struct pm_cursor c = pm_cursor(file->at, file->count, false), again = c;
	size_t attrs = 0, names = 0;
	PM_EACH_FIELD(field, &c) {
		attrs += field.number == FILE_ATTR;
		names += field.number == EVENT_TYPE;
	}
	if (attrs != names)
		return;
	size_t start = pm_record_begin(transcoder, PM_RECORD_FEATURE, 0);
	pm_record_put(transcoder, PM_FEATURE_EVENTS);
	pm_record_put_halves(transcoder, names, 0); // with attrs of no size
	PM_EACH_FIELD(field, &again) {
		struct pm_flat_message type;
		if (field.number != EVENT_TYPE)
			continue;
		struct pm_text name = pm_text_field(
			pm_quipper_flatten(transcoder, field.bytes, &type), TYPE_NAME);
		pm_record_put_halves(transcoder, 0, name.length); // with no ids
		pm_append(&transcoder->out, name.at, name.length);
	}
	pm_record_end(transcoder, start);
}

static void put_build_id(struct pm_transcoder *transcoder, struct pm_cursor c)
{
	struct pm_flat_message entry;
	struct pm_text bytes = pm_text_field(pm_quipper_flatten(transcoder, c, &entry), ID_BYTES);
	struct pm_build_id id = pm_build_id(
		bytes.at, PM_MIN(bytes.length, pm_number_field(&entry, ID_SIZE) ?: bytes.length));
	uint32_t pid = (uint32_t)pm_number_field(&entry, ID_PID);
	size_t start = pm_record_begin(transcoder, PM_RECORD_BUILD_ID,
				       pm_number_field(&entry, ID_MISC) | PM_MISC_BUILD_ID_SIZE);
	pm_append(&transcoder->out, &pid, sizeof pid);
	pm_append(&transcoder->out, id.bytes, PM_BUILD_ID_SIZE);
	pm_append(&transcoder->out, (uint8_t[4]){ id.size }, 4);
	pm_quipper_put_name(transcoder, &entry, ID_NAME);
	pm_record_end(transcoder, start);
}

static void put_strings(struct pm_transcoder *transcoder, struct pm_cursor c)
{
	static const uint8_t features[] = {
		[HOSTNAME] = PM_FEATURE_HOSTNAME,
		[KERNEL_RELEASE] = PM_FEATURE_KERNEL_RELEASE,
		[PERF_VERSION] = PM_FEATURE_PERF_VERSION,
		[ARCH] = PM_FEATURE_ARCH,
		[CPU_NAME] = PM_FEATURE_CPU,
		[COMMAND] = PM_FEATURE_COMMAND,
	};
	PM_EACH_FIELD(field, &c) {
		if (field.number >= PM_COUNT(features) || !features[field.number])
			continue;
		struct pm_flat_message string;
		struct pm_text text =
			pm_text_field(pm_quipper_flatten(transcoder, field.bytes, &string), 1);
		uint32_t length = (uint32_t)PM_MIN(text.length, PM_MAX_RECORD_SIZE / 2);
		size_t start = pm_record_begin(transcoder, PM_RECORD_FEATURE, 0);
		pm_record_put(transcoder, features[field.number]);
		if (field.number == COMMAND) // a list of one
			pm_append(&transcoder->out, &(uint32_t){ 1 }, sizeof(uint32_t));
		pm_append(&transcoder->out, &length, sizeof length);
		pm_append(&transcoder->out, text.at, length);
		pm_record_end(transcoder, start);
	}
}

static void for_each(struct pm_transcoder *transcoder, const struct pm_buffer *file,
		     unsigned number, pm_quipper_writer *write)
{
	struct pm_cursor c = pm_cursor(file->at, file->count, false);
	PM_EACH_FIELD(field, &c)
		if (field.number == number && !pm_starved)
			write(transcoder, field.bytes);
	transcoder->damaged |= c.overrun;
}

static struct pm_error *transcode(struct pm_input *input, struct pm_input *pipe)
{
	PM_AUTO_FREE struct pm_buffer file = { 0 };
	struct pm_error *err = pm_input_load(input, MAX_SIZE, &file);
	if (err)
		return err;
	struct pm_transcoder transcoder = { .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID };
	for_each(&transcoder, &file, EVENT, pm_quipper_survey);
	pm_record_put(&transcoder, 0x32454c4946524550); // PERFILE2, in the host's byte order
	pm_record_put(&transcoder, 2 * sizeof(uint64_t));
	for_each(&transcoder, &file, FILE_ATTR, put_attr);
	put_event_names(&transcoder, &file);
	for_each(&transcoder, &file, STRINGS, put_strings);
	for_each(&transcoder, &file, BUILD_ID, put_build_id);
	for_each(&transcoder, &file, EVENT, pm_quipper_put_event);
	PM_AUTO_FREE struct pm_buffer out = transcoder.out;
	if (transcoder.damaged)
		return pm_error_damaged(input->name,
					"one of its messages is cut short or too long");
	return pm_error_settle(NULL) ?: pm_input_open_memory(pipe, input->name, out.at, out.count);
}

struct pm_error *pm_quipper_read(struct pm_reading *reading, struct pm_input *input)
{
	PM_CLEANUP(pm_input_close) struct pm_input pipe = { .fd = -1 };
	struct pm_cursor start;
	reading->source->processed = true;
	return transcode(input, &pipe) ?: pm_input_peek(&pipe, &start) ?: pm_perfdata_read(reading, &pipe);
}

// It starts with an attr, which is a message in a message. pprof has numbers there.
bool pm_is_quipper(struct pm_cursor start)
{
	struct pm_field first, attr;
	struct pm_flat_message fields;
	if (!pm_take_field(&start, &first) || first.number != FILE_ATTR ||
	    first.type != PM_WIRE_BYTES)
		return false;
	if (!pm_take_field(&first.bytes, &attr))
		return false;
	return attr.number == ATTR && attr.type == PM_WIRE_BYTES && pm_flatten(attr.bytes, &fields);
}
