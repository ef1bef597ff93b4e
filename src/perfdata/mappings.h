// A process's mappings as perf_data_converter reports them, for a profile laid out by process.
#ifndef PM_PERFDATA_MAPPINGS_H
#define PM_PERFDATA_MAPPINGS_H

#include "perfdata/changes.h"
#include "unwind/space.h"

// What one program has mapped so far. Mappings are numbered as in a location.
struct pm_mapping_state {
	uint32_t main, last;
	uint8_t last_access;
};

// Gives piece its mapping: a new one, or the last one made longer.
void pm_record_mapping(struct pm_mapping_state *state, const struct pm_files *files,
		       const struct pm_change *change, struct pm_piece *piece);
// Returns its number, or 0 if memory ran out.
uint32_t pm_add_mapping(struct pm_profile *profile, struct pm_mapping mapping);
// Interned, and empty for no id.
const char *pm_build_id_string(struct pm_profile *profile, const struct pm_build_id *id);

#endif
