// Shared libraries that are loaded on first use.
//
// Linking a large library takes longer at every start than a small recording takes to convert, and
// one that is loaded on demand need not be installed.
//
//	static struct { __typeof__(cs_open) *cs_open; } api;
//	static struct pm_library capstone = PM_LIBRARY("libcapstone.so.4", PM_IMPORT(api, cs_open));
#ifndef PM_BASE_LIBRARY_H
#define PM_BASE_LIBRARY_H

#include "base/memory.h"

struct pm_import {
	const char *name;
	void *slot; // a function pointer's address
};

struct pm_library {
	const char *file;
	const struct pm_import *imports; // the last has no name
	bool tried, loaded;
};

// clang-format off
#define PM_IMPORT(functions, name) { #name, &(functions).name }
#define PM_LIBRARY(name, ...) { .file = (name), .imports = (const struct pm_import[]){ __VA_ARGS__, { 0 } } }
// clang-format on

// Fills in the imports, or returns false if the library or one of them is missing. It stays loaded.
// Any thread may call this, and any number of times.
bool pm_library_load(struct pm_library *library);

#endif
