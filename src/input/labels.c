#include "input/labels.h"

#include "base/text.h"

#include <linux/perf_event.h>

// In the order of their names, as a thread keeps them.
enum label {
	CACHE_LATENCY,
	CGROUP,
	CODE_PAGE_SIZE,
	COMM,
	CPU,
	DATA_PAGE_SIZE,
	DATA_SOURCE,
	EXECUTION_MODE,
	HOST,
	PID,
	RECORDING,
	SNOOP_STATUS,
	THREAD_COMM,
	THREAD_TYPE,
	TID,
	TIMESTAMP,
	TOTAL_LATENCY,
	WOKEN_BY,
	WOKEN_BY_TID,
	LABEL_COUNT
};

static const char *const keys[LABEL_COUNT] = {
	"cache_latency",  "cgroup",	   "code_page_size", "comm",	     "cpu",
	"data_page_size", "data_src",	   "execution_mode", "host",	     "pid",
	"recording",	  "snoop_status",  "thread_comm",    "thread_type",  "tid",
	"timestamp_ns",	  "total_latency", "woken_by",	     "woken_by_tid",
};

static bool wants(const struct pm_labeller *labeller, enum label label)
{
	return labeller->wanted >> label & 1;
}

static bool equals(struct pm_text text, const char *word)
{
	return pm_take_prefix(&text, word) && !text.length;
}

static struct pm_error *no_such_label(struct pm_text name)
{
	PM_AUTO_FREE struct pm_buffer known = { 0 };
	for (size_t i = 0; i < LABEL_COUNT; i++) {
		pm_append_text(&known, keys[i]);
		pm_append_text(&known, ", ");
	}
	return pm_error_new(PM_ERROR_ARGUMENT, "--labels %.*s: no such label; choose from %.*snone",
			    (int)name.length, name.at, (int)known.count,
			    known.at ? (const char *)known.at : "");
}

static struct pm_error *choose_labels(struct pm_labeller *labeller, const char *list)
{
	for (struct pm_text rest = { list, strlen(list) }; rest.length;) {
		struct pm_text name = pm_trim(pm_take_until(&rest, ','));
		enum label label = 0;
		while (label < LABEL_COUNT && !equals(name, keys[label]))
			label++;
		if (label < LABEL_COUNT)
			labeller->wanted |= 1U << label;
		else if (equals(name, "none"))
			labeller->drops_comm = true;
		else
			return no_such_label(name);
	}
	return NULL;
}

static struct pm_error *add_thread_type(struct pm_labeller *labeller, const char *pair)
{
	struct pm_text rest = { pair, strlen(pair) };
	uint64_t tid;
	if (!pm_take_decimal(&rest, &tid) || tid > INT32_MAX || !pm_take_prefix(&rest, "=") ||
	    !rest.length)
		return pm_error_new(PM_ERROR_ARGUMENT,
				    "--thread-type %s: is not TID=TYPE; write it as in 1234=worker",
				    pair);
	struct pm_thread_type *entry = pm_table_get(&labeller->thread_types, (int32_t)tid);
	if (entry)
		entry->type = pm_intern_text(labeller->strings, rest.at, rest.length);
	labeller->wanted |= 1U << THREAD_TYPE;
	return NULL;
}

struct pm_error *pm_labeller_init(struct pm_labeller *labeller, struct pm_profile *profile,
				  const struct pm_read_options *options, size_t input_count)
{
	*labeller = (struct pm_labeller){ .strings = &profile->strings };
	struct pm_error *err = choose_labels(labeller, options->labels ?: "");
	for (const char *const *pair = options->thread_types; !err && pair && *pair; pair++)
		err = add_thread_type(labeller, *pair);
	labeller->drops_comm &= !wants(labeller, THREAD_COMM);
	profile->has_time_label = wants(labeller, TIMESTAMP);
	// A database has room for one description, so its samples say where they are from.
	if (options->details && (input_count > 1 || wants(labeller, RECORDING)))
		labeller->wanted |= 1U << HOST | 1U << RECORDING;
	labeller->wanted_of_source = labeller->wanted & (1U << HOST | 1U << RECORDING);
	labeller->wanted &= ~(1U << THREAD_COMM | 1U << TIMESTAMP | labeller->wanted_of_source);
	labeller->wanted |= (uint32_t)wants(labeller, DATA_SOURCE) << SNOOP_STATUS;
	labeller->wanted |= (uint32_t)options->wall << WOKEN_BY;
	labeller->wanted |=
		(uint32_t)(options->wall && (options->timeline || options->keep_threads))
		<< WOKEN_BY_TID;
	return err;
}

void pm_labeller_deinit(struct pm_labeller *labeller)
{
	pm_table_deinit(&labeller->thread_types);
}

void pm_keep_shown_facts(const struct pm_labeller *labeller, struct pm_sample_facts *facts)
{
	facts->process_name = wants(labeller, COMM) ? facts->process_name : NULL;
	facts->cgroup = wants(labeller, CGROUP) ? facts->cgroup : NULL;
	facts->code_page_size *= wants(labeller, CODE_PAGE_SIZE);
	facts->data_page_size *= wants(labeller, DATA_PAGE_SIZE);
	facts->data_source *= wants(labeller, SNOOP_STATUS);
	facts->cache_latency *= wants(labeller, CACHE_LATENCY);
	facts->total_latency *= wants(labeller, TOTAL_LATENCY);
	facts->cpu_mode *= wants(labeller, EXECUTION_MODE);
	facts->woken_by_tid *= wants(labeller, WOKEN_BY_TID);
}

static const char *mode_name(uint64_t mode)
{
	static const char *const names[PERF_RECORD_MISC_CPUMODE_MASK + 1] = {
		[PERF_RECORD_MISC_KERNEL] = "Host Kernel",
		[PERF_RECORD_MISC_USER] = "Host User",
		[PERF_RECORD_MISC_HYPERVISOR] = "Hypervisor",
		[PERF_RECORD_MISC_GUEST_KERNEL] = "Guest Kernel",
		[PERF_RECORD_MISC_GUEST_USER] = "Guest User",
	};
	return names[mode & PERF_RECORD_MISC_CPUMODE_MASK];
}

static const char *level_name(uint64_t source)
{
	static const struct {
		uint64_t bits;
		const char *name;
	} levels[] = {
		{ PERF_MEM_LVL_L1, "L1" },
		{ PERF_MEM_LVL_LFB, "LFB" },
		{ PERF_MEM_LVL_L2, "L2" },
		{ PERF_MEM_LVL_L3, "Local L3" },
		{ PERF_MEM_LVL_LOC_RAM, "Local DRAM" },
		{ PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2, "Remote DRAM" },
		{ PERF_MEM_LVL_REM_CCE1, "Near L3" },
		{ PERF_MEM_LVL_REM_CCE2, "Far L3" },
		{ PERF_MEM_LVL_IO, "IO Memory" },
		{ PERF_MEM_LVL_UNC, "Uncached Memory" },
	};
	uint64_t level = source >> PERF_MEM_LVL_SHIFT;
	if (!(level & PERF_MEM_LVL_HIT))
		return NULL;
	for (size_t i = 0; i < PM_COUNT(levels); i++)
		if (level & levels[i].bits)
			return levels[i].name;
	return "Unknown Level";
}

static const char *snoop_name(uint64_t source)
{
	uint64_t snoop = source >> PERF_MEM_SNOOP_SHIFT;
	return !source			     ? NULL
	       : snoop & PERF_MEM_SNOOP_NONE ? "None"
	       : snoop & PERF_MEM_SNOOP_HIT  ? "Hit"
	       : snoop & PERF_MEM_SNOOP_MISS ? "Miss"
	       : snoop & PERF_MEM_SNOOP_HITM ? "HitM"
					     : "Unknown Status";
}

const char *pm_make_labels(const struct pm_labeller *labeller, const struct pm_thread *thread,
			   const struct pm_sample_facts *facts)
{
	const struct pm_thread_type *type = pm_table_find(&labeller->thread_types, thread->tid);
	const struct {
		const char *text;
		bool has_number;
		int64_t number;
		const char *unit;
	} values[LABEL_COUNT] = {
#define UNLESS_ZERO(value, unit) { NULL, (value) != 0, (int64_t)(value), unit }
		[CACHE_LATENCY] = UNLESS_ZERO(facts->cache_latency, "cycles"),
		[CODE_PAGE_SIZE] = UNLESS_ZERO(facts->code_page_size, NULL),
		[DATA_PAGE_SIZE] = UNLESS_ZERO(facts->data_page_size, NULL),
		[TOTAL_LATENCY] = UNLESS_ZERO(facts->total_latency, "cycles"),
		[WOKEN_BY_TID] = UNLESS_ZERO(facts->woken_by_tid, NULL),
#undef UNLESS_ZERO
		[CPU] = { NULL, thread->cpu != -1, thread->cpu, "cpu" },
		[PID] = { NULL, thread->pid != -1, thread->pid, NULL },
		[TID] = { NULL, thread->tid != -1, thread->tid, NULL },
		[WOKEN_BY].text = facts->woken_by,
		[CGROUP].text = facts->cgroup,
		[COMM].text = facts->process_name,
		[DATA_SOURCE].text = level_name(facts->data_source),
		[EXECUTION_MODE].text = mode_name(facts->cpu_mode),
		[SNOOP_STATUS].text = snoop_name(facts->data_source),
		[THREAD_TYPE].text = type ? type->type : NULL,
	};
	struct pm_strings *strings = labeller->strings;
	struct pm_label labels[LABEL_COUNT];
	size_t count = 0;
	for (enum label label = 0; label < LABEL_COUNT; label++)
		if (wants(labeller, label) && (values[label].text || values[label].has_number))
			labels[count++] = (struct pm_label){
				.key = pm_intern(strings, keys[label]),
				.text = pm_intern(strings, values[label].text ?: ""),
				.unit = pm_intern(strings, values[label].unit ?: ""),
				.number = values[label].number,
			};
	return count ? pm_intern_bytes(strings, labels, count * sizeof *labels) : pm_empty;
}

static const char *with_label(struct pm_strings *strings, const char *labels, const char *key,
			      const char *text)
{
	size_t count, place = 0;
	const struct pm_label *old = pm_labels_of(&(struct pm_thread){ .labels = labels }, &count);
	while (place < count && strcmp(old[place].key, key) < 0)
		place++;
	if (!*text || (place < count && strcmp(old[place].key, key) == 0))
		return labels;
	const struct pm_label added = { pm_intern(strings, key), pm_intern(strings, text), pm_empty,
					0 };
	PM_AUTO_FREE struct pm_buffer all = { 0 };
	pm_append(&all, old, place * sizeof *old);
	pm_append(&all, &added, sizeof added);
	pm_append(&all, old + place, (count - place) * sizeof *old);
	return pm_intern_bytes(strings, all.at, all.count);
}

const char *pm_add_source_labels(const struct pm_labeller *labeller, const char *labels,
				 const struct pm_source *source)
{
	if (labeller->wanted_of_source >> HOST & 1)
		labels = with_label(labeller->strings, labels, keys[HOST], source->hostname);
	if (labeller->wanted_of_source >> RECORDING & 1)
		labels = with_label(labeller->strings, labels, keys[RECORDING],
				    pm_source_label(source));
	return labels;
}
