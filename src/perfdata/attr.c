#include "perfdata/attr.h"

#include "base/file.h"

#include <inttypes.h>
#include <time.h>

#define DEFAULT_MAX_STACK 127

enum flag {
	INHERIT = 1,
	EXCLUDE_USER = 4,
	EXCLUDE_KERNEL = 5,
	FREQ = 10,
	SAMPLE_ID_ALL = 18,
	COMM_EXEC = 24,
	USE_CLOCKID = 25,
	WRITE_BACKWARD = 27,
	DEFER_CALLCHAIN = 38,
};

// A big-endian compiler fills bit-fields from the top.
static bool has_flag(uint64_t flags, bool swap, enum flag flag)
{
	bool big_endian = swap != (BYTE_ORDER == BIG_ENDIAN);
	return flags >> (big_endian ? 63 - flag : flag) & 1;
}

// The cursor gives zeros for the fields that a short attr lacks.
static struct pm_attr take_attr(struct pm_cursor *c)
{
	struct pm_attr attr = { .type = pm_take_u32(c), .event = PM_NO_ID };
	pm_take_u32(c); // size
	attr.config = pm_take_u64(c);
	attr.period_or_rate = pm_take_u64(c);
	attr.sample_type = pm_take_u64(c);
	attr.read_format = pm_take_u64(c);
	uint64_t flags = pm_take_u64(c);
	pm_take(c, 3, sizeof(uint64_t)); // wake-up and breakpoint type, config1, config2
	attr.branch_sample_type = pm_take_u64(c);
	attr.user_registers = pm_take_u64(c);
	attr.stack_dump_size = pm_take_u32(c);
	attr.clock = pm_take_u32(c);
	attr.interrupt_registers = pm_take_u64(c);
	pm_take_u32(c); // AUX watermark
	attr.max_stack = pm_take_u16(c) ?: DEFAULT_MAX_STACK;

	attr.inherit = has_flag(flags, c->swap, INHERIT);
	attr.excludes_user = has_flag(flags, c->swap, EXCLUDE_USER);
	attr.excludes_kernel = has_flag(flags, c->swap, EXCLUDE_KERNEL);
	attr.has_rate = has_flag(flags, c->swap, FREQ);
	attr.has_trailer = has_flag(flags, c->swap, SAMPLE_ID_ALL);
	attr.marks_exec = has_flag(flags, c->swap, COMM_EXEC);
	attr.own_clock = has_flag(flags, c->swap, USE_CLOCKID);
	attr.monotonic_clock = attr.own_clock && attr.clock == CLOCK_MONOTONIC;
	attr.backward = has_flag(flags, c->swap, WRITE_BACKWARD);
	attr.defers_chains = has_flag(flags, c->swap, DEFER_CALLCHAIN);
	attr.branch_counters = attr.branch_sample_type & PM_BRANCH_COUNTERS;
	return attr;
}

void pm_attrs_add(struct pm_attrs *attrs, struct pm_cursor attr, struct pm_cursor ids)
{
	if (!pm_push(&attrs->list, take_attr(&attr)))
		return;
	while (pm_left(&ids) >= sizeof(uint64_t)) {
		struct pm_attr_id *id = pm_table_get(&attrs->ids, pm_take_u64(&ids));
		if (id)
			id->attr = (uint32_t)attrs->list.count - 1;
	}
}

void pm_attrs_deinit(struct pm_attrs *attrs)
{
	free(attrs->list.at);
	pm_table_deinit(&attrs->ids);
}

struct pm_attr *pm_attr_with_id(const struct pm_attrs *attrs, uint64_t id)
{
	const struct pm_attr_id *known = pm_table_find(&attrs->ids, id);
	if (known)
		return &attrs->list.at[known->attr];
	// The records that perf makes up have id 0, and a lone event's ids may not be listed.
	return !id || attrs->list.count == 1 ? attrs->list.at : NULL;
}

static const struct pm_attr *attr_of_trailer(const struct pm_attrs *attrs,
					     const struct pm_cursor *body)
{
	const struct pm_attr *first = attrs->list.at;
	if (attrs->list.count <= 1 ||
	    !(first->sample_type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
		return first;
	size_t words = 1;
	if (!(first->sample_type & PERF_SAMPLE_IDENTIFIER))
		words += (size_t)__builtin_popcountll(first->sample_type &
						      (PERF_SAMPLE_CPU | PERF_SAMPLE_STREAM_ID));
	if (words * sizeof(uint64_t) > pm_left(body))
		return first;
	return pm_attr_with_id(attrs, pm_load_u64(body->end - words * sizeof(uint64_t), body->swap))
		       ?: first;
}

struct pm_trailer pm_take_trailer(const struct pm_attrs *attrs, struct pm_cursor *body)
{
	const uint64_t fields = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
				PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
	const struct pm_attr *attr = attr_of_trailer(attrs, body);
	struct pm_trailer trailer = { .attr = attr, .cpu = -1 };
	if (!attr || !attr->has_trailer)
		return trailer;
	size_t size = (size_t)__builtin_popcountll(attr->sample_type & fields) * sizeof(uint64_t);
	struct pm_cursor c = *body;
	*body = pm_take_part(&c, pm_left(&c) - size);
	if (attr->sample_type & PERF_SAMPLE_TID) {
		trailer.pid = (int32_t)pm_take_u32(&c);
		trailer.tid = (int32_t)pm_take_u32(&c);
	}
	trailer.has_time = attr->sample_type & PERF_SAMPLE_TIME;
	trailer.time = trailer.has_time ? pm_take_u64(&c) : 0;
	pm_take(&c,
		!!(attr->sample_type & PERF_SAMPLE_ID) +
			!!(attr->sample_type & PERF_SAMPLE_STREAM_ID),
		sizeof(uint64_t));
	trailer.cpu = attr->sample_type & PERF_SAMPLE_CPU ? (int32_t)pm_take_u32(&c) : -1;
	return trailer;
}

void pm_attr_set_name(struct pm_attr *attr, const char *name, enum pm_name_origin origin)
{
	if (attr && *name && origin >= attr->name_origin) {
		attr->name = name;
		attr->name_origin = origin;
	}
}

static const char *generic_name(const struct pm_attr *attr)
{
	static const char *const hardware[] = {
		"cycles",
		"instructions",
		"cache-references",
		"cache-misses",
		"branches",
		"branch-misses",
		"bus-cycles",
		"stalled-cycles-frontend",
		"stalled-cycles-backend",
		"ref-cycles",
	};
	static const char *const software[] = {
		"cpu-clock",	    "task-clock",   "page-faults",  "context-switches",
		"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
		"emulation-faults", "dummy",	    "bpf-output",   "cgroup-switches",
	};
	// On a hybrid CPU the upper half says which kind of core counts.
	if (attr->type == PERF_TYPE_HARDWARE && (uint32_t)attr->config < PM_COUNT(hardware))
		return hardware[(uint32_t)attr->config];
	if (attr->type == PERF_TYPE_SOFTWARE && attr->config < PM_COUNT(software))
		return software[attr->config];
	return NULL;
}

const char *pm_attr_modifier(const struct pm_attr *attr)
{
	if (attr->excludes_user == attr->excludes_kernel)
		return "";
	return attr->excludes_user ? ":k" : ":u";
}

const char *pm_attr_name(const struct pm_attr *attr, struct pm_strings *strings)
{
	if (attr->name)
		return attr->name;
	const char *generic = generic_name(attr);
	const char *modifier = pm_attr_modifier(attr);
	if (generic)
		return pm_intern_format(strings, "%s%s", generic, modifier);
	if (attr->type == PERF_TYPE_RAW)
		return pm_intern_format(strings, "r%" PRIx64 "%s", attr->config, modifier);
	if (attr->type == PERF_TYPE_TRACEPOINT)
		return pm_intern_format(strings, "tracepoint-%" PRIu64, attr->config);
	return pm_intern_format(strings, "type-%" PRIu32 "/config=0x%" PRIx64 "/", attr->type,
				attr->config);
}

bool pm_attr_is_clock(const struct pm_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
						    attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

uint64_t pm_attr_interval(const struct pm_attr *attr)
{
	if (!attr->has_rate)
		return attr->period_or_rate;
	return pm_attr_is_clock(attr) && attr->period_or_rate
		       ? PM_NS_PER_SECOND / attr->period_or_rate
		       : 0;
}

enum pm_call_graph pm_attr_call_graph(const struct pm_attr *attr)
{
	uint64_t type = attr->sample_type;
	if (type & PERF_SAMPLE_REGS_USER && type & PERF_SAMPLE_STACK_USER)
		return PM_CALL_GRAPH_DWARF;
	if (type & PERF_SAMPLE_BRANCH_STACK &&
	    attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)
		return PM_CALL_GRAPH_BRANCH_STACK;
	return type & PERF_SAMPLE_CALLCHAIN ? PM_CALL_GRAPH_FRAME_POINTER : PM_CALL_GRAPH_NONE;
}
