#include "import/pieces.h"

#include <inttypes.h>

#define PIECE_SIZE (256 * PM_KIB)
#define FIRST_WINDOW (4 * PM_KIB)
#define MAX_RECORD_SIZE (16 * PM_MIB)
#define QUOTED_LENGTH 60
#define BYTE_ORDER_MARK "\uFEFF"

// Makes buffer hold size bytes from offset, or fewer at the end, but reads only those past from.
static struct pm_error *fill(struct pm_input *input, uint64_t offset, struct pm_buffer *buffer,
			     size_t from, size_t size)
{
	buffer->count = 0;
	if (!pm_reserve(buffer, size + 1))
		return pm_error_memory();
	size_t got = 0;
	struct pm_error *err =
		pm_input_read(input, offset + from, buffer->at + from, size - from, &got);
	buffer->count = from + got;
	return err;
}

// Finds the length of the next piece. Of a file it reads only a window at the piece's end, so that
// the rest can be read without the lock.
static struct pm_error *measure(struct pm_pieces *pieces, struct pm_buffer *buffer, size_t *length)
{
	struct pm_input *input = pieces->input;
	for (size_t window = FIRST_WINDOW; window <= MAX_RECORD_SIZE; window *= 4) {
		size_t start = pieces->carried.count + PIECE_SIZE, size = start + window;
		struct pm_error *err = fill(input, pieces->offset, buffer,
					    input->seekable ? start : buffer->count, size);
		*length = buffer->count;
		if (err || (pieces->ended = buffer->count < size))
			return err;
		struct pm_text text = { (const char *)buffer->at + start, window };
		*length = start + pieces->find_cut(pieces->context, text);
		if (*length > start)
			return NULL;
	}
	return pm_error_new(PM_ERROR_UNSUPPORTED,
			    "%s: has a line or a stack of over %zu MiB, the limit; remove it",
			    input->name, MAX_RECORD_SIZE / PM_MIB);
}

static void set_busy(struct pm_pieces *pieces, uint64_t value)
{
	pthread_mutex_lock(&pieces->lock);
	pieces->busy[pm_worker()] = value;
	pthread_mutex_unlock(&pieces->lock);
	pthread_cond_broadcast(&pieces->piece_done);
}

// Called with the input's lock held.
static bool claim(struct pm_pieces *pieces, struct pm_buffer *buffer)
{
	size_t length = 0;
	buffer->count = 0;
	pm_append(buffer, pieces->carried.at, pieces->carried.count);
	if (pieces->ended || pieces->error || pm_starved ||
	    (pieces->error = measure(pieces, buffer, &length)))
		return false;
	pieces->carried.count = 0;
	if (!pieces->input->seekable)
		pm_append(&pieces->carried, buffer->at + length, buffer->count - length);
	buffer->count = length;
	set_busy(pieces, pieces->offset + 1);
	pieces->offset += length;
	return true;
}

bool pm_next_piece(struct pm_pieces *pieces, struct pm_buffer *buffer, struct pm_text *piece)
{
	set_busy(pieces, 0);
	pthread_mutex_lock(&pieces->input_lock);
	uint64_t offset = pieces->offset;
	bool claimed = claim(pieces, buffer);
	pthread_mutex_unlock(&pieces->input_lock);
	if (!claimed)
		return false;
	if (pieces->input->seekable)
		pm_pieces_fail(pieces, fill(pieces->input, offset, buffer, 0, buffer->count));
	if (!pm_worker())
		pm_reading_progress(pieces->reading, offset, pieces->input->size);
	if (!buffer->count || buffer->at[buffer->count - 1] != '\n')
		buffer->at[buffer->count++] = '\n';
	*piece = (struct pm_text){ (const char *)buffer->at, buffer->count };
	if (!offset)
		pm_take_prefix(piece, BYTE_ORDER_MARK);
	return true;
}

void pm_wait_for_turn(struct pm_pieces *pieces)
{
	pthread_mutex_lock(&pieces->lock);
	for (size_t i = 0; i < pm_pool_size(pieces->reading->pool); i++)
		while (pieces->busy[i] && pieces->busy[i] < pieces->busy[pm_worker()])
			pthread_cond_wait(&pieces->piece_done, &pieces->lock);
	pthread_mutex_unlock(&pieces->lock);
}

void pm_pieces_fail(struct pm_pieces *pieces, struct pm_error *error)
{
	if (!error)
		return;
	pthread_mutex_lock(&pieces->input_lock);
	if (pieces->error)
		pm_error_destroy(error);
	else
		pieces->error = error;
	pthread_mutex_unlock(&pieces->input_lock);
}

void pm_note_skipped_line(struct pm_pieces *pieces, struct pm_text line)
{
	line = pm_trim(line);
	pthread_mutex_lock(&pieces->lock);
	if (!pieces->skipped_lines++ || pieces->busy[pm_worker()] < pieces->first_skipped_piece) {
		pieces->first_skipped_piece = pieces->busy[pm_worker()];
		pieces->first_skipped = pm_intern_text(&pieces->reading->profile->strings, line.at,
						       PM_MIN(line.length, QUOTED_LENGTH));
	}
	pthread_mutex_unlock(&pieces->lock);
}

struct pm_error *pm_pieces_read(struct pm_pieces *pieces, pm_job_function *work, void *context)
{
	struct pm_reading *reading = pieces->reading;
	pm_parallel(reading->pool, pm_pool_size(reading->pool), work, context);
	free(PM_TAKE(pieces->carried.at));
	if (pieces->skipped_lines)
		pm_profile_warn(reading->profile,
				"%s: skipped %" PRIu64
				" line%s not understood, starting with \"%s\"",
				pieces->input->name, pieces->skipped_lines,
				pieces->skipped_lines == 1 ? " that was" : "s that were",
				pieces->first_skipped);
	return pm_error_settle(PM_TAKE(pieces->error));
}

struct pm_text pm_start_as_text(struct pm_cursor start)
{
	struct pm_text text = { (const char *)start.at, pm_left(&start) };
	pm_take_prefix(&text, BYTE_ORDER_MARK);
	bool unbroken = memchr(text.at, '\r', text.length) && !memchr(text.at, '\n', text.length);
	if (unbroken || memchr(text.at, 0, text.length))
		text.length = 0;
	return text;
}
