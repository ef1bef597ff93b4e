// The files of each image, opened on first use and shared by all threads and processes.
#ifndef PM_OBJECT_BINARY_H
#define PM_OBJECT_BINARY_H

#include "base/sort.h"
#include "object/dwarf_file.h"
#include "object/finder.h"
#include "object/jitdump.h"

struct pm_extent {
	uint64_t start, end;
};

struct pm_binary {
	// These do not change once pm_binary_of() has returned.
	enum pm_object_status status; // missing, mismatch or ok
	struct pm_elf *code;
	struct pm_jitdump *jitdump;
	bool is_go;

	struct pm_finder *finder;
	const struct pm_image *image;
	pthread_mutex_t lock; // for the rest
	bool opened, sought_debug_file, loaded_frames, listed_functions;
	struct pm_elf *debug_file, *mini_debug_info;
	struct pm_dwarf_file frames;
	PM_VECTOR(struct pm_keyed) functions; // start and end, by start
	PM_VECTOR(struct pm_extent) go_roots;
};

// Set finder and zero the rest.
struct pm_binaries {
	struct pm_finder *finder;
	pthread_mutex_t lock;
	PM_VECTOR(struct pm_binary *) by_image;
};

// NULL only if memory ran out.
struct pm_binary *pm_binary_of(struct pm_binaries *binaries, const struct pm_image *image);
// Frees an image's files, which nobody may be using.
void pm_binary_release(struct pm_binaries *binaries, const struct pm_image *image);
void pm_binaries_deinit(struct pm_binaries *binaries);

// These need binary->code.

// The file with the most debug information, which may be the code itself.
const struct pm_elf *pm_binary_debug_file(struct pm_binary *binary);
// Offers all function symbols, and returns whether there was a full table.
bool pm_binary_offer_symbols(struct pm_binary *binary, struct pm_matcher *matcher);
// Has .debug_frame, unless its plain member is NULL.
const struct pm_dwarf_file *pm_binary_frames(struct pm_binary *binary);
// The symbol that holds address, by a search that suits a few addresses at a time.
bool pm_binary_function(struct pm_binary *binary, uint64_t address, struct pm_extent *extent);

// Go's unwind data does not say where a stack begins.
bool pm_binary_is_go_root(struct pm_binary *binary, uint64_t address);

#endif
