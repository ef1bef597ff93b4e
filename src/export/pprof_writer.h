// The parts of a pprof file that do not depend on how its locations are numbered.
#ifndef PM_EXPORT_PPROF_WRITER_H
#define PM_EXPORT_PPROF_WRITER_H

#include "base/protobuf.h"
#include "export/formats.h"
#include "profile/pprof_schema.h"

struct pm_pprof_function_key {
	uint32_t name, symbol, file, line;
};

struct pm_pprof_function {
	struct pm_pprof_function_key key;
};

struct pm_pprof_writer {
	const struct pm_profile *profile;
	struct pm_buffer out, strings;
	uint32_t string_count;
	uint32_t *string_numbers; // by the profile's string id
	PM_VECTOR(uint32_t) written_events;
	PM_TABLE(struct pm_pprof_function) functions;
	uint32_t comm_key, stitched_key, time_key;
	bool event_names;
};

// Writes all that comes before the mappings. Deinitialize it even after a failure.
bool pm_pprof_begin(struct pm_pprof_writer *writer, const struct pm_profile *profile,
		    const struct pm_write_options *options);
// Writes the functions and strings, after all else.
void pm_pprof_end(struct pm_pprof_writer *writer);
void pm_pprof_deinit(struct pm_pprof_writer *writer);

// An image as its first process had it mapped.
struct pm_mapping pm_mapping_of_image(const struct pm_image *image);
void pm_pprof_put_mapping(struct pm_pprof_writer *writer, const struct pm_mapping *mapping,
			  uint64_t id);
void pm_pprof_put_location(struct pm_pprof_writer *writer, const struct pm_location *location,
			   uint64_t id, uint64_t mapping_id);
// Puts the rows from row on that differ only in their event into one sample, and returns their end.
// locations are its ids, encoded.
const struct pm_row *pm_pprof_put_sample(struct pm_pprof_writer *writer, const struct pm_row *row,
					 const uint8_t *locations, size_t size);

// The mappings, locations and samples of a profile that is laid out by process, or of one process.
void pm_pprof_put_processes(struct pm_pprof_writer *writer, const struct pm_process_run *only);

#endif
