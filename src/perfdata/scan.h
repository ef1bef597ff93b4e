// The one pass over a recording that must go in order.
//
// It notes maps, names and losses, and only the times of samples, which it leaves to the workers.
// For a file that happens at the end, with everything known. A stream cannot wait so long, and is
// released as perf's rounds show that no earlier record will come.
#ifndef PM_PERFDATA_SCAN_H
#define PM_PERFDATA_SCAN_H

#include "perfdata/slice_mark.h"
#include "perfdata/worker.h"

struct pm_losses {
	uint64_t records;  // dropped from a full buffer
	uint64_t restated; // the same again, as perf 6.1 and later count them at exit
	uint64_t samples;  // dropped by the hardware
	uint64_t throttles, of_unknown_events;
	bool hardware_trace, unlisted_maps;
	PM_VECTOR(struct pm_loss) list; // only for frames of lost samples
};

struct pm_scan {
	struct pm_shared shared;
	struct pm_container container;
	struct pm_files files;
	struct pm_stream_sink sink;
	struct pm_batches batches;
	struct pm_worker *workers;

	struct pm_batch batch; // the one being gathered
	struct pm_totals totals;
	uint64_t sample_count;
	struct pm_range sample_times;
	struct pm_slice_mark mark;
	uint64_t latest, round_end,
		horizon; // moments: so far, at the last round, at the one before
	bool waits_for_end, saw_kernel;
	size_t bound_attrs; // how many have their event in the profile
	struct pm_losses losses;
	uint64_t progress, progress_total;
};

struct pm_error *pm_scan_run(struct pm_scan *scan);
// Counts the lost samples, each with the one frame [lost]. Workers must be done.
void pm_add_lost_frames(struct pm_scan *scan);
// Turns the marks of a wall-clock profile into rows. Workers must be done.
struct pm_error *pm_add_wall_rows(struct pm_scan *scan);
// Its context is the wall, and a row's time the position of its mark.
pm_stitched_function pm_wall_take_stitched;
// Gives the attrs that are new their events in the profile. Workers must be drained.
struct pm_error *pm_bind_events(struct pm_scan *scan);

#endif
