// Decodes SAMPLE records. The result borrows from the record.
#ifndef PM_PERFDATA_SAMPLE_H
#define PM_PERFDATA_SAMPLE_H

#include "perfdata/attr.h"
#include "unwind/unwind.h"

#define PM_BRANCH_SIZE (3 * sizeof(uint64_t))
// perf dates its sums of off-CPU time from here on, to put them after all else.
#define PM_NO_TIME (UINT64_MAX << 32)

// Fields that the event does not record are zero, or -1 for pid and tid.
struct pm_sample_record {
	const struct pm_attr *attr;
	unsigned cpu_mode;
	uint64_t ip, time, period, data_address;
	int32_t pid, tid;
	uint32_t cpu;
	struct pm_cursor counters; // see pm_take_counter()
	struct pm_cursor chain;	   // 64-bit addresses and markers
	struct pm_cursor raw;	   // a tracepoint's fields
	struct pm_cursor branches; // from, to and flags, newest first
	uint64_t register_abi;
	struct pm_user_state user;
	struct pm_cursor last_fields; // see pm_sample_details()
	struct pm_cursor server_pids; // only set with PM_SAMPLE_SERVER_PIDS
};

// The fields that only labels show.
struct pm_sample_details {
	uint64_t cache_latency, total_latency, data_source, cgroup, data_page_size, code_page_size;
};

// One event's running total, from a sample that reads its group.
struct pm_counter {
	uint64_t id, total;
};

// Returns false if the record is too short for its fields.
bool pm_sample_decode(const struct pm_attr *attr, const struct pm_record *record,
		      struct pm_sample_record *sample);
// The same as if the record ended with its period.
bool pm_sample_decode_start(const struct pm_attr *attr, const struct pm_record *record,
			    struct pm_sample_record *sample);
// From 6.16 on, perf has the true fields of an off-CPU sample in its raw data.
void pm_sample_unpack_off_cpu(struct pm_sample_record *sample);
struct pm_sample_details pm_sample_details(const struct pm_sample_record *sample);
// Takes the next of sample->counters.
bool pm_take_counter(struct pm_sample_record *sample, struct pm_counter *counter);

// Whether the samples stand for the growth of counters rather than for their period.
static inline bool pm_attr_reads_counters(const struct pm_attr *attr)
{
	return attr->sample_type & PERF_SAMPLE_READ && attr->read_format & PERF_FORMAT_ID;
}

// Whether a sample's start has its innermost address and its weight.
static inline bool pm_attr_has_self_at_start(const struct pm_attr *attr)
{
	return (attr->sample_type & (PERF_SAMPLE_IP | PERF_SAMPLE_READ | PERF_SAMPLE_RAW)) ==
	       PERF_SAMPLE_IP;
}

// Only the fields up to the CPU, which say when and where it was taken.
PM_INLINE void pm_take_sample_start(struct pm_cursor *c, uint64_t type,
				    struct pm_sample_record *sample)
{
	pm_take(c, !!(type & PERF_SAMPLE_IDENTIFIER), sizeof(uint64_t));
	sample->ip = type & PERF_SAMPLE_IP ? pm_take_u64(c) : 0;
	sample->pid = type & PERF_SAMPLE_TID ? (int32_t)pm_take_u32(c) : -1;
	sample->tid = type & PERF_SAMPLE_TID ? (int32_t)pm_take_u32(c) : -1;
	sample->time = type & PERF_SAMPLE_TIME ? pm_take_u64(c) : 0;
	sample->data_address = type & PERF_SAMPLE_ADDR ? pm_take_u64(c) : 0;
	pm_take(c, !!(type & PERF_SAMPLE_ID), sizeof(uint64_t));
	pm_take(c, !!(type & PERF_SAMPLE_STREAM_ID), sizeof(uint64_t));
	sample->cpu = type & PERF_SAMPLE_CPU ? pm_take_u32(c) : 0;
	pm_take(c, !!(type & PERF_SAMPLE_CPU), sizeof(uint32_t));
}

// Just the time, which is all that putting records in order takes.
PM_INLINE uint64_t pm_sample_time(const struct pm_attr *attr, struct pm_cursor body)
{
	uint64_t type = attr->sample_type;
	pm_take(&body,
		!!(type & PERF_SAMPLE_IDENTIFIER) + !!(type & PERF_SAMPLE_IP) +
			!!(type & PERF_SAMPLE_TID),
		sizeof(uint64_t));
	return type & PERF_SAMPLE_TIME ? pm_take_u64(&body) : 0;
}

#endif
