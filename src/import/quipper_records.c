#include "import/quipper_records.h"

#include "profile/image.h"

#include <inttypes.h>
#include <stdio.h>

// clang-format off
enum { HEADER = 1, MMAP, SAMPLE, COMM, FORK, LOST, THROTTLE, AUXTRACE = 12, LOST_SAMPLES = 14,
       CGROUP = 24, KSYMBOL };
enum { HEADER_TYPE = 1, HEADER_MISC };
enum { INFO_PID = 1, INFO_TID, INFO_TIME, INFO_ID, INFO_CPU };
enum { MMAP_PID = 1, MMAP_TID, MMAP_START, MMAP_LENGTH, MMAP_OFFSET, MMAP_NAME, MMAP_INFO = 8,
       MMAP_MAJOR, MMAP_MINOR, MMAP_INODE, MMAP_PROT = 13, MMAP_FLAGS, MMAP_BUILD_ID = 17 };
enum { IP = 1, PID, TID, TIME, ADDRESS, ID, PERIOD = 8, CPU, CHAIN = 11, BRANCH, WEIGHT = 15,
       DATA_SOURCE, COUNTERS = 18, CGROUP_ID = 20, DATA_PAGE_SIZE = 22, CODE_PAGE_SIZE,
       WEIGHT_PARTS = 26 };
enum { COMM_PID = 1, COMM_TID, COMM_NAME, COMM_INFO = 6 };
enum { FORK_PID = 1, FORK_PARENT_PID, FORK_TID, FORK_PARENT_TID, FORK_TIME, FORK_INFO = 11 };
enum { LOST_ID = 1, LOST_COUNT, LOST_INFO };
enum { LOST_SAMPLES_COUNT = 1, LOST_SAMPLES_INFO };
enum { CGROUP_NUMBER = 1, CGROUP_PATH, CGROUP_INFO };
enum { KSYMBOL_START = 1, KSYMBOL_LENGTH, KSYMBOL_TYPE, KSYMBOL_FLAGS, KSYMBOL_NAME, KSYMBOL_INFO };
enum { COUNTERS_VALUE = 3 };
// clang-format on

#define AUXTRACE_WORDS 5

struct pm_flat_message *pm_quipper_flatten(struct pm_transcoder *transcoder, struct pm_cursor c,
					   struct pm_flat_message *message)
{
	transcoder->damaged |= !pm_flatten(c, message);
	return message;
}

size_t pm_record_begin(struct pm_transcoder *transcoder, uint32_t type, uint64_t misc)
{
	size_t start = transcoder->out.count;
	struct perf_event_header header = { .type = type, .misc = (uint16_t)misc };
	pm_append(&transcoder->out, &header, sizeof header);
	return start;
}

void pm_record_end(struct pm_transcoder *transcoder, size_t start)
{
	uint16_t size = (uint16_t)(transcoder->out.count - start);
	transcoder->damaged |= size != transcoder->out.count - start;
	if (!pm_starved)
		memcpy(transcoder->out.at + start + offsetof(struct perf_event_header, size), &size,
		       sizeof size);
}

static void put_text(struct pm_transcoder *transcoder, struct pm_text text)
{
	pm_append(&transcoder->out, text.at, text.length);
	pm_append(&transcoder->out, &(uint64_t){ 0 },
		  sizeof(uint64_t) - text.length % sizeof(uint64_t));
}

void pm_quipper_put_name(struct pm_transcoder *transcoder, const struct pm_flat_message *message,
			 unsigned field)
{
	struct pm_text name = pm_text_field(message, field);
	char prefix[2 * sizeof(uint64_t) + 1];
	if (!name.length)
		name = (struct pm_text){ prefix,
					 (size_t)snprintf(prefix, sizeof prefix, "%" PRIx64,
							  pm_number_field(message, field + 1)) };
	put_text(transcoder, name);
}

static bool has_count(struct pm_cursor counters)
{
	struct pm_flat_message value;
	PM_EACH_FIELD(field, &counters)
		if (field.number == COUNTERS_VALUE && pm_flatten(field.bytes, &value) &&
		    pm_number_field(&value, 1))
			return true;
	return false;
}

void pm_quipper_survey(struct pm_transcoder *transcoder, struct pm_cursor event)
{
	static const uint32_t bits[] = {
		[TIME] = PERF_SAMPLE_TIME,
		[ADDRESS] = PERF_SAMPLE_ADDR,
		[ID] = PERF_SAMPLE_IDENTIFIER,
		[PERIOD] = PERF_SAMPLE_PERIOD,
		[CPU] = PERF_SAMPLE_CPU,
		[CHAIN] = PERF_SAMPLE_CALLCHAIN,
		[BRANCH] = PERF_SAMPLE_BRANCH_STACK,
		[WEIGHT] = PERF_SAMPLE_WEIGHT,
		[DATA_SOURCE] = PERF_SAMPLE_DATA_SRC,
		[COUNTERS] = PERF_SAMPLE_READ,
		[CGROUP_ID] = PERF_SAMPLE_CGROUP,
		[DATA_PAGE_SIZE] = PERF_SAMPLE_DATA_PAGE_SIZE,
		[CODE_PAGE_SIZE] = PERF_SAMPLE_CODE_PAGE_SIZE,
		[WEIGHT_PARTS] = PERF_SAMPLE_WEIGHT_STRUCT,
	};
	PM_EACH_FIELD(body, &event) {
		if (body.number != SAMPLE)
			continue;
		uint64_t type = 0;
		PM_EACH_FIELD(field, &body.bytes)
			if (field.number < PM_COUNT(bits) &&
			    (field.number != COUNTERS || has_count(field.bytes)))
				type |= bits[field.number];
		transcoder->lacks_counters |= !(type & PERF_SAMPLE_READ);
		transcoder->sample_type |= type;
	}
	if (transcoder->lacks_counters)
		transcoder->sample_type &= ~(uint64_t)PERF_SAMPLE_READ;
}

static void put_if(struct pm_transcoder *transcoder, uint64_t bits,
		   const struct pm_flat_message *message, unsigned field)
{
	if (transcoder->sample_type & bits)
		pm_record_put(transcoder, pm_number_field(message, field));
}

static void put_two(struct pm_transcoder *transcoder, const struct pm_flat_message *message,
		    unsigned first, unsigned second)
{
	pm_record_put_halves(transcoder, pm_number_field(message, first),
			     pm_number_field(message, second));
}

// The fields from first to last, as words.
static void put_words(struct pm_transcoder *transcoder, const struct pm_flat_message *message,
		      unsigned first, unsigned last)
{
	for (unsigned field = first; field <= last; field++)
		pm_record_put(transcoder, pm_number_field(message, field));
}

// A count, and then each number of a repeated field or, if it holds messages, their first words.
static void put_list(struct pm_transcoder *transcoder, struct pm_cursor c, unsigned number,
		     unsigned words)
{
	size_t start = transcoder->out.count;
	uint64_t count = 0, value;
	struct pm_flat_message item;
	pm_record_put(transcoder, 0);
	PM_EACH_FIELD(field, &c) {
		if (field.number == number && words) {
			put_words(transcoder, pm_quipper_flatten(transcoder, field.bytes, &item), 1,
				  words);
			count++;
		}
		for (; field.number == number && !words && pm_take_repeated(&field, &value);
		     count++)
			pm_record_put(transcoder, value);
	}
	if (!pm_starved)
		memcpy(transcoder->out.at + start, &count, sizeof count);
}

static uint64_t weight_of(struct pm_transcoder *transcoder, const struct pm_flat_message *sample)
{
	uint64_t weight = pm_number_field(sample, WEIGHT);
	if (!(transcoder->sample_type & PERF_SAMPLE_WEIGHT_STRUCT))
		return weight;
	struct pm_flat_message parts;
	pm_quipper_flatten(transcoder, pm_message_field(sample, WEIGHT_PARTS), &parts);
	uint64_t total = pm_number_field(&parts, 2) ?: weight;
	return (uint32_t)pm_number_field(&parts, 1) | PM_MIN(total, UINT16_MAX) << 32;
}

static void put_sample(struct pm_transcoder *transcoder, struct pm_cursor c,
		       const struct pm_flat_message *sample)
{
	uint64_t type = transcoder->sample_type;
	put_if(transcoder, PERF_SAMPLE_IDENTIFIER, sample, ID);
	put_words(transcoder, sample, IP, IP);
	put_two(transcoder, sample, PID, TID);
	put_if(transcoder, PERF_SAMPLE_TIME, sample, TIME);
	put_if(transcoder, PERF_SAMPLE_ADDR, sample, ADDRESS);
	if (type & PERF_SAMPLE_CPU)
		pm_record_put_halves(transcoder,
				     pm_has_field(sample, CPU) ? sample->values[CPU] : UINT32_MAX,
				     0);
	put_if(transcoder, PERF_SAMPLE_PERIOD, sample, PERIOD);
	if (type & PERF_SAMPLE_READ)
		put_list(transcoder, pm_message_field(sample, COUNTERS), COUNTERS_VALUE, 2);
	if (type & PERF_SAMPLE_CALLCHAIN)
		put_list(transcoder, c, CHAIN, 0);
	if (type & PERF_SAMPLE_BRANCH_STACK)
		put_list(transcoder, c, BRANCH, 3);
	if (type & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT))
		pm_record_put(transcoder, weight_of(transcoder, sample));
	put_if(transcoder, PERF_SAMPLE_DATA_SRC, sample, DATA_SOURCE);
	put_if(transcoder, PERF_SAMPLE_CGROUP, sample, CGROUP_ID);
	put_if(transcoder, PERF_SAMPLE_DATA_PAGE_SIZE, sample, DATA_PAGE_SIZE);
	put_if(transcoder, PERF_SAMPLE_CODE_PAGE_SIZE, sample, CODE_PAGE_SIZE);
}

// The kernel's map is told by its name, as the header need not have a mode.
static size_t put_map(struct pm_transcoder *transcoder, const struct pm_flat_message *map,
		      uint64_t misc)
{
	struct pm_text name = pm_text_field(map, MMAP_NAME);
	struct pm_build_id id;
	bool has_id = pm_build_id_parse(pm_text_field(map, MMAP_BUILD_ID), &id);
	if ((misc & PERF_RECORD_MISC_CPUMODE_MASK) <= PERF_RECORD_MISC_USER)
		misc = (misc & PERF_RECORD_MISC_MMAP_DATA) |
		       (memmem(name.at, name.length, PM_KERNEL_PATH, strlen(PM_KERNEL_PATH))
				? PERF_RECORD_MISC_KERNEL
				: PERF_RECORD_MISC_USER);
	size_t start = pm_record_begin(transcoder, PERF_RECORD_MMAP2,
				       misc | (has_id ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0));
	put_two(transcoder, map, MMAP_PID, MMAP_TID);
	put_words(transcoder, map, MMAP_START, MMAP_OFFSET);
	if (has_id) {
		pm_append(&transcoder->out, (uint8_t[4]){ id.size }, 4);
		pm_append(&transcoder->out, id.bytes, PM_BUILD_ID_SIZE);
	} else {
		put_two(transcoder, map, MMAP_MAJOR, MMAP_MINOR);
		put_words(transcoder, map, MMAP_INODE, MMAP_INODE + 1);
	}
	put_two(transcoder, map, MMAP_PROT, MMAP_FLAGS);
	pm_quipper_put_name(transcoder, map, MMAP_NAME);
	return start;
}

static void put_ksymbol(struct pm_transcoder *transcoder, const struct pm_flat_message *symbol)
{
	uint32_t length = (uint32_t)pm_number_field(symbol, KSYMBOL_LENGTH);
	uint16_t kinds[] = { (uint16_t)pm_number_field(symbol, KSYMBOL_TYPE),
			     (uint16_t)pm_number_field(symbol, KSYMBOL_FLAGS) };
	put_words(transcoder, symbol, KSYMBOL_START, KSYMBOL_START);
	pm_append(&transcoder->out, &length, sizeof length);
	pm_append(&transcoder->out, kinds, sizeof kinds);
	put_text(transcoder, pm_text_field(symbol, KSYMBOL_NAME));
}

static void put_trailer(struct pm_transcoder *transcoder, struct pm_cursor c)
{
	struct pm_flat_message info;
	pm_quipper_flatten(transcoder, c, &info);
	put_two(transcoder, &info, INFO_PID, INFO_TID);
	put_if(transcoder, PERF_SAMPLE_TIME, &info, INFO_TIME);
	put_if(transcoder, PERF_SAMPLE_CPU, &info, INFO_CPU);
	put_if(transcoder, PERF_SAMPLE_IDENTIFIER, &info, INFO_ID);
}

static void put_body(struct pm_transcoder *transcoder, unsigned kind, struct pm_cursor c,
		     const struct pm_flat_message *body)
{
	switch (kind) {
	case SAMPLE:
		put_sample(transcoder, c, body);
		break;
	case COMM:
		put_two(transcoder, body, COMM_PID, COMM_TID);
		pm_quipper_put_name(transcoder, body, COMM_NAME);
		break;
	case FORK:
		put_two(transcoder, body, FORK_PID, FORK_PARENT_PID);
		put_two(transcoder, body, FORK_TID, FORK_PARENT_TID);
		put_words(transcoder, body, FORK_TIME, FORK_TIME);
		break;
	case LOST:
		put_words(transcoder, body, LOST_ID, LOST_COUNT);
		break;
	case LOST_SAMPLES:
		put_words(transcoder, body, LOST_SAMPLES_COUNT, LOST_SAMPLES_COUNT);
		break;
	case CGROUP:
		put_words(transcoder, body, CGROUP_NUMBER, CGROUP_NUMBER);
		put_text(transcoder, pm_text_field(body, CGROUP_PATH));
		break;
	case KSYMBOL:
		put_ksymbol(transcoder, body);
		break;
	default: // only counted, and with no data after it
		pm_append(&transcoder->out, (uint64_t[AUXTRACE_WORDS]){ 0 },
			  AUXTRACE_WORDS * sizeof(uint64_t));
	}
}

void pm_quipper_put_event(struct pm_transcoder *transcoder, struct pm_cursor message)
{
	static const struct {
		uint32_t type;
		unsigned info; // the field with the trailer, or 0
	} kinds[] = {
		[MMAP] = { PERF_RECORD_MMAP2, MMAP_INFO },
		[SAMPLE] = { PERF_RECORD_SAMPLE, 0 },
		[COMM] = { PERF_RECORD_COMM, COMM_INFO },
		[FORK] = { PERF_RECORD_FORK, FORK_INFO },
		[LOST] = { PERF_RECORD_LOST, LOST_INFO },
		[THROTTLE] = { PERF_RECORD_THROTTLE, 0 },
		[AUXTRACE] = { PM_RECORD_AUXTRACE, 0 },
		[LOST_SAMPLES] = { PERF_RECORD_LOST_SAMPLES, LOST_SAMPLES_INFO },
		[CGROUP] = { PERF_RECORD_CGROUP, CGROUP_INFO },
		[KSYMBOL] = { PERF_RECORD_KSYMBOL, KSYMBOL_INFO },
	};
	struct pm_flat_message event, header, body;
	pm_quipper_flatten(transcoder, message, &event);
	pm_quipper_flatten(transcoder, pm_message_field(&event, HEADER), &header);
	uint64_t misc = pm_number_field(&header, HEADER_MISC);
	// The body tells what an event is, except that a throttle's start and end share one.
	for (unsigned kind = MMAP; kind < PM_COUNT(kinds); kind++) {
		if (!kinds[kind].type || !pm_has_field(&event, kind) ||
		    (kind == THROTTLE &&
		     pm_number_field(&header, HEADER_TYPE) != PERF_RECORD_THROTTLE))
			continue;
		struct pm_cursor c = pm_message_field(&event, kind);
		pm_quipper_flatten(transcoder, c, &body);
		size_t start = kind == MMAP ? put_map(transcoder, &body, misc)
					    : pm_record_begin(transcoder, kinds[kind].type, misc);
		if (kind != MMAP)
			put_body(transcoder, kind, c, &body);
		if (kinds[kind].info)
			put_trailer(transcoder, pm_message_field(&body, kinds[kind].info));
		pm_record_end(transcoder, start);
	}
}
