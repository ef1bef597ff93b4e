#include "object/debuginfod.h"

#include "base/library.h"

#include <unistd.h>

typedef int find_function(struct debuginfod_client *, const unsigned char *id, int size,
			  char **path);

static struct {
	struct debuginfod_client *(*debuginfod_begin)(void);
	void (*debuginfod_end)(struct debuginfod_client *);
	find_function *debuginfod_find_executable, *debuginfod_find_debuginfo;
} api;

static struct pm_library library = PM_LIBRARY(
	"libdebuginfod.so.1", PM_IMPORT(api, debuginfod_begin), PM_IMPORT(api, debuginfod_end),
	PM_IMPORT(api, debuginfod_find_executable), PM_IMPORT(api, debuginfod_find_debuginfo));

char *pm_debuginfod_fetch(struct pm_debuginfod *debuginfod, const struct pm_build_id *id,
			  enum pm_fetch what)
{
	const char *servers = secure_getenv("DEBUGINFOD_URLS");
	if (!servers || !*servers || !id->size)
		return NULL;
	char *path = NULL;
	pthread_mutex_lock(&debuginfod->lock);
	if (!debuginfod->tried && pm_library_load(&library))
		debuginfod->client = api.debuginfod_begin();
	debuginfod->tried = true;
	if (debuginfod->client) {
		find_function *find = what == PM_FETCH_CODE ? api.debuginfod_find_executable
							    : api.debuginfod_find_debuginfo;
		int fd = find(debuginfod->client, id->bytes, (int)id->size, &path);
		if (fd >= 0)
			close(fd);
	}
	pthread_mutex_unlock(&debuginfod->lock);
	return path;
}

bool pm_debuginfod_lacks_library(const struct pm_debuginfod *debuginfod)
{
	return debuginfod->tried && !pm_library_load(&library);
}

void pm_debuginfod_deinit(struct pm_debuginfod *debuginfod)
{
	if (debuginfod->client)
		api.debuginfod_end(debuginfod->client);
}
