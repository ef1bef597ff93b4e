// Makes a stack of the call chain that HiPerf or simpleperf has stored.
//
// Unlike the kernel's, such a chain may repeat its markers, have gaps, pass through other
// processes, or lie in the table of unique stacks.
#ifndef PM_PERFDATA_DIALECT_STACK_H
#define PM_PERFDATA_DIALECT_STACK_H

#include "perfdata/stack.h"

struct pm_dialect_sample {
	const struct pm_dialect *dialect;
	const struct pm_history *history;
	const struct pm_record *record;
	const struct pm_sample_record *fields;
	uint64_t moment;
};

// In place of pm_build_stack(), to which it leaves a sample that still has its stack dump.
void pm_build_dialect_stack(struct pm_stack_builder *builder,
			    const struct pm_dialect_sample *sample,
			    const struct pm_context *context);

#endif
