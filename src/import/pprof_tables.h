// A pprof file's tables, by the ids that its samples and locations refer to them by.
#ifndef PM_IMPORT_PPROF_TABLES_H
#define PM_IMPORT_PPROF_TABLES_H

#include "base/protobuf_reader.h"
#include "input/reading.h"
#include "profile/pprof_schema.h"

#include <stdatomic.h>

// Where in the file the messages of one kind start.
struct pm_messages {
	uint32_t *at;
	size_t count, capacity;
};

struct pm_id_entry {
	uint64_t key;
	uint32_t position;
};

// Nearly every producer numbers its entries from 1, which needs no table.
struct pm_ids {
	size_t count;
	PM_TABLE(struct pm_id_entry) others;
};

struct pm_pprof_file {
	struct pm_reading *reading;
	struct pm_buffer content;
	struct pm_messages messages[PPROF_STRING + 1]; // by field
	struct pm_flat_message scalars;
	PM_VECTOR(uint64_t) comments;
	bool as_it_is; // it is the only input, and is to be written again
	atomic_bool damaged;

	const char **strings;
	struct pm_ids mapping_ids, function_ids, location_ids;
	uint64_t *ids; // of the table being loaded
	struct pm_mapping *mappings;
	struct pm_line *functions;
	struct pm_site_key *locations;
};

static inline struct pm_cursor pm_pprof_message(const struct pm_pprof_file *file, unsigned field,
						size_t index)
{
	uint32_t start = file->messages[field].at[index];
	struct pm_cursor c =
		pm_cursor(file->content.at + start, file->content.count - start, false);
	return pm_take_part(&c, pm_take_varint(&c, false));
}

// These note a bad reference as damage, and then give the empty string or PM_NO_ID.
static inline const char *pm_pprof_string(struct pm_pprof_file *file, uint64_t number)
{
	if (number < file->messages[PPROF_STRING].count)
		return file->strings[number];
	file->damaged = true;
	return pm_empty;
}

static inline uint32_t pm_pprof_position(struct pm_pprof_file *file, const struct pm_ids *ids,
					 uint64_t id)
{
	if (PM_LIKELY(!ids->others.count && id - 1 < ids->count))
		return (uint32_t)id - 1;
	const struct pm_id_entry *entry = pm_table_find(&ids->others, id);
	if (!entry)
		file->damaged = true;
	return entry ? entry->position : PM_NO_ID;
}

// Fills in everything else from file->content. Deinitialize the file even after a failure.
void pm_pprof_load_tables(struct pm_pprof_file *file);
// This comes next, and needs no turn.
void pm_pprof_load_locations(struct pm_pprof_file *file);
void pm_pprof_file_deinit(struct pm_pprof_file *file);

#endif
