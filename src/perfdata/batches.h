// Chunks of samples between the scan, which finds them, and the workers, which resolve them.
//
// A batch waits until every map and name of its time is known. One that lies in a file waits there.
// One from a pipe or from zstd waits in memory; past a limit it is dropped, to be decompressed
// again at the end, or if that cannot be, moved to a scratch file. If only the starts of its
// samples are needed and they are a small part of it, it keeps just those, and the input is read
// only once.
//
// Workers run only between pm_batches_release() and pm_batches_drain(). The scan goes on meanwhile,
// but changes nothing that they read.
#ifndef PM_PERFDATA_BATCHES_H
#define PM_PERFDATA_BATCHES_H

#include "base/pool.h"
#include "perfdata/counters.h"
#include "perfdata/stream.h"

struct pm_batch {
	// From the scan.
	uint64_t first_sample; // how many came before
	uint64_t latest;       // the greatest moment of its samples
	struct pm_totals totals;
	bool only_starts; // of its samples are needed

	const char *name;
	uint64_t number;
	size_t size;
	uint8_t *bytes;	 // or else in fd, or dropped if that is -1
	uint8_t *starts; // in place of either
	int fd;
	uint64_t offset;
	struct pm_error *error;
};

struct pm_batch_list {
	struct pm_batch *at;
	size_t count, capacity;
};

// Called on a worker, with the batch's records.
typedef struct pm_error *pm_batch_function(void *context, struct pm_batch *batch,
					   const uint8_t *bytes);

struct pm_batches {
	struct pm_pool *pool;
	pm_batch_function *run;
	void *context;
	// Called on the scanning thread.
	void (*progress)(void *context, uint64_t bytes);

	struct pm_batch_list waiting, running, dropped;
	struct pm_job job;
	uint64_t added;
	size_t held_since_release, buffer_count, size_of_starts;
	PM_VECTOR(uint8_t *) spare_buffers;
	uint8_t **worker_buffers;
	int scratch;
	uint64_t scratch_size;
};

// Deinitialize it even after a failure.
bool pm_batches_init(struct pm_batches *batches, struct pm_pool *pool, pm_batch_function *run,
		     void *context);
void pm_batches_deinit(struct pm_batches *batches);

// Takes over batch, in which the scan has filled in its part, and leaves it zeroed.
struct pm_error *pm_batches_add(struct pm_batches *batches, struct pm_batch *batch,
				struct pm_chunk *chunk);
// Whether enough waits in memory, and is no later than horizon, to be worth releasing.
bool pm_batches_are_due(const struct pm_batches *batches, uint64_t horizon);
// Starts the workers on the batches up to horizon. Drain first.
void pm_batches_release(struct pm_batches *batches, uint64_t horizon);
// Waits for the workers, and returns the error of the first batch that had one.
struct pm_error *pm_batches_drain(struct pm_batches *batches);
// Walks the streams again for the dropped batches, and runs them.
struct pm_error *pm_batches_replay(struct pm_batches *batches, struct pm_container *container);

#endif
