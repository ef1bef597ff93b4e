#include "perfdata/batches.h"

#include "perfdata/skim.h"

// Enough for the two rounds that must wait when perf has large buffers.
#define MAX_BUFFERS (128 * PM_MIB / PM_CHUNK_SIZE)
// Releasing makes the scan wait for the workers, so it is not done for every small round.
#define RELEASE_SIZE (8 * PM_MIB)
#define MAX_STARTS_OF_A_BATCH (PM_CHUNK_SIZE / 32)
#define MAX_STARTS (32 * PM_MIB)

static void run_batch(void *context, size_t index)
{
	struct pm_batches *batches = context;
	struct pm_batch *batch = &batches->running.at[index];
	uint8_t *bytes = batch->starts ?: batch->bytes;
	if (!bytes) {
		uint8_t **own = &batches->worker_buffers[pm_worker()];
		if (!(bytes = *own = *own ?: pm_alloc_raw(PM_CHUNK_SIZE, 1)))
			return;
		ssize_t got = pm_read_fully(batch->fd, bytes, batch->size, batch->offset);
		if (got != (ssize_t)batch->size)
			batch->error = got < 0 ? pm_error_system(batch->name, "read")
					       : pm_error_changed(batch->name);
	}
	if (!batch->error && !pm_starved)
		batch->error = batches->run(batches->context, batch, bytes);
}

bool pm_batches_init(struct pm_batches *batches, struct pm_pool *pool, pm_batch_function *run,
		     void *context)
{
	*batches = (struct pm_batches){
		.pool = pool,
		.run = run,
		.context = context,
		.worker_buffers = PM_NEW(uint8_t *, pm_pool_size(pool)),
		.scratch = -1,
	};
	return batches->worker_buffers && pm_reserve(&batches->spare_buffers, MAX_BUFFERS);
}

static void finish_batch(struct pm_batches *batches, struct pm_batch *batch)
{
	if (batch->bytes)
		pm_push(&batches->spare_buffers, PM_TAKE(batch->bytes));
	batches->size_of_starts -= batch->starts ? batch->size : 0;
	free(PM_TAKE(batch->starts));
	pm_table_deinit(&batch->totals.table);
	pm_error_destroy(PM_TAKE(batch->error));
}

static void free_list(struct pm_batches *batches, struct pm_batch_list *list)
{
	PM_EACH(batch, list)
		finish_batch(batches, batch);
	free(list->at);
}

void pm_batches_deinit(struct pm_batches *batches)
{
	if (!batches->pool)
		return;
	pm_error_destroy(pm_batches_drain(batches));
	free_list(batches, &batches->waiting);
	free_list(batches, &batches->running);
	free_list(batches, &batches->dropped);
	PM_EACH(buffer, &batches->spare_buffers)
		free(*buffer);
	free(batches->spare_buffers.at);
	for (size_t i = 0; batches->worker_buffers && i < pm_pool_size(batches->pool); i++)
		free(batches->worker_buffers[i]);
	free(batches->worker_buffers);
	pm_close_slot(&batches->scratch);
}

struct pm_error *pm_batches_drain(struct pm_batches *batches)
{
	while (batches->progress && pm_job_help(batches->pool, &batches->job))
		batches->progress(batches->context, PM_CHUNK_SIZE * pm_pool_size(batches->pool));
	pm_job_wait(batches->pool, &batches->job);
	struct pm_error *first = NULL;
	PM_EACH(batch, &batches->running) {
		first = first ?: PM_TAKE(batch->error);
		finish_batch(batches, batch);
	}
	batches->running.count = 0;
	return pm_error_settle(first);
}

// Leaves batch->bytes NULL if there is no room.
static struct pm_error *keep_in_memory(struct pm_batches *batches, struct pm_batch *batch,
				       struct pm_chunk *chunk)
{
	__auto_type spares = &batches->spare_buffers;
	struct pm_error *err;
	if (!spares->count && batches->buffer_count == MAX_BUFFERS &&
	    (err = pm_batches_drain(batches)))
		return err;
	if (!spares->count && batches->buffer_count == MAX_BUFFERS)
		return NULL;
	batches->buffer_count += !spares->count;
	uint8_t *spare =
		spares->count ? spares->at[--spares->count] : pm_alloc_raw(PM_CHUNK_SIZE, 1);
	if (!spare)
		return pm_error_memory();
	batch->bytes = chunk->bytes;
	chunk->bytes = spare;
	batches->held_since_release += PM_CHUNK_SIZE;
	return NULL;
}

static struct pm_error *keep_in_scratch(struct pm_batches *batches, struct pm_batch *batch,
					const struct pm_chunk *chunk)
{
	if (batches->scratch < 0)
		batches->scratch = pm_open_scratch();
	if (batches->scratch < 0 || !pm_write_fully(batches->scratch, chunk->bytes, chunk->size))
		return pm_error_scratch();
	batch->fd = batches->scratch;
	batch->offset = batches->scratch_size;
	batches->scratch_size += chunk->size;
	batches->held_since_release += PM_CHUNK_SIZE;
	return NULL;
}

static bool keep_starts(struct pm_batches *batches, struct pm_batch *batch,
			const struct pm_chunk *chunk)
{
	uint8_t starts[MAX_STARTS_OF_A_BATCH];
	size_t size = pm_copy_sample_starts(
		pm_cursor(chunk->bytes, chunk->size, chunk->stream->swap), starts,
		PM_MIN(sizeof starts, MAX_STARTS - batches->size_of_starts));
	if (!size || !(batch->starts = pm_alloc_raw(size, 1)))
		return false;
	memcpy(batch->starts, starts, size);
	batch->size = size;
	batches->size_of_starts += size;
	batches->held_since_release += batch->fd < 0 ? size : 0;
	return true;
}

struct pm_error *pm_batches_add(struct pm_batches *batches, struct pm_batch *batch,
				struct pm_chunk *chunk)
{
	const struct pm_input *input = &chunk->stream->input;
	if (!pm_reserve(&batches->waiting, 1) || !pm_reserve(&batches->dropped, 1))
		return pm_error_memory();
	batch->name = input->name;
	batch->number = batches->added++;
	batch->size = chunk->size;
	batch->offset = chunk->offset;
	batch->fd = chunk->offset == PM_HERE ? -1 : input->fd;
	bool is_kept = batch->only_starts && keep_starts(batches, batch, chunk);
	struct pm_error *err =
		!is_kept && batch->fd < 0 ? keep_in_memory(batches, batch, chunk) : NULL;
	is_kept |= batch->bytes != NULL;
	if (!err && !is_kept && !input->seekable)
		err = keep_in_scratch(batches, batch, chunk);
	pm_push(is_kept || batch->fd >= 0 ? &batches->waiting : &batches->dropped, *batch);
	*batch = (struct pm_batch){ 0 };
	return err;
}

bool pm_batches_are_due(const struct pm_batches *batches, uint64_t horizon)
{
	return batches->held_since_release >= RELEASE_SIZE && batches->waiting.count &&
	       batches->waiting.at->latest <= horizon;
}

void pm_batches_release(struct pm_batches *batches, uint64_t horizon)
{
	if (!pm_reserve(&batches->running, batches->waiting.count))
		return;
	size_t kept = 0;
	PM_EACH(batch, &batches->waiting) {
		if (batch->latest <= horizon)
			pm_push(&batches->running, *batch);
		else
			batches->waiting.at[kept++] = *batch;
	}
	batches->waiting.count = kept;
	batches->held_since_release = 0;
	batches->job = (struct pm_job){ .run = run_batch, .context = batches };
	pm_job_add(batches->pool, &batches->job, batches->running.count);
}

struct replay {
	struct pm_batches *batches;
	uint64_t number;
	size_t found;
};

static struct pm_error *release_waiting(struct pm_batches *batches)
{
	struct pm_error *err = pm_batches_drain(batches);
	if (!err)
		pm_batches_release(batches, UINT64_MAX);
	return err;
}

static struct pm_error *replay_chunk(void *context, struct pm_chunk *chunk)
{
	struct replay *replay = context;
	struct pm_batches *batches = replay->batches;
	struct pm_batch *batch = &batches->dropped.at[replay->found];
	if (replay->found == batches->dropped.count || batch->number != replay->number++)
		return NULL;
	if (batch->size != chunk->size)
		return pm_error_changed(batch->name);
	struct pm_error *err = keep_in_memory(batches, batch, chunk);
	if (err || !pm_push(&batches->waiting, *batch))
		return err ?: pm_error_memory();
	*batch = (struct pm_batch){ 0 };
	replay->found++;
	return pm_batches_are_due(batches, UINT64_MAX) ? release_waiting(batches) : NULL;
}

struct pm_error *pm_batches_replay(struct pm_batches *batches, struct pm_container *container)
{
	struct replay replay = { .batches = batches };
	const struct pm_stream_sink sink = { .context = &replay, .chunk = replay_chunk };
	PM_EACH(stream, &container->streams) {
		bool cut;
		struct pm_error *err = replay.found < batches->dropped.count
					       ? pm_stream_walk(stream, &sink, &cut)
					       : NULL;
		if (err)
			return err;
	}
	if (replay.found < batches->dropped.count)
		return pm_error_changed(batches->dropped.at[replay.found].name);
	return release_waiting(batches) ?: pm_batches_drain(batches);
}
