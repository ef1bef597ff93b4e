// Text that workers take a piece at a time, from a file, a pipe or a compressed stream.
//
// Each worker reads into a buffer of its own, which stays in its CPU's cache. Pieces are handed out
// in order, so a worker can wait for its turn to do what must happen in the order of the text.
#ifndef PM_IMPORT_PIECES_H
#define PM_IMPORT_PIECES_H

#include "base/text.h"
#include "input/reading.h"

// Where the last record starts in text, whose first and last lines may be partial. 0 if nowhere.
typedef size_t pm_cut_finder(const void *context, struct pm_text text);

// Set the first four members, and zero the rest.
struct pm_pieces {
	struct pm_reading *reading;
	struct pm_input *input;
	pm_cut_finder *find_cut;
	const void *context;

	pthread_mutex_t input_lock; // for the next four
	uint64_t offset;
	struct pm_buffer carried; // what a stream has given past offset
	bool ended;
	struct pm_error *error;

	pthread_mutex_t lock; // for the rest
	pthread_cond_t piece_done;
	uint64_t busy[PM_MAX_THREADS]; // by worker: its piece's offset plus 1, or 0
	uint64_t skipped_lines, first_skipped_piece;
	const char *first_skipped;
};

// Calls work(context) for each worker, which takes pieces until there are none. Warns of the lines
// that were not understood.
struct pm_error *pm_pieces_read(struct pm_pieces *pieces, pm_job_function *work, void *context);
// Gives whole records, ending with a newline. The caller frees buffer after the last.
bool pm_next_piece(struct pm_pieces *pieces, struct pm_buffer *buffer, struct pm_text *piece);
// Returns when all earlier pieces are done. No other worker's turn comes until this piece is done.
void pm_wait_for_turn(struct pm_pieces *pieces);
// Takes over an error, which may be NULL, and hands out no more pieces after one.
void pm_pieces_fail(struct pm_pieces *pieces, struct pm_error *error);
void pm_note_skipped_line(struct pm_pieces *pieces, struct pm_text line);

// The start of an input as text, less any byte order mark. Empty if it is binary, or if
// its lines end with a carriage return alone.
struct pm_text pm_start_as_text(struct pm_cursor start);

#endif
