// User call chains that the kernel wrote after their samples, when the thread left the kernel.
//
// The scan collects them all before any sample is resolved. Equal chains are stored once.
#ifndef PM_PERFDATA_DEFERRED_H
#define PM_PERFDATA_DEFERRED_H

#include "base/intern.h"
#include "perfdata/record.h"

struct pm_deferred_key {
	uint64_t cookie;
	int64_t tid;
};

struct pm_deferred_chain {
	struct pm_deferred_key key;
	const char *addresses;
};

// All zeros is empty.
struct pm_deferred {
	struct pm_strings distinct;
	PM_TABLE(struct pm_deferred_chain) chains;
};

// body is a record's, less its trailer.
void pm_deferred_add(struct pm_deferred *deferred, struct pm_cursor *body, int32_t tid);
// Empty if the chain never came.
struct pm_cursor pm_deferred_find(const struct pm_deferred *deferred, int32_t tid, uint64_t cookie,
				  bool swap);
void pm_deferred_deinit(struct pm_deferred *deferred);

#endif
