// The labels that a caller asks for, as perf_data_converter names them.
#ifndef PM_INPUT_LABELS_H
#define PM_INPUT_LABELS_H

#include "base/error.h"
#include "profile/profile.h"

// What a recording knows of a sample besides its thread. Zero or NULL where not recorded.
struct pm_sample_facts {
	const char *process_name, *cgroup; // interned
	uint64_t code_page_size, data_page_size, data_source;
	uint64_t cache_latency, total_latency;
	uint64_t cpu_mode;
	const char *woken_by;
	int64_t woken_by_tid;
};

struct pm_thread_type {
	int32_t key; // tid
	const char *type;
};

struct pm_labeller {
	struct pm_strings *strings;
	uint32_t wanted; // a bit for each label; those that the model itself holds have none
	uint32_t wanted_of_source; // the same for those that all samples of an input share
	bool drops_comm;
	PM_TABLE(struct pm_thread_type) thread_types;
};

// Deinitialize it even after a failure.
struct pm_error *pm_labeller_init(struct pm_labeller *labeller, struct pm_profile *profile,
				  const struct pm_read_options *options, size_t input_count);
void pm_labeller_deinit(struct pm_labeller *labeller);

// Zeroes the facts that no wanted label shows, so that equal labels have equal facts.
void pm_keep_shown_facts(const struct pm_labeller *labeller, struct pm_sample_facts *facts);
// The value for thread->labels. Any thread may call this.
const char *pm_make_labels(const struct pm_labeller *labeller, const struct pm_thread *thread,
			   const struct pm_sample_facts *facts);

// Adds host and recording, if they are wanted and labels lack them.
const char *pm_add_source_labels(const struct pm_labeller *labeller, const char *labels,
				 const struct pm_source *source);

#endif
