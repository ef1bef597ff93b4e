#include "base/library.h"

#include <dlfcn.h>
#include <pthread.h>

static bool load(const struct pm_library *library)
{
	void *handle = dlopen(library->file, RTLD_LAZY);
	for (const struct pm_import *import = library->imports; handle && import->name; import++) {
		void *function = dlsym(handle, import->name);
		if (!function)
			return false;
		memcpy(import->slot, &function, sizeof function);
	}
	return handle;
}

bool pm_library_load(struct pm_library *library)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	pthread_mutex_lock(&lock);
	if (!library->tried)
		library->loaded = load(library);
	library->tried = true;
	bool loaded = library->loaded;
	pthread_mutex_unlock(&lock);
	return loaded;
}
