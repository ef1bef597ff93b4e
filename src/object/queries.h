// The locations of one image, as addresses for its symbols and debug info to answer.
#ifndef PM_OBJECT_QUERIES_H
#define PM_OBJECT_QUERIES_H

#include "base/pool.h"
#include "object/demangle.h"
#include "object/finder.h"
#include "object/matcher.h"

// What all images' queries share.
struct pm_symbolizer {
	struct pm_profile *profile;
	struct pm_pool *pool;
	struct pm_finder *finder;
	struct pm_demangler demangler;
};

struct pm_queries {
	struct pm_symbolizer *symbolizer;
	const struct pm_image *image;
	size_t count;
	uint64_t *addresses; // ascending
	struct pm_location **locations;
	struct pm_matcher matcher;
};

// An address is where file loads the offset or, without a file, the offset plus shift. Each
// location has one line already. Deinitialize queries even after a failure.
bool pm_queries_init(struct pm_queries *queries, struct pm_symbolizer *symbolizer,
		     struct pm_location *locations, size_t count, const struct pm_elf *file,
		     uint64_t shift);
void pm_queries_deinit(struct pm_queries *queries);

// Names the locations from what has been offered to the matcher.
void pm_queries_take_names(struct pm_queries *queries);

static inline void pm_queries_note_start(struct pm_queries *queries, size_t index, uint64_t start)
{
	queries->locations[index]->symbol_start = start;
	queries->locations[index]->symbol_offset = (int32_t)(queries->addresses[index] - start);
}

// Sets a line's symbol and function.
void pm_name_line(struct pm_symbolizer *symbolizer, struct pm_line *line, struct pm_text symbol);

#endif
