// Fetches files from the servers in DEBUGINFOD_URLS, and does nothing if that is not set.
#ifndef PM_OBJECT_DEBUGINFOD_H
#define PM_OBJECT_DEBUGINFOD_H

#include "profile/image.h"

#include <pthread.h>

// All zeros is ready for use, by any thread.
struct pm_debuginfod {
	pthread_mutex_t lock;
	bool tried;
	struct debuginfod_client *client;
};

enum pm_fetch {
	PM_FETCH_CODE,
	PM_FETCH_DEBUG
};

// The path of the file in the client's cache, to free; or NULL.
char *pm_debuginfod_fetch(struct pm_debuginfod *debuginfod, const struct pm_build_id *id,
			  enum pm_fetch what);
// Whether servers are set but the client library is not installed.
bool pm_debuginfod_lacks_library(const struct pm_debuginfod *debuginfod);
void pm_debuginfod_deinit(struct pm_debuginfod *debuginfod);

#endif
