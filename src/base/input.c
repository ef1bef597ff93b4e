#include "base/input.h"

#include <fcntl.h>
#include <sys/mman.h>

#define COPY_SIZE (256 * PM_KIB)
// Even the largest stack dump of an idle loop takes more than 13 bytes.
#define MAX_EXPANSION 5000
#define UNCHECKED_SIZE (256 * PM_MIB)

struct pm_compressed {
	struct pm_input input;
	struct pm_decoder *decoder;
	uint64_t offset, given;
	struct pm_cursor unread;
	bool whole;
	uint8_t bytes[COPY_SIZE];
};

struct pm_error *pm_error_damaged(const char *name, const char *what)
{
	return pm_error_new(PM_ERROR_CORRUPT,
			    "%s: %s; the file is damaged, so copy or record it again", name, what);
}

struct pm_error *pm_error_changed(const char *name)
{
	return pm_error_new(PM_ERROR_CORRUPT,
			    "%s: changed while it was read; try again once it is complete", name);
}

struct pm_error *pm_check_expansion(const char *name, uint64_t taken, uint64_t given)
{
	if (given <= UNCHECKED_SIZE || given / MAX_EXPANSION <= taken)
		return NULL;
	return pm_error_new(PM_ERROR_UNSUPPORTED,
			    "%s: expands over %d times, the limit for compressed data; if it is "
			    "sound, store it uncompressed",
			    name, MAX_EXPANSION);
}

struct pm_error *pm_input_open(struct pm_input *input, const char *path)
{
	bool standard = strcmp(path, "-") == 0;
	*input = (struct pm_input){
		.name = standard ? "standard input" : path,
		.fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
			       : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY),
	};
	if (input->fd < 0 || fstat(input->fd, &input->status) != 0)
		return pm_error_system(input->name, "open");
	if (isatty(input->fd))
		return pm_error_new(PM_ERROR_ARGUMENT,
				    "%s: is a terminal; name a file or pipe one in", input->name);
	input->seekable = S_ISREG(input->status.st_mode) && lseek(input->fd, 0, SEEK_CUR) == 0;
	input->size = input->seekable ? (uint64_t)input->status.st_size : 0;
	if (S_ISFIFO(input->status.st_mode))
		fcntl(input->fd, F_SETPIPE_SZ, (int)PM_MIB); // fewer turns for writer and reader
	return NULL;
}

struct pm_error *pm_input_open_memory(struct pm_input *input, const char *name, const void *bytes,
				      size_t size)
{
	*input = (struct pm_input){ .name = name,
				    .fd = memfd_create("perfmill", MFD_CLOEXEC),
				    .seekable = true,
				    .size = size };
	return input->fd >= 0 && pm_write_fully(input->fd, bytes, size)
		       ? NULL
		       : pm_error_system(name, "copy");
}

void pm_input_close(struct pm_input *input)
{
	if (input->compressed) {
		pm_input_close(&input->compressed->input);
		pm_decoder_destroy(input->compressed->decoder);
	}
	free(PM_TAKE(input->compressed));
	free(PM_TAKE(input->start.at));
	input->start.count = 0;
	pm_close_slot(&input->fd);
	input->fd = -1;
}

static struct pm_error *decompress(struct pm_compressed *from, struct pm_buffer *out)
{
	while (out->count < out->capacity) {
		size_t got = pm_left(&from->unread), before = out->count;
		if (!got) {
			struct pm_error *err = pm_input_read(&from->input, from->offset,
							     from->bytes, COPY_SIZE, &got);
			if (err || (!got && from->whole))
				return err;
			from->offset += got;
			from->unread = pm_cursor(from->bytes, got, false);
		}
		enum pm_decoded result = pm_decode(from->decoder, &from->unread, out);
		from->whole = result == PM_DECODED_WHOLE;
		from->given += out->count - before;
		if (result == PM_DECODED_TOO_WIDE)
			return pm_error_new(PM_ERROR_UNSUPPORTED,
					    "%s: is compressed with a window of over 2 GiB; "
					    "decompress it first",
					    from->input.name);
		if (result == PM_DECODED_INVALID)
			return pm_error_damaged(from->input.name, "its compressed data is invalid");
		if (!got && !from->whole && out->count == before)
			return pm_error_damaged(from->input.name,
						"its compressed data is cut short");
	}
	return pm_check_expansion(from->input.name, from->offset - pm_left(&from->unread),
				  from->given);
}

static struct pm_error *read_next(struct pm_input *input, void *bytes, size_t size, size_t *got)
{
	struct pm_buffer out = { bytes, 0, size };
	struct pm_error *err = NULL;
	if (input->compressed) {
		err = decompress(input->compressed, &out);
	} else {
		ssize_t result = pm_read_fully(input->fd, bytes, size, PM_HERE);
		err = result < 0 ? pm_error_system(input->name, "read") : NULL;
		out.count = (size_t)PM_MAX(result, 0);
	}
	input->position += *got = out.count;
	return err;
}

static struct pm_error *read_forward(struct pm_input *input, uint64_t offset, uint8_t *bytes,
				     size_t size, size_t *got)
{
	size_t known = offset < input->start.count ? PM_MIN(size, input->start.count - offset) : 0;
	if (known)
		memcpy(bytes, input->start.at + offset, known);
	struct pm_error *err = NULL;
	for (*got = 1; !err && *got && input->position < offset;)
		err = read_next(input, bytes, PM_MIN(offset - input->position, size), got);
	*got = 0;
	if (!err && input->position == offset + known)
		err = read_next(input, bytes + known, size - known, got);
	*got += known;
	return err;
}

struct pm_error *pm_input_read(struct pm_input *input, uint64_t offset, void *bytes, size_t size,
			       size_t *got)
{
	if (!input->seekable)
		return read_forward(input, offset, bytes, size, got);
	size = offset < input->size ? PM_MIN(size, input->size - offset) : 0;
	ssize_t result = pm_read_fully(input->fd, bytes, size, offset);
	*got = (size_t)PM_MAX(result, 0);
	if (result < 0)
		return pm_error_system(input->name, "read");
	return *got < size ? pm_error_changed(input->name) : NULL;
}

static struct pm_error *read_start(struct pm_input *input, struct pm_cursor *start)
{
	size_t got = 0;
	struct pm_error *err =
		pm_reserve(&input->start, PM_PEEK_SIZE)
			? pm_input_read(input, 0, input->start.at, PM_PEEK_SIZE, &got)
			: pm_error_memory();
	input->start.count = got;
	*start = pm_cursor(input->start.at, got, false);
	return err;
}

struct pm_error *pm_input_peek(struct pm_input *input, struct pm_cursor *start)
{
	struct pm_error *err = read_start(input, start);
	struct pm_decoder *decoder = err ? NULL : pm_decoder_create(*start);
	struct pm_compressed *compressed = decoder ? pm_alloc_raw(1, sizeof *compressed) : NULL;
	if (!compressed) {
		pm_decoder_destroy(decoder);
		return pm_error_settle(err);
	}
	memset(compressed, 0, offsetof(struct pm_compressed, bytes));
	compressed->input = *input;
	compressed->decoder = decoder;
	*input = (struct pm_input){
		.name = input->name, .fd = -1, .status = input->status, .compressed = compressed
	};
	return read_start(input, start);
}

struct pm_error *pm_input_load(struct pm_input *input, size_t limit, struct pm_buffer *content)
{
	for (size_t got = 0, room = 0;
	     got == room && input->size <= limit && content->count <= limit;) {
		if (!pm_reserve(content, PM_MAX(input->size + 1, COPY_SIZE)))
			return pm_error_memory();
		room = PM_MIN(content->capacity, limit + 1) - content->count;
		struct pm_error *err = pm_input_read(input, content->count,
						     content->at + content->count, room, &got);
		content->count += got;
		if (err || got < room)
			return err;
	}
	return pm_error_new(PM_ERROR_UNSUPPORTED,
			    "%s: holds over %zu MiB, the limit for its format; split it",
			    input->name, limit / PM_MIB);
}

struct pm_error *pm_input_spool(struct pm_input *input)
{
	PM_AUTO_FREE void *piece = pm_alloc_raw(COPY_SIZE, 1);
	PM_AUTO_CLOSE int scratch = pm_open_scratch();
	if (!piece || scratch < 0)
		return pm_error_scratch();
	uint64_t size = 0;
	for (size_t got = COPY_SIZE; got == COPY_SIZE; size += got) {
		struct pm_error *err = pm_input_read(input, size, piece, COPY_SIZE, &got);
		if (err || !pm_write_fully(scratch, piece, got))
			return err ?: pm_error_scratch();
	}
	struct pm_buffer start = input->start;
	input->start = (struct pm_buffer){ 0 };
	pm_input_close(input);
	input->start = start;
	input->fd = pm_take_fd(&scratch);
	input->seekable = true;
	input->size = size;
	return NULL;
}
