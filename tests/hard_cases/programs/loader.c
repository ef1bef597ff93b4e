// Runs the middle of each library in turn, and fails unless they all lay at one address.
#include <dlfcn.h>
#include <stddef.h>

#include "phase.h"

FRAME static void outer(void (*middle)(void))
{
	middle();
}

int main(int count, char **arguments)
{
	void *previous = NULL;
	for (int i = 1; i < count; i++) {
		void *library = dlopen(arguments[i], RTLD_NOW);
		void *middle = library ? dlsym(library, "middle") : NULL;
		if (!middle || (previous && middle != previous))
			return 1;
		outer(middle);
		dlclose(library);
		previous = middle;
	}
	return 0;
}
