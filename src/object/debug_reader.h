// One file's debug info, for all workers to read a compilation unit at a time.
#ifndef PM_OBJECT_DEBUG_READER_H
#define PM_OBJECT_DEBUG_READER_H

#include "base/sort.h"
#include "object/dwarf_file.h"
#include "object/line_table.h"
#include "object/queries.h"
#include "object/scopes.h"

struct pm_debug_reader {
	const struct pm_queries *queries; // only its symbolizer and image matter
	struct pm_dwarf_file main, supplement;
	struct pm_elf *supplement_elf;
	bool in_place;
	struct pm_debug_handle *handles; // by worker
};

// Returns the calling thread's handle or, with a warning that says why, NULL. Deinitialize reader
// either way.
Dwarf *pm_debug_reader_init(struct pm_debug_reader *reader, const struct pm_queries *queries,
			    const struct pm_elf *elf);
void pm_debug_reader_deinit(struct pm_debug_reader *reader);

// What a unit says of some addresses. It stays with the thread that read it.
struct pm_debug_unit {
	struct pm_symbolizer *symbolizer;
	struct pm_debug_handle *handle;
	const char *producer; // may be NULL
	struct pm_line_table table;
	struct pm_source_line *sources; // by address
	struct pm_scopes scopes;
};

// offset is from pm_units_find(), and addresses are sorted. Deinitialize unit even after a failure.
bool pm_debug_unit_init(struct pm_debug_unit *unit, struct pm_debug_reader *reader,
			Dwarf_Off offset, const uint64_t *addresses, size_t count);
void pm_debug_unit_deinit(struct pm_debug_unit *unit);

// The function that a scope is or inlines, with its symbol and function_line. Its function is NULL
// until a caller fills it in. The pointer lasts until the next call, and is NULL if memory ran out.
struct pm_line *pm_scope_function(struct pm_debug_unit *unit, Dwarf_Die *scope);
uint64_t pm_die_number(Dwarf_Die *die, unsigned name, uint64_t otherwise);

#endif
