#include "perfdata/wall_marks.h"

#include "base/pool.h"
#include "perfdata/tracing_data.h"
#include "profile/selection.h"

#define IN_INTERRUPT 0x58 // of common_flags: hard, soft or non-maskable
// Every kernel has the kinds of sleep in these bits of prev_state, and marks preemption above.
#define SLEEP_STATES 0xff

bool pm_wall_init(struct pm_wall *wall, size_t worker_count)
{
	*wall = (struct pm_wall){ .marks = PM_NEW(struct pm_marks, worker_count + 1),
				  .span.first = UINT64_MAX };
	wall->count = wall->marks ? worker_count + 1 : 0;
	return wall->marks;
}

void pm_wall_deinit(struct pm_wall *wall)
{
	for (size_t i = 0; i < wall->count; i++) {
		free(wall->marks[i].list.at);
		pm_table_deinit(&wall->marks[i].renumbered);
	}
	free(wall->marks);
}

// Moves past the first place where text has word.
static bool skip_past(struct pm_text *text, const char *word)
{
	const char *found = memmem(text->at, text->length, word, strlen(word));
	pm_skip(text, found ? (size_t)(found - text->at) + strlen(word) : text->length);
	return found;
}

// A format has lines like "field:pid_t pid;	offset:24;	size:4;".
static struct pm_trace_field find_field(struct pm_text text, const char *declaration)
{
	uint64_t offset, size;
	bool found = skip_past(&text, declaration) && pm_take_prefix(&text, "\toffset:") &&
		     pm_take_decimal(&text, &offset) && pm_take_prefix(&text, ";\tsize:") &&
		     pm_take_decimal(&text, &size);
	return found ? (struct pm_trace_field){ (uint32_t)offset, (uint32_t)size }
		     : (struct pm_trace_field){ 0 };
}

static bool read_field(struct pm_cursor raw, struct pm_trace_field field, uint64_t *value)
{
	pm_take(&raw, field.offset, 1);
	*value = field.size == 8   ? pm_take_u64(&raw)
		 : field.size == 4 ? pm_take_u32(&raw)
				   : pm_take_u8(&raw);
	return field.size && !raw.overrun;
}

static bool is_tracepoint(const struct pm_attr *attr, const char *name)
{
	size_t length = strlen(name);
	return attr->type == PERF_TYPE_TRACEPOINT && strncmp(attr->name, name, length) == 0 &&
	       strchr(":/", attr->name[length]);
}

// The kinds of attr that can have a role, those that serve it best first.
enum source {
	NAMED,
	CLOCK,
	CYCLES,
	SCHED_SWITCH,
	CONTEXT_SWITCHES,
	SCHED_WAKING,
	SCHED_WAKEUP,
	OFF_CPU,
	NO_SOURCE
};

static enum source source_of(const struct pm_attr *attr, const char *event)
{
	bool is_software = attr->type == PERF_TYPE_SOFTWARE;
	if (is_tracepoint(attr, "sched:sched_switch"))
		return SCHED_SWITCH;
	if (is_tracepoint(attr, "sched:sched_waking"))
		return SCHED_WAKING;
	if (is_tracepoint(attr, "sched:sched_wakeup"))
		return SCHED_WAKEUP;
	if (is_software && attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES)
		return CONTEXT_SWITCHES;
	if (attr->is_off_cpu)
		return OFF_CPU;
	if (event)
		return strcmp(attr->name, event) == 0 || pm_event_is_variant(attr->name, event)
			       ? NAMED
			       : NO_SOURCE;
	if (pm_attr_is_clock(attr))
		return CLOCK;
	return !is_software && attr->type != PERF_TYPE_TRACEPOINT && strstr(attr->name, "cycles")
		       ? CYCLES
		       : NO_SOURCE;
}

static void find_fields(struct pm_wall *wall, const struct pm_metadata *metadata)
{
	PM_CLEANUP(pm_tracing_data_deinit)
	struct pm_tracing_data data = pm_tracing_data_parse(&metadata->tracing_data);
	PM_EACH(attr, &metadata->attrs.list) {
		const struct pm_tracepoint_format *format =
			attr->type == PERF_TYPE_TRACEPOINT
				? pm_table_find(&data.formats, attr->config)
				: NULL;
		if (!format || !attr->wall_role)
			continue;
		wall->flags = find_field(format->text, " common_flags;");
		wall->current = find_field(format->text, " common_pid;");
		if (attr->wall_role == PM_MARK_WAKE) {
			wall->woken = find_field(format->text, " pid;");
		} else if (attr->wall_role == PM_MARK_LEAVING) {
			wall->left_state = find_field(format->text, " prev_state;");
			wall->next = find_field(format->text, " next_pid;");
		}
	}
}

void pm_wall_choose_roles(struct pm_wall *wall, struct pm_metadata *metadata, const char *event)
{
	static const uint8_t roles[] = { PM_MARK_SAMPLE,  PM_MARK_SAMPLE,  PM_MARK_SAMPLE,
					 PM_MARK_LEAVING, PM_MARK_LEAVING, PM_MARK_WAKE,
					 PM_MARK_WAKE,	  PM_MARK_WAITED };
	wall->roles = 0;
	wall->attr = NULL;
	PM_EACH(attr, &metadata->attrs.list)
		attr->wall_role = PM_MARK_NONE;
	for (enum source source = 0; source < NO_SOURCE; source++) {
		bool taken = wall->roles >> roles[source] & 1;
		PM_EACH(attr, &metadata->attrs.list) {
			if (taken || source_of(attr, event) != source)
				continue;
			attr->wall_role = roles[source];
			wall->roles |= 1U << roles[source];
			wall->attr = wall->attr ?: attr;
			taken = source == CLOCK; // whereas a hybrid CPU counts cycles with several
		}
	}
	find_fields(wall, metadata);
}

enum pm_mark_kind pm_mark_kind_of(const struct pm_record *record)
{
	switch (record->type) {
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return record->misc & PERF_RECORD_MISC_SWITCH_OUT ? PM_MARK_OUT : PM_MARK_IN;
	case PERF_RECORD_COMM:
		return record->misc & PERF_RECORD_MISC_COMM_EXEC ? PM_MARK_EXEC : PM_MARK_NONE;
	case PERF_RECORD_FORK:
		return record->misc & PERF_RECORD_MISC_FORK_EXEC ? PM_MARK_NONE : PM_MARK_FORK;
	case PERF_RECORD_EXIT:
		return PM_MARK_EXIT;
	default:
		return PM_MARK_NONE;
	}
}

void pm_wall_mark_record(struct pm_wall *wall, const struct pm_attrs *attrs,
			 const struct pm_slice_mark *slice, struct pm_record record,
			 uint64_t position)
{
	enum pm_mark_kind kind = pm_mark_kind_of(&record);
	if (!kind)
		return;
	struct pm_trailer trailer = pm_take_trailer(attrs, &record.body);
	struct pm_mark mark = { .time = trailer.time,
				.pid = trailer.pid,
				.tid = trailer.tid,
				.order = (uint32_t)(2 * position),
				.cpu = (int16_t)trailer.cpu,
				.kind = (uint8_t)kind };
	if (kind == PM_MARK_IN || kind == PM_MARK_OUT) {
		wall->has_switches = true;
		wall->is_cpu_wide |= record.type == PERF_RECORD_SWITCH_CPU_WIDE;
		mark.state = record.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? PM_RUNNABLE
									       : PM_BLOCKED;
	} else if (pm_is_slice(slice) &&
		   (mark.time < slice->times.first || mark.time > slice->times.last)) {
		return; // it is there for names and maps, without what the thread did next
	} else {
		mark.pid = (int32_t)pm_take_u32(&record.body);
		pm_take(&record.body, kind != PM_MARK_EXEC, sizeof(uint32_t)); // the parent's pid
		mark.tid = (int32_t)pm_take_u32(&record.body);
	}
	if (!mark.time || mark.time >= PM_NO_TIME || record.body.overrun)
		return;
	wall->span = (struct pm_range){ PM_MIN(wall->span.first, mark.time),
					PM_MAX(wall->span.last, mark.time) };
	if (mark.tid > 0)
		pm_push(&wall->marks[wall->count - 1].list, mark);
}

static uint64_t nanoseconds_of(const struct pm_sample_record *sample)
{
	const struct pm_attr *attr = sample->attr;
	if (pm_attr_is_clock(attr) || attr->is_off_cpu)
		return sample->period;
	return attr->has_rate && attr->period_or_rate ? 1000000000 / attr->period_or_rate : 0;
}

static void add_mark_of_other(struct pm_marks *marks, struct pm_mark mark, uint64_t tid)
{
	mark.pid = -1;
	mark.tid = (int32_t)tid;
	if (mark.tid > 0)
		pm_push(&marks->list, mark);
}

static void read_tracepoint(const struct pm_wall *wall, struct pm_marks *marks,
			    struct pm_cursor raw, struct pm_mark *mark)
{
	uint64_t value;
	if (read_field(raw, wall->current, &value) && (int32_t)value != mark->tid &&
	    mark->tid > 0) {
		struct pm_tid_pair *pair = pm_table_get(&marks->renumbered, (int32_t)value);
		if (pair)
			pair->tid = mark->tid;
	}
	struct pm_mark other = *mark;
	if (mark->kind == PM_MARK_WAKE) {
		bool interrupted = read_field(raw, wall->flags, &value) && value & IN_INTERRUPT;
		// The idle task runs nothing but interrupts. Outside the namespace, all are 0 to
		// perf.
		bool outside = !mark->tid && read_field(raw, wall->current, &value) && value;
		other.waker.pid = mark->pid;
		other.waker.tid = interrupted ? PM_WOKEN_BY_INTERRUPT : outside ? -1 : mark->tid;
		if (read_field(raw, wall->woken, &value))
			add_mark_of_other(marks, other, value);
		return;
	}
	if (read_field(raw, wall->left_state, &value))
		mark->state = value & SLEEP_STATES ? PM_BLOCKED : PM_RUNNABLE;
	other.kind = PM_MARK_CHOSEN;
	if (read_field(raw, wall->next, &value))
		add_mark_of_other(marks, other, value);
}

struct pm_mark *pm_wall_mark_sample(const struct pm_wall *wall,
				    const struct pm_sample_record *sample, uint64_t position)
{
	const struct pm_attr *attr = sample->attr;
	struct pm_marks *marks = &wall->marks[pm_worker()];
	struct pm_mark mark = {
		.time = sample->time,
		.length = nanoseconds_of(sample),
		.pid = sample->pid,
		.tid = sample->tid,
		.order = (uint32_t)(2 * position + 1),
		.worker = (uint16_t)pm_worker(),
		.cpu = (int16_t)(attr->sample_type & PERF_SAMPLE_CPU ? (int32_t)sample->cpu : -1),
		.kind = attr->wall_role,
		.state = PM_STATE_UNKNOWN,
	};
	marks->skips_switches |= mark.kind == PM_MARK_LEAVING && sample->period > 1;
	if (attr->type == PERF_TYPE_TRACEPOINT && mark.kind != PM_MARK_SAMPLE && mark.kind)
		read_tracepoint(wall, marks, sample->raw, &mark);
	if (!mark.kind || mark.kind == PM_MARK_WAKE || mark.tid <= 0 ||
	    !pm_push(&marks->list, mark))
		return NULL;
	return &marks->list.at[marks->list.count - 1];
}
