// Turns the raw bytes of a tracepoint's sample into JSON. libtraceevent says where the fields lie.
#ifndef PM_PERFDATA_TRACEPOINTS_H
#define PM_PERFDATA_TRACEPOINTS_H

#include "perfdata/metadata.h"
#include "perfdata/sample.h"
#include "profile/profile.h"

struct pm_tracepoint_field {
	const char *name;
	uint32_t offset, size, element_size;
	bool is_signed, is_array, is_text;
	bool is_elsewhere, is_relative; // it holds the place of its data, from the start or its end
};

struct pm_tracepoint {
	uint64_t key; // its id
	size_t first, count;
};

// All zeros knows none.
struct pm_tracepoints {
	PM_TABLE(struct pm_tracepoint) known;
	PM_VECTOR(struct pm_tracepoint_field) fields;
	size_t seen_attrs, seen_bytes;
};

// Adds those that the metadata has come to describe.
void pm_tracepoints_learn(struct pm_tracepoints *tracepoints, struct pm_profile *profile,
			  const struct pm_metadata *metadata);
// Appends an object, or nothing for another kind of sample. Any thread may call this.
void pm_tracepoints_decode(const struct pm_tracepoints *tracepoints,
			   const struct pm_sample_record *sample, struct pm_buffer *json);
void pm_tracepoints_deinit(struct pm_tracepoints *tracepoints);

#endif
