// What OpenHarmony's HiPerf and Android's simpleperf add to perf's file layout.
//
// Both unwind and symbolize on the device, and save the symbols that their samples hit. The scan
// fills this in, and no worker starts before it ends.
#ifndef PM_PERFDATA_DIALECT_H
#define PM_PERFDATA_DIALECT_H

#include "perfdata/unique_stacks.h"
#include "profile/image.h"

enum pm_dialect_kind {
	PM_DIALECT_LINUX,
	PM_DIALECT_HIPERF,
	PM_DIALECT_SIMPLEPERF,
};

// How a run-time address becomes one of a file's symbols.
enum pm_placement {
	PM_PLACED_BY_OFFSET,  // in the file, plus the shift
	PM_PLACED_BY_MAP,     // the distance from the start of its map, plus the shift
	PM_PLACED_BY_ADDRESS, // as it is
};

struct pm_dialect_file {
	const char *key; // the interned path
	enum pm_placement placement;
	struct pm_embedded embedded;
};

struct pm_symbol_list {
	struct pm_embedded_symbol *at;
	size_t count, capacity;
};

// All zeros is Linux's.
struct pm_dialect {
	enum pm_dialect_kind kind;
	PM_TABLE(struct pm_dialect_file) files; // those that have symbols
	struct pm_unique_stacks stacks;
	uint64_t first_maps_start, first_maps_end; // in the input: records that precede all others
	struct pm_buffer split_record;		   // its parts so far
};

// The dialect that a feature gives away.
enum pm_dialect_kind pm_dialect_of_feature(unsigned feature);
// NULL for Linux's.
const char *pm_dialect_name(const struct pm_dialect *dialect);
// Copies the symbols. The first to be listed under a path holds.
void pm_dialect_list_file(struct pm_dialect *dialect, struct pm_strings *strings,
			  struct pm_dialect_file file, const struct pm_symbol_list *symbols);
// None if the recording has none for the image.
struct pm_embedded pm_dialect_symbols(const struct pm_dialect *dialect, struct pm_strings *strings,
				      const struct pm_image_key *image);
void pm_dialect_deinit(struct pm_dialect *dialect);

#endif
