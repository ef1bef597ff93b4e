// Announces code in a perf map. A STALE map is what a process with this pid left the day before.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

#include "jit.h"

void announce_code(const char *name, const void *code, size_t size, unsigned line)
{
	static FILE *map;
	char path[64];
	(void)line;
	snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
	if (!map && !(map = fopen(path, "w")))
		abort();
	fprintf(map, "%lx %zx %s\n", (unsigned long)code, size, STALE ? "decoy" : name);
	if (fflush(map))
		abort();
	if (STALE) {
		time_t yesterday = time(NULL) - 24L * 60 * 60;
		utime(path, &(struct utimbuf){ yesterday, yesterday });
	}
}
