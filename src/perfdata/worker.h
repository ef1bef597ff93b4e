// Turns batches of samples into rows of one worker's tally.
#ifndef PM_PERFDATA_WORKER_H
#define PM_PERFDATA_WORKER_H

#include "input/reading.h"
#include "perfdata/batches.h"
#include "perfdata/bookkeeper.h"
#include "perfdata/runs.h"
#include "perfdata/stack.h"
#include "perfdata/wall_marks.h"
#include "unwind/stitch.h"

// What the workers of one recording read. It changes only while they are drained.
struct pm_shared {
	struct pm_reading *reading;
	struct pm_metadata metadata;
	struct pm_history history;
	struct pm_deferred deferred;
	struct pm_range times; // that are selected
	uint64_t first_time;
	const struct pm_arch *arches[2];
	struct pm_stitcher *stitcher; // NULL unless asked for
	struct pm_book book;
	struct pm_wall *wall; // the same
};

// Samples that were lost, as one record tells of them.
struct pm_loss {
	uint64_t count, time, moment, position;
	int32_t pid, tid;
	uint32_t attr, record_type;
};

// When and where something counts that is not a sample of the recording.
struct pm_occasion {
	const struct pm_attr *attr;
	uint64_t time, moment, position;
	int32_t pid, tid;
	uint32_t cpu;
	int32_t woken_by_tid;
	const char *woken_by; // interned, or NULL
};

// All zeros is ready for use.
struct pm_worker {
	struct pm_tally *tally; // NULL before its first batch
	struct pm_census *census;
	struct pm_stack_builder builder;

	// The last sample's thread, which is most likely the next one's too.
	struct pm_thread last;
	struct pm_context context;
	struct pm_sample_facts facts;
	uint32_t thread; // in the tally, or PM_NO_ID if not selected

	struct pm_seen_runs runs;
	struct pm_bookkeeper keeper;

	char gap[64]; // workers lie side by side, and must not share a cache line
};

struct pm_error *pm_worker_run(struct pm_worker *worker, const struct pm_shared *shared,
			       struct pm_batch *batch, const uint8_t *bytes, bool swap);
// Readies the calling worker after the history has moved on. Returns false if memory ran out.
bool pm_worker_start(struct pm_worker *worker, const struct pm_shared *shared);
// Stores the row, without its stack, unless the selection leaves it out.
bool pm_worker_row(struct pm_worker *worker, const struct pm_shared *shared,
		   const struct pm_occasion *occasion, struct pm_row_key *row);
// Counts them with the one frame site.
void pm_worker_add_loss(struct pm_worker *worker, const struct pm_shared *shared,
			const struct pm_loss *loss, struct pm_site_key site);
void pm_worker_deinit(struct pm_worker *worker);

#endif
