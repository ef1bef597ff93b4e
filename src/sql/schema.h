// The database's tables and views.
//
// Users keep these files, so the tables of a version never change, down to their text: a reader
// compares it. To change one, raise the version and keep the old definition for reading. Views are
// free to improve, as a query gets this release's rather than the file's.
#ifndef PM_SQL_SCHEMA_H
#define PM_SQL_SCHEMA_H

#include "base/memory.h"

#define PM_SCHEMA_VERSION 1
#define PM_APPLICATION_ID 0x706d696c // "pmil"

enum pm_table_id {
	PM_RECORDING_TABLE,
	PM_NOTE_TABLE,
	PM_EVENT_TABLE,
	PM_REPORT_TABLE,
	PM_LISTED_THREAD_TABLE,
	PM_THREAD_TABLE,
	PM_LABEL_TABLE,
	PM_CLOCK_TABLE,
	PM_FIELDS_TABLE,
	PM_SAMPLE_TABLE,
	PM_STACK_TABLE,
	PM_CALLCHAIN_TABLE,
	PM_FRAME_TABLE,
	// From here on they have names from binaries.
	PM_OBJECT_TABLE,
	PM_SYMBOL_TABLE,
	PM_SOURCE_TABLE,
	PM_FUNCTION_TABLE,
	PM_LOCATION_TABLE,
	PM_LINE_TABLE,
	PM_COST_TABLE,
	PM_TABLE_COUNT
};

// A set of tables has a bit for each.
#define PM_ALL_TABLES ((1U << PM_TABLE_COUNT) - 1)

struct pm_definition {
	const char *name, *sql;
};

// A table's is the whole statement, and a view's its query. The last view has no name.
extern const struct pm_definition pm_tables[PM_TABLE_COUNT], pm_views[];

// How the model's enums are stored, by their value. Each list ends with NULL.
extern const char *const pm_kind_words[], *const pm_call_graph_words[], *const pm_symbols_words[];

#endif
