// What a recording says about itself. A file has it in its header and feature sections; a pipe has
// it in records. Damage to a part that only describes loses that part and nothing else.
#ifndef PM_PERFDATA_METADATA_H
#define PM_PERFDATA_METADATA_H

#include "base/error.h"
#include "input/given_ids.h"
#include "perfdata/attr.h"
#include "perfdata/dialect.h"
#include "perfdata/htrace.h"

enum pm_feature {
	PM_FEATURE_TRACING_DATA = 1,
	PM_FEATURE_BUILD_IDS = 2,
	PM_FEATURE_HOSTNAME = 3,
	PM_FEATURE_KERNEL_RELEASE = 4,
	PM_FEATURE_PERF_VERSION = 5,
	PM_FEATURE_ARCH = 6,
	PM_FEATURE_CPU = 8,
	PM_FEATURE_COMMAND = 11,
	PM_FEATURE_EVENTS = 12,
	PM_FEATURE_GROUPS = 17,
	PM_FEATURE_AUXTRACE = 18,
	PM_FEATURE_SAMPLE_TIMES = 21,
	PM_FEATURE_DIRECTORY = 24,
	PM_FEATURE_COMPRESSION = 27,
	PM_FEATURE_CLOCK_DATA = 29,
};

struct pm_listed_id {
	const char *key; // the interned path
	struct pm_build_id id;
	bool ambiguous; // the path is listed with several ids
	bool given;	// by the caller, so that it stands whatever perf lists
};

struct pm_cgroup {
	uint64_t key; // its id
	const char *path;
};

struct pm_type_name {
	uint64_t config;
	const char *name;
};

// Strings are interned, and empty where not recorded.
struct pm_metadata {
	struct pm_strings *strings;
	struct pm_source *source;
	struct pm_ledger *ledger; // or NULL
	struct pm_attrs attrs;
	struct pm_dialect dialect;
	const char *perf_version, *arch, *cpu, *command;
	bool has_thread_files; // a directory's data.0, data.1, ...
	bool has_clock_data;
	PM_TABLE(struct pm_listed_id) build_ids;
	PM_TABLE(struct pm_cgroup) cgroups;
	PM_VECTOR(struct pm_type_name) type_names;
	struct pm_buffer tracing_data; // describes the fields of tracepoints
	struct pm_snapshots snapshots; // only with a ledger
};

void pm_metadata_init(struct pm_metadata *metadata, struct pm_strings *strings,
		      struct pm_source *source);
void pm_metadata_deinit(struct pm_metadata *metadata);

// The other recorders mean their records in that order, and write no rounds.
static inline bool pm_means_file_order(const struct pm_metadata *metadata)
{
	return metadata->dialect.kind != PM_DIALECT_LINUX || metadata->source->processed;
}

static inline bool pm_moments_are_times(const struct pm_metadata *metadata)
{
	PM_EACH(attr, &metadata->attrs.list)
		if (!attr->has_trailer || !(attr->sample_type & PERF_SAMPLE_TIME))
			return false;
	return !pm_means_file_order(metadata);
}

// For a feature of a dialect. Returns false if damage has cost symbols or stacks.
typedef bool pm_feature_reader(struct pm_metadata *metadata, struct pm_cursor body);

// A string that follows its size.
const char *pm_metadata_take_string(struct pm_metadata *metadata, struct pm_cursor *c);
// path is interned.
void pm_metadata_list_build_id(struct pm_metadata *metadata, const char *path,
			       struct pm_build_id id, bool in_kernel);

// Call this before anything is listed.
void pm_metadata_give_build_ids(struct pm_metadata *metadata, const struct pm_given_ids *ids);

bool pm_metadata_wants_feature(uint64_t feature);
void pm_metadata_add_feature(struct pm_metadata *metadata, uint64_t feature, struct pm_cursor body);
// An old perf's list of event names, as a file's section or a pipe's record has it.
void pm_metadata_add_type_names(struct pm_metadata *metadata, struct pm_cursor list);
// Ignores records of other types. Returns false if an attr is damaged.
bool pm_metadata_add_record(struct pm_metadata *metadata, const struct pm_record *record);
// Gives the events that are still nameless their names from that old list.
void pm_metadata_name_events(struct pm_metadata *metadata);

#endif
