// Fills fresh pages, half of them in the kernel and half itself. Usage: page_faults MILLISECONDS
#include "cpu_time.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	SIZE = 1 << 20
};

static __attribute__((noipa)) bool fill_fresh_pages(int zeros)
{
	char *pages = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (pages == MAP_FAILED || read(zeros, pages, SIZE / 2) < 0)
		return false;
	for (volatile char *byte = pages + SIZE / 2; byte < pages + SIZE; byte++)
		*byte = 1;
	return munmap(pages, SIZE) == 0;
}

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	long milliseconds = strtol(argv[1], NULL, 10);
	int zeros = open("/dev/zero", O_RDONLY);
	while (thread_milliseconds() < milliseconds)
		if (!fill_fresh_pages(zeros))
			return 1;
	return 0;
}
