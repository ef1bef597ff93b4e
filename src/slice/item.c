#include "slice/item.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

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
