#include "base/input.h"

#include <fcntl.h>

#define COPY_SIZE (256 * PM_KIB)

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

void pm_input_close(struct pm_input *input)
{
	pm_close_slot(&input->fd);
	input->fd = -1;
}

static ssize_t read_forward(struct pm_input *input, uint64_t offset, void *bytes, size_t size)
{
	for (;;) {
		uint64_t unwanted = offset - input->position;
		size_t wanted = unwanted ? PM_MIN(unwanted, size) : size;
		ssize_t got = pm_read_fully(input->fd, bytes, wanted, PM_HERE);
		input->position += (uint64_t)PM_MAX(got, 0);
		if (!unwanted || got <= 0)
			return got;
	}
}

struct pm_error *pm_input_read(struct pm_input *input, uint64_t offset, void *bytes, size_t size,
			       size_t *got)
{
	ssize_t result = 0;
	if (!input->seekable)
		result = read_forward(input, offset, bytes, size);
	else if (offset < input->size)
		result =
			pm_read_fully(input->fd, bytes, PM_MIN(size, input->size - offset), offset);
	*got = (size_t)PM_MAX(result, 0);
	return result < 0 ? pm_error_system(input->name, "read") : NULL;
}

struct pm_error *pm_input_spool(struct pm_input *input, const void *read)
{
	PM_AUTO_FREE void *piece = pm_alloc_raw(COPY_SIZE, 1);
	PM_AUTO_CLOSE int scratch = pm_open_scratch();
	if (!piece || scratch < 0 || !pm_write_fully(scratch, read, input->position))
		return pm_error_scratch();
	for (size_t got = COPY_SIZE; got == COPY_SIZE;) {
		struct pm_error *err =
			pm_input_read(input, input->position, piece, COPY_SIZE, &got);
		if (err || !pm_write_fully(scratch, piece, got))
			return err ?: pm_error_scratch();
	}
	close(input->fd);
	input->fd = pm_take_fd(&scratch);
	input->seekable = true;
	input->size = input->position;
	return NULL;
}
