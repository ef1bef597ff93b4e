// The client library is loaded on demand: with curl and its TLS libraries, linking it would take
// longer at every start than a small recording takes to convert.
#include "object/debuginfod.h"

#include <dlfcn.h>
#include <unistd.h>

typedef struct debuginfod_client *begin_function(void);
typedef void end_function(struct debuginfod_client *);
typedef int find_function(struct debuginfod_client *, const unsigned char *id, int size,
			  char **path);

static void connect_client(struct pm_debuginfod *debuginfod)
{
	debuginfod->tried = true;
	debuginfod->library = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_NODELETE);
	if (debuginfod->library)
		debuginfod->client =
			((begin_function *)dlsym(debuginfod->library, "debuginfod_begin"))();
}

char *pm_debuginfod_fetch(struct pm_debuginfod *debuginfod, const struct pm_build_id *id,
			  enum pm_fetch what)
{
	const char *servers = secure_getenv("DEBUGINFOD_URLS");
	if (!servers || !*servers || !id->size)
		return NULL;
	char *path = NULL;
	pthread_mutex_lock(&debuginfod->lock);
	if (!debuginfod->tried)
		connect_client(debuginfod);
	if (debuginfod->client) {
		find_function *find = dlsym(debuginfod->library,
					    what == PM_FETCH_CODE ? "debuginfod_find_executable"
								  : "debuginfod_find_debuginfo");
		int fd = find(debuginfod->client, id->bytes, (int)id->size, &path);
		if (fd >= 0)
			close(fd);
	}
	pthread_mutex_unlock(&debuginfod->lock);
	return path;
}

bool pm_debuginfod_lacks_library(const struct pm_debuginfod *debuginfod)
{
	return debuginfod->tried && !debuginfod->library;
}

void pm_debuginfod_deinit(struct pm_debuginfod *debuginfod)
{
	if (debuginfod->client)
		((end_function *)dlsym(debuginfod->library, "debuginfod_end"))(debuginfod->client);
	if (debuginfod->library)
		dlclose(debuginfod->library);
}
