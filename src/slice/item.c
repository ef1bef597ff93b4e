#include "slice/item.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define UP_TO_IP (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP)
#define UP_TO_ADDRESS (UP_TO_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
#define UP_TO_STREAM (UP_TO_ADDRESS | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)

static size_t size_of(uint64_t fields)
{
	return (size_t)__builtin_popcountll(fields) * sizeof(uint64_t);
}

void pm_run_start(struct pm_sample_run *run, const struct pm_attrs *attrs,
		  const struct pm_cursor *body)
{
	const struct pm_attr *attr = pm_attr_of_sample(attrs, *body);
	*run = (struct pm_sample_run){ .item.attr = attr };
	if (!attr)
		return;
	uint64_t type = attr->sample_type, common = attrs->list.at->sample_type;
	struct pm_sample_record fields;
	struct pm_cursor rest = *body;
	pm_take_sample_start(&rest, type, &fields);
	run->item = (struct pm_item){ .attr = attr,
				      .pid = fields.pid,
				      .tid = fields.tid,
				      .cpu = fields.cpu,
				      .time = fields.time };
	if (~type & (PERF_SAMPLE_TID | PERF_SAMPLE_TIME))
		return;
	// The thread stands in for a word that is not there.
	size_t thread = size_of(type & UP_TO_IP);
	run->words[0].offset = thread;
	run->words[1].offset = common & PERF_SAMPLE_IDENTIFIER ? 0
			       : common & PERF_SAMPLE_ID       ? size_of(common & UP_TO_ADDRESS)
							       : thread;
	run->words[2].offset = type & PERF_SAMPLE_CPU ? size_of(type & UP_TO_STREAM) : thread;
	run->time_offset = thread + sizeof(uint64_t);
	size_t size = PM_MAX(run->time_offset, PM_MAX(run->words[1].offset, run->words[2].offset)) +
		      sizeof(uint64_t);
	if (pm_left(body) < size)
		return;
	run->least_size = size;
	for (size_t i = 0; i < PM_COUNT(run->words); i++)
		run->words[i].value = pm_load_u64(body->at + run->words[i].offset, false);
}

static enum pm_role role_of(const struct pm_record *record)
{
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return pm_cpu_mode(record) == PERF_RECORD_MISC_KERNEL || pm_is_from_guest(record)
			       ? PM_ROLE_MACHINE
			       : PM_ROLE_MAP;
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_NAMESPACES:
		return PM_ROLE_TASK;
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_BPF_EVENT:
	case PERF_RECORD_CGROUP:
	case PERF_RECORD_TEXT_POKE:
		return PM_ROLE_MACHINE;
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		return PM_ROLE_LOSS;
	case PM_RECORD_CALLCHAIN_DEFERRED:
		return PM_ROLE_CHAIN;
	case PM_RECORD_FINISHED_ROUND:
		return PM_ROLE_ROUND;
	default:
		return record->type < PM_RECORD_ATTR ? PM_ROLE_EVENT : PM_ROLE_DESCRIPTION;
	}
}

// The trailer says who wrote the record. The body says whom it is about.
static void take_subject(struct pm_item *item, uint32_t type)
{
	struct pm_cursor c = item->body;
	item->pid = (int32_t)pm_take_u32(&c);
	if (type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT)
		pm_take_u32(&c); // the parent
	item->tid = (int32_t)pm_take_u32(&c);
	if (item->role == PM_ROLE_MAP && item->pid == -1)
		item->role = PM_ROLE_MACHINE;
}

struct pm_item pm_other_item(const struct pm_attrs *attrs, const struct pm_record *record,
			     const struct pm_progress *progress)
{
	struct pm_item item = { .role = role_of(record), .body = record->body };
	if (record->type >= PM_RECORD_ATTR)
		return item;
	struct pm_trailer trailer = pm_take_trailer(attrs, &item.body);
	bool has_thread = trailer.attr && trailer.attr->has_trailer &&
			  trailer.attr->sample_type & PERF_SAMPLE_TID;
	item.attr = trailer.attr;
	item.pid = has_thread ? trailer.pid : -1;
	item.tid = has_thread ? trailer.tid : -1;
	item.cpu = (uint32_t)trailer.cpu;
	item.has_time = trailer.has_time;
	item.time = trailer.has_time || item.role > PM_ROLE_CHAIN ? trailer.time : progress->time;
	if (item.role == PM_ROLE_MAP || item.role == PM_ROLE_TASK)
		take_subject(&item, record->type);
	if (record->type == PERF_RECORD_LOST_SAMPLES && pm_is_from_exit(&trailer))
		item.role = PM_ROLE_LOSS_TOTAL;
	return item;
}

uint64_t pm_fingerprint(const struct pm_record *record)
{
	return XXH3_64bits(record->body.at, pm_left(&record->body));
}
