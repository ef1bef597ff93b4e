#include "perfdata/sample.h"

#define WORD sizeof(uint64_t)
#define FORMAT_LOST (1U << 4)

static size_t count_of(uint64_t bits)
{
	return (size_t)__builtin_popcountll(bits);
}

PM_INLINE uint64_t take_if(struct pm_cursor *c, bool present)
{
	return present ? pm_take_u64(c) : 0;
}

PM_INLINE struct pm_cursor take_array(struct pm_cursor *c, uint64_t count, size_t size)
{
	return pm_cursor(pm_take(c, count, size), count * size, c->swap);
}

static size_t time_words(const struct pm_attr *attr)
{
	return count_of(attr->read_format &
			(PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
}

static struct pm_cursor take_counters(const struct pm_attr *attr, struct pm_cursor *c)
{
	size_t words = 1 + count_of(attr->read_format & (PERF_FORMAT_ID | FORMAT_LOST));
	if (!(attr->read_format & PERF_FORMAT_GROUP))
		return take_array(c, words + time_words(attr), WORD);
	uint64_t count = pm_take_u64(c);
	pm_take(c, time_words(attr), WORD);
	return take_array(c, count, words * WORD);
}

bool pm_take_counter(struct pm_sample_record *sample, struct pm_counter *counter)
{
	uint64_t format = sample->attr->read_format;
	struct pm_cursor *c = &sample->counters;
	counter->total = pm_take_u64(c);
	if (!(format & PERF_FORMAT_GROUP))
		pm_take(c, time_words(sample->attr), WORD);
	counter->id = pm_take_u64(c);
	take_if(c, format & FORMAT_LOST);
	return !c->overrun;
}

static void take_user_state(struct pm_cursor *c, struct pm_sample_record *sample)
{
	const struct pm_attr *attr = sample->attr;
	struct pm_user_state *user = &sample->user;
	*user = (struct pm_user_state){ .register_mask = attr->user_registers, .swap = c->swap };
	sample->register_abi = take_if(c, attr->sample_type & PERF_SAMPLE_REGS_USER);
	if (sample->register_abi)
		user->registers = pm_take(c, count_of(attr->user_registers), WORD);
	if (PM_UNLIKELY(attr->sample_type & PM_SAMPLE_SERVER_PIDS))
		sample->server_pids = take_array(c, pm_take_u64(c), WORD);
	uint64_t size = take_if(c, attr->sample_type & PERF_SAMPLE_STACK_USER);
	if (size) {
		user->stack = pm_take(c, size, 1);
		uint64_t valid = pm_take_u64(c);
		user->stack_size = PM_MIN(valid, size);
	}
	user->stack_room = size ?: UINT64_MAX;
}

PM_INLINE struct pm_sample_details take_details(const struct pm_attr *attr, struct pm_cursor *c)
{
	uint64_t type = attr->sample_type;
	uint64_t weight = take_if(c, type & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT));
	bool in_parts = type & PERF_SAMPLE_WEIGHT_STRUCT;
	struct pm_sample_details details = {
		.cache_latency = in_parts ? (uint32_t)weight : 0,
		.total_latency = in_parts ? (uint16_t)(weight >> 32) : weight,
	};
	details.data_source = take_if(c, type & PERF_SAMPLE_DATA_SRC);
	take_if(c, type & PERF_SAMPLE_TRANSACTION);
	if (take_if(c, type & PERF_SAMPLE_REGS_INTR))
		pm_take(c, count_of(attr->interrupt_registers), WORD);
	take_if(c, type & PERF_SAMPLE_PHYS_ADDR);
	details.cgroup = take_if(c, type & PERF_SAMPLE_CGROUP);
	details.data_page_size = take_if(c, type & PERF_SAMPLE_DATA_PAGE_SIZE);
	details.code_page_size = take_if(c, type & PERF_SAMPLE_CODE_PAGE_SIZE);
	pm_take(c, take_if(c, type & PERF_SAMPLE_AUX), 1);
	return details;
}

struct pm_sample_details pm_sample_details(const struct pm_sample_record *sample)
{
	struct pm_cursor c = sample->last_fields;
	return take_details(sample->attr, &c);
}

// Returns how many bytes are left over, or SIZE_MAX if there are too few.
static size_t take_after_branches(struct pm_cursor c, struct pm_sample_record *sample)
{
	take_user_state(&c, sample);
	sample->last_fields = c;
	take_details(sample->attr, &c);
	return c.overrun ? SIZE_MAX : pm_left(&c);
}

static bool take_from_branches(struct pm_cursor c, struct pm_sample_record *sample)
{
	const struct pm_attr *attr = sample->attr;
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK) {
		uint64_t count = pm_take_u64(&c);
		bool indexed = attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX;
		// With no branch stack at all, the kernel leaves out the index. Only the size
		// tells.
		if (!count && indexed && take_after_branches(c, sample) == 0)
			return true;
		take_if(&c, indexed);
		sample->branches = take_array(&c, count, PM_BRANCH_SIZE);
		pm_take(&c, attr->branch_counters ? count : 0, WORD);
	}
	return take_after_branches(c, sample) != SIZE_MAX;
}

// Returns the rest.
PM_INLINE struct pm_cursor take_to_period(const struct pm_attr *attr,
					  const struct pm_record *record,
					  struct pm_sample_record *sample)
{
	struct pm_cursor c = record->body;
	uint64_t type = attr->sample_type;
	sample->attr = attr;
	sample->cpu_mode = pm_cpu_mode(record);
	pm_take_sample_start(&c, type, sample);
	sample->period = type & PERF_SAMPLE_PERIOD ? pm_take_u64(&c) : pm_attr_interval(attr) ?: 1;
	sample->counters = sample->branches = pm_cursor(NULL, 0, false);
	return c;
}

bool pm_sample_decode_start(const struct pm_attr *attr, const struct pm_record *record,
			    struct pm_sample_record *sample)
{
	sample->chain = sample->raw = sample->last_fields = pm_cursor(NULL, 0, false);
	sample->register_abi = 0;
	return !take_to_period(attr, record, sample).overrun;
}

bool pm_sample_decode(const struct pm_attr *attr, const struct pm_record *record,
		      struct pm_sample_record *sample)
{
	struct pm_cursor c = take_to_period(attr, record, sample);
	uint64_t type = attr->sample_type;
	if (type & PERF_SAMPLE_READ) {
		struct pm_cursor rest = c;
		sample->counters = take_counters(attr, &rest);
		c = rest;
	}
	sample->chain = take_array(&c, take_if(&c, type & PERF_SAMPLE_CALLCHAIN), WORD);
	sample->raw = take_array(&c, type & PERF_SAMPLE_RAW ? pm_take_u32(&c) : 0, 1);
	if (type & ~(PERF_SAMPLE_BRANCH_STACK - 1ULL) & ~(uint64_t)PERF_SAMPLE_IDENTIFIER)
		return take_from_branches(c, sample);
	sample->register_abi = 0;
	sample->last_fields = c;
	return !c.overrun;
}

void pm_sample_unpack_off_cpu(struct pm_sample_record *sample)
{
	struct pm_cursor c = sample->raw;
	struct pm_sample_record true_one = *sample;
	true_one.pid = (int32_t)pm_take_u32(&c);
	true_one.tid = (int32_t)pm_take_u32(&c);
	true_one.period = pm_take_u64(&c);
	true_one.chain = take_array(&c, pm_take_u64(&c), WORD);
	struct pm_cursor chain = true_one.chain;
	pm_take_u64(&chain); // says that user addresses follow
	true_one.ip = pm_take_u64(&chain);
	true_one.cpu_mode = PERF_RECORD_MISC_USER;
	true_one.register_abi = 0;
	if (!c.overrun)
		*sample = true_one;
}
