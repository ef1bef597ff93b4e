// A recording's events, and which one each record belongs to.
#ifndef PM_PERFDATA_ATTR_H
#define PM_PERFDATA_ATTR_H

#include "base/intern.h"
#include "perfdata/record.h"
#include "perfmill.h"

// A later origin overrides an earlier one.
enum pm_name_origin {
	PM_UNNAMED,
	PM_NAMED_BY_TYPE_LIST,
	PM_NAMED_BY_FEATURE,
	PM_NAMED_BY_UPDATE
};

struct pm_attr {
	uint32_t type;
	uint64_t config, period_or_rate;
	uint64_t sample_type, read_format, branch_sample_type, user_registers, interrupt_registers;
	uint32_t stack_dump_size, max_stack;
	uint32_t clock; // with own_clock
	bool has_rate, inherit, has_trailer, own_clock, monotonic_clock, backward, defers_chains;
	bool excludes_user, excludes_kernel, marks_exec;
	bool is_off_cpu;      // of perf record --off-cpu; set once it has its name
	uint8_t wall_role;    // see wall_marks.h
	bool branch_counters; // its own or its group's

	const char *name;
	enum pm_name_origin name_origin;
	uint32_t event; // in the profile, or PM_NO_ID if not selected
};

struct pm_attr_id {
	uint64_t key;
	uint32_t attr;
};

// All zeros is empty.
struct pm_attrs {
	PM_VECTOR(struct pm_attr) list;
	PM_TABLE(struct pm_attr_id) ids;
};

// The end of a kernel record other than a sample. Zero where not recorded.
struct pm_trailer {
	int32_t pid, tid;
	uint64_t time;
	int32_t cpu; // or -1
	bool has_time;
	const struct pm_attr *attr; // NULL if there is none
};

// Of a count of lost samples: whether perf wrote it as it exited.
static inline bool pm_is_from_exit(const struct pm_trailer *trailer)
{
	return trailer->has_time && !trailer->time && !trailer->pid;
}

// attr holds a perf_event_attr of any size, and ids the 64-bit ids of its event.
void pm_attrs_add(struct pm_attrs *attrs, struct pm_cursor attr, struct pm_cursor ids);
void pm_attrs_deinit(struct pm_attrs *attrs);

// These give NULL for an id that no event has.
struct pm_attr *pm_attr_with_id(const struct pm_attrs *attrs, uint64_t id);

PM_INLINE const struct pm_attr *pm_attr_of_sample(const struct pm_attrs *attrs,
						  struct pm_cursor body)
{
	if (attrs->list.count <= 1)
		return attrs->list.at;
	// Events may differ in their fields, but not in where the id is.
	uint64_t type = attrs->list.at->sample_type;
	if (!(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
		return attrs->list.at;
	if (!(type & PERF_SAMPLE_IDENTIFIER))
		pm_take(&body,
			!!(type & PERF_SAMPLE_IP) + !!(type & PERF_SAMPLE_TID) +
				!!(type & PERF_SAMPLE_TIME) + !!(type & PERF_SAMPLE_ADDR),
			sizeof(uint64_t));
	return pm_attr_with_id(attrs, pm_take_u64(&body));
}

// Takes the trailer off the end of body.
struct pm_trailer pm_take_trailer(const struct pm_attrs *attrs, struct pm_cursor *body);

void pm_attr_set_name(struct pm_attr *attr, const char *name, enum pm_name_origin origin);
// The recorded name, or else the one that perf has for its type and config.
const char *pm_attr_name(const struct pm_attr *attr, struct pm_strings *strings);
// ":u" or ":k" if it counts on one side only, or else "".
const char *pm_attr_modifier(const struct pm_attr *attr);
bool pm_attr_is_clock(const struct pm_attr *attr);
// The period that was asked for, or 0 if the kernel varies it.
uint64_t pm_attr_interval(const struct pm_attr *attr);
enum pm_call_graph pm_attr_call_graph(const struct pm_attr *attr);

#endif
