// Part of perfmill.h: cutting a smaller recording out of a recording.
//
// A slicer makes one slice, and belongs to one thread at a time. Either give it paths:
//
//	pm_slicer_write(slicer, "perf.data", "stall.data");
//
// or push the input in chunks of any size, and then take the output piece by piece:
//
//	while ((size = receive(chunk)))
//		pm_slicer_push(slicer, chunk, size);
//	while (!pm_slicer_next(slicer, &piece) && piece.size)
//		send(piece.bytes, piece.size);
//
// Both give the same bytes. Memory follows the number of threads, not that of samples or bytes. A
// recording describes itself at its end, and a slice states its size at its start, so what is
// pushed waits in an unnamed file in $TMPDIR, as does the slice until it is taken.
#ifndef PERFMILL_SLICE_H
#define PERFMILL_SLICE_H

struct pm_slicer;

// These are as in struct pm_read_options. A sample must pass every test that is given.
struct pm_slice_options {
	size_t size;
	const char *time, *pids, *tids, *cpus, *comms;
	// Also keeps the earlier sample and switch at which each waiting thread stopped.
	bool wall;
};

struct pm_slice_piece {
	const void *bytes;
	size_t size;
};

// A sample is one record here, however many events it counts for.
struct pm_slice_summary {
	uint64_t samples, input_samples;
	uint64_t first_sample_ns, last_sample_ns;
	uint64_t bytes;
};

// Copies the options and their strings.
struct pm_error *pm_slicer_create(const struct pm_slice_options *options, struct pm_slicer **out);
void pm_slicer_destroy(struct pm_slicer *slicer);

// "-" is standard input or output. The slice appears whole or not at all, never replaces an input,
// and is no more widely readable than the input, whose modification time it gets. A directory gives
// a directory, or one file on standard output. An output that ends in ".gz" is gzipped.
//
// It fails with PM_ERROR_NOT_FOUND if no sample is selected, as does pm_slicer_next().
struct pm_error *pm_slicer_write(struct pm_slicer *slicer, const char *input, const char *output);

struct pm_error *pm_slicer_push(struct pm_slicer *slicer, const void *bytes, size_t size);
// The first call ends the input. A piece lasts until the next call, and an empty one is the end.
struct pm_error *pm_slicer_next(struct pm_slicer *slicer, struct pm_slice_piece *piece);

// These tell of the slice once it is written, or once its first piece is out.
const struct pm_slice_summary *pm_slicer_summary(const struct pm_slicer *slicer);
// One line each, and NULL past the last.
const char *pm_slicer_warning(const struct pm_slicer *slicer, size_t index);

#endif
