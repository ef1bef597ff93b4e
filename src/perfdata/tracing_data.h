// The kernel's descriptions of tracepoints, as perf copies them into a recording.
#ifndef PM_PERFDATA_TRACING_DATA_H
#define PM_PERFDATA_TRACING_DATA_H

#include "base/table.h"
#include "base/text.h"

struct pm_tracepoint_format {
	uint64_t key;	     // the id, which is an attr's config
	struct pm_text text; // the "format" file, borrowed
};

struct pm_tracing_data {
	PM_TABLE(struct pm_tracepoint_format) formats;
	uint8_t long_size;
};

// Takes as much as is whole.
struct pm_tracing_data pm_tracing_data_parse(const struct pm_buffer *bytes);

// A format with only its own fields, and those in the plainest syntax. libtraceevent trusts what it
// parses, and leaks at damage. The caller frees it.
struct pm_buffer pm_plain_format(struct pm_text format);

static inline void pm_tracing_data_deinit(struct pm_tracing_data *data)
{
	pm_table_deinit(&data->formats);
}

#endif
