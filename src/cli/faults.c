// What the library leaves to the program: two signals, and standard streams that are closed.
#include "cli/cli.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

// Without stdio, whose locks the interrupted code may hold.
static bool read_line(int fd, char *line, size_t size)
{
	size_t length = 0;
	while (length + 1 < size && read(fd, &line[length], 1) == 1 && line[length] != '\n')
		length++;
	line[length] = 0;
	return length;
}

static char *file_mapped_at(uintptr_t address)
{
	static char line[PATH_MAX + 128];
	int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
	while (read_line(maps, line, sizeof line)) {
		char *rest;
		if (strtoull(line, &rest, 16) <= address && address < strtoull(rest + 1, NULL, 16))
			return strchr(line, '/');
	}
	return NULL;
}

// Binaries are mapped, so one that is cut short meanwhile, as cp does to its target, faults.
static void report_lost_page(__attribute__((unused)) int number, siginfo_t *fault,
			     __attribute__((unused)) void *context)
{
	static char start[] = "perfmill: ", unknown[] = "a binary",
		    end[] = ": changed while it was read; try again once it is complete\n";
	static atomic_flag reported = ATOMIC_FLAG_INIT;
	while (atomic_flag_test_and_set(&reported))
		pause();
	char *path = file_mapped_at((uintptr_t)fault->si_addr) ?: unknown;
	for (char *at = path; *at; at++)
		if (*at < ' ' || *at > '~')
			*at = '?';
	const struct iovec parts[] = { { start, strlen(start) },
				       { path, strlen(path) },
				       { end, strlen(end) } };
	(void)!writev(STDERR_FILENO, parts, COUNT(parts));
	_exit(FAILED);
}

// The write then fails. Unlike SIG_IGN, a handler is not passed on to the programs that we start.
static void let_write_fail(__attribute__((unused)) int number)
{
}

// The next file to be opened would take the stream's place, and get what is meant for it.
static void plug_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/", O_PATH | O_CLOEXEC); // which can be neither read nor written
}

void turn_faults_into_failures(void)
{
	plug_closed_streams();
	sigaction(SIGBUS,
		  &(struct sigaction){ .sa_sigaction = report_lost_page, .sa_flags = SA_SIGINFO },
		  NULL);
	sigaction(SIGXFSZ, &(struct sigaction){ .sa_handler = let_write_fail }, NULL);
}
