#include "sql/schema.h"

#include "profile/image.h"

// clang-format off
#define TABLE(name, columns) { name, "CREATE TABLE " name " (id INTEGER PRIMARY KEY, " columns ")" }
#define KEYED_TABLE(name, columns, key) \
	{ name, "CREATE TABLE " name " (" columns ", PRIMARY KEY (" key ")) WITHOUT ROWID" }

// Ids have no gaps. Each column holds only its declared type, or NULL, as DuckDB demands.
const struct pm_definition pm_tables[PM_TABLE_COUNT] = {
	[PM_RECORDING_TABLE] = TABLE("pm_recording",
		"schema_version INTEGER, writer TEXT, format TEXT, layout TEXT, hostname TEXT, "
		"kernel_release TEXT, arch TEXT, cpu TEXT, perf_version TEXT, command TEXT, "
		"workload TEXT, start_unix_ns INTEGER, first_sample_ns INTEGER, "
		"last_sample_ns INTEGER, duration_ns INTEGER, start_ts INTEGER, end_ts INTEGER, "
		"lost INTEGER, throttled INTEGER, symbols TEXT, default_event_id INTEGER, "
		"is_wall INTEGER, from_other_recorder INTEGER, "
		"pprof_period_type TEXT, pprof_period_unit TEXT, pprof_period INTEGER, "
		"pprof_doc_url TEXT, pprof_lacks_default_type INTEGER"),
	[PM_NOTE_TABLE] = TABLE("pm_note", "is_warning INTEGER, note TEXT"),
	[PM_EVENT_TABLE] = TABLE("pm_event",
		"name TEXT, unit TEXT, fixed_period INTEGER, call_graph TEXT, "
		"stack_dump_size INTEGER, pprof_type TEXT, pprof_count_type TEXT"),
	[PM_REPORT_TABLE] = TABLE("perf_report", "report_type TEXT, report_value TEXT"),
	[PM_LISTED_THREAD_TABLE] = TABLE("perf_thread",
		"thread_id INTEGER, process_id INTEGER, thread_name TEXT"),
	[PM_THREAD_TABLE] = TABLE("pm_thread", "comm TEXT, pid INTEGER, tid INTEGER, cpu INTEGER"),
	[PM_LABEL_TABLE] = KEYED_TABLE("pm_label",
		"thread_id INTEGER, serial_id INTEGER, name TEXT, text TEXT, number INTEGER, unit TEXT",
		"thread_id, serial_id"),
	[PM_CLOCK_TABLE] = TABLE("pm_clock", "to_trace INTEGER, to_unix INTEGER"),
	[PM_FIELDS_TABLE] = TABLE("pm_fields", "fields TEXT"),
	[PM_SAMPLE_TABLE] = TABLE("pm_sample",
		"time INTEGER, trace_time INTEGER, tid INTEGER, cpu INTEGER, event_id INTEGER, "
		"period INTEGER, samples INTEGER, state TEXT, callchain_id INTEGER, "
		"location_id INTEGER, thread_id INTEGER, stack_id INTEGER, stitched INTEGER, "
		"clock_id INTEGER, fields_id INTEGER"),
	[PM_STACK_TABLE] = TABLE("pm_stack", "parent_id INTEGER, location_id INTEGER"),
	[PM_CALLCHAIN_TABLE] = TABLE("pm_callchain", "pid INTEGER, frames INTEGER"),
	[PM_FRAME_TABLE] = KEYED_TABLE("pm_frame",
		"callchain_id INTEGER, depth INTEGER, id INTEGER, ip INTEGER, location_id INTEGER",
		"callchain_id, depth"),
	[PM_OBJECT_TABLE] = TABLE("pm_object",
		"path TEXT, name TEXT, build_id TEXT, file TEXT, kind TEXT, status TEXT, "
		"is_program INTEGER, is_symbolized INTEGER, first_offset INTEGER, "
		"end_offset INTEGER, bias INTEGER"),
	[PM_SYMBOL_TABLE] = TABLE("pm_symbol",
		"file_id INTEGER, serial_id INTEGER, symbol TEXT, path TEXT, vaddr INTEGER"),
	[PM_SOURCE_TABLE] = TABLE("pm_source", "path TEXT"),
	[PM_FUNCTION_TABLE] = TABLE("pm_function",
		"name TEXT, symbol TEXT, source_id INTEGER, start_line INTEGER"),
	[PM_LOCATION_TABLE] = TABLE("pm_location",
		"object_id INTEGER, file_offset INTEGER, is_given INTEGER, file_id INTEGER, "
		"serial_id INTEGER, symbol_id INTEGER, vaddr INTEGER, vaddr_offset INTEGER, "
		"function_id INTEGER, source_id INTEGER, line INTEGER, lines INTEGER"),
	[PM_LINE_TABLE] = KEYED_TABLE("pm_line",
		"location_id INTEGER, inline_depth INTEGER, function_id INTEGER, line INTEGER, "
		"line_column INTEGER, is_folded INTEGER",
		"location_id, inline_depth"),
	[PM_COST_TABLE] = TABLE("pm_cost",
		"event_id INTEGER, function TEXT, object TEXT, self INTEGER, total INTEGER, "
		"self_samples INTEGER, total_samples INTEGER"),
};

// Columns are looked up rather than joined: SQLite then skips those that a query does not use, and
// can merge the view into an outer join. DuckDB parses the views too, so they suit both.
#define GET(column, table, key) "(SELECT " column " FROM " table " WHERE " table ".id = " key ")"
#define OF_LOCATION(column, row) GET(column, "pm_location", row ".location_id")
#define OF_THREAD(column) GET(column, "pm_thread", "s.thread_id")
#define LABEL(column, name) \
	"(SELECT " column " FROM pm_label WHERE pm_label.thread_id = s.thread_id AND name = '" name "')"
#define OBJECT(row) "(SELECT path FROM pm_object WHERE id = " OF_LOCATION("object_id", row) \
	" AND kind NOT IN ('unknown', 'truncated', 'hidden', 'state'))"
#define THREAD_COLUMNS OF_THREAD("pid") " AS pid, s.tid, " OF_THREAD("comm") " AS comm, s.cpu"
#define ORIGIN_COLUMNS \
	"CAST(coalesce(" LABEL("text", "host") ",\n    CASE WHEN " LABEL("text", "recording") \
	" IS NULL\n    THEN (SELECT hostname FROM pm_recording) END) AS TEXT) AS host,\n  " \
	LABEL("text", "recording") " AS recording"
#define LEAF_COLUMNS \
	GET("name", "pm_function", OF_LOCATION("function_id", "s")) " AS function,\n  " \
	OBJECT("s") " AS object,\n  " \
	GET("path", "pm_source", OF_LOCATION("source_id", "s")) " AS file,\n  " \
	OF_LOCATION("line", "s") " AS line"

const struct pm_definition pm_views[] = {
	{ "perf_sample",
	  "SELECT id, callchain_id, time AS timeStamp, tid AS thread_id, period AS event_count,\n"
	  "  event_id AS event_type_id, trace_time AS timestamp_trace, cpu AS cpu_id,\n"
	  "  state AS thread_state\n"
	  "FROM pm_sample" },
	// A caller's location lies a byte before its return address, and mappings start at pages.
	{ "perf_callchain",
	  "SELECT f.id, f.callchain_id, f.depth, f.ip,\n  "
	  OF_LOCATION("vaddr", "f") " AS vaddr_in_file,\n  CAST("
	  OF_LOCATION("vaddr_offset + CASE WHEN (f.ip & 1) <> (file_offset & 1) AND f.ip <> 0 "
		      "AND file_id >= 0 THEN 1 ELSE 0 END", "f")
	  " AS BIGINT) AS offset_to_vaddr,\n  "
	  OF_LOCATION("file_id", "f") " AS file_id,\n  "
	  OF_LOCATION("serial_id", "f") " AS symbol_id,\n  CAST("
	  OF_LOCATION("CASE WHEN symbol_id IS NOT NULL THEN "
		      GET("symbol", "pm_symbol", "symbol_id")
		      " WHEN file_id < 0 THEN printf('@0x%x', f.ip) ELSE "
		      GET("name", "pm_object", "object_id")
		      " || printf('@0x%x', f.ip & 9223372036854775807) END", "f")
	  " AS TEXT) AS name,\n  "
	  OF_LOCATION("source_id", "f") " AS source_file_id,\n  "
	  OF_LOCATION("line", "f") " AS line_number\n"
	  "FROM pm_frame AS f" },
	{ "perf_files", "SELECT id, file_id, serial_id, symbol, path FROM pm_symbol" },
	{ "trace_range", "SELECT start_ts, end_ts FROM pm_recording" },
	{ "data_dict", "SELECT id, path AS data FROM pm_source" },
	{ "recording",
	  "SELECT schema_version, writer, format, hostname, kernel_release, arch, cpu, command,\n"
	  "  start_unix_ns, first_sample_ns, last_sample_ns, duration_ns, lost\n"
	  "FROM pm_recording" },
	{ "events", "SELECT id, name, unit, call_graph FROM pm_event" },
	{ "objects",
	  "SELECT path, build_id, kind, status FROM pm_object\n"
	  "WHERE kind NOT IN ('unknown', 'truncated', 'hidden')" },
	{ "samples",
	  "SELECT s.id, s.time, s.trace_time,\n  CAST(s.time + "
	  GET("to_unix", "pm_clock", "s.clock_id") " AS BIGINT) AS unix_time,\n  "
	  THREAD_COLUMNS ",\n  "
	  GET("name", "pm_event", "s.event_id") " AS event, s.period, s.samples, s.state,\n  "
	  LEAF_COLUMNS ",\n  s.callchain_id, "
	  GET("fields", "pm_fields", "s.fields_id") " AS fields,\n  " ORIGIN_COLUMNS "\n"
	  "FROM pm_sample AS s" },
	{ "functions",
	  "SELECT " GET("name", "pm_event", "event_id") " AS event,\n"
	  "  function, object, self, total, self_samples, total_samples\n"
	  "FROM pm_cost" },
	{ "frames",
	  "SELECT f.callchain_id, f.depth, l.inline_depth, f.ip,\n  "
	  GET("name", "pm_function", "l.function_id") " AS function,\n  "
	  OBJECT("f") " AS object,\n  "
	  GET("path", "pm_source", GET("source_id", "pm_function", "l.function_id")) " AS file, l.line\n"
	  "FROM pm_frame AS f JOIN pm_line AS l ON l.location_id = f.location_id" },
	// Only a window fixes the order in both: DuckDB drops that of a subquery.
	{ "callchains",
	  "SELECT c.id, c.pid, c.frames, CAST((\n"
	  "  SELECT group_concat(function, ';') OVER (ORDER BY depth, inline_depth\n"
	  "    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)\n"
	  "  FROM frames WHERE callchain_id = c.id LIMIT 1) AS TEXT) AS stack\n"
	  "FROM pm_callchain AS c" },
	{ "tracepoint_fields",
	  "SELECT s.id AS sample_id, " GET("name", "pm_event", "s.event_id") " AS event,\n"
	  "  CAST(j.key AS TEXT) AS name, j.value\n"
	  "FROM pm_sample AS s JOIN pm_fields AS f ON f.id = s.fields_id, json_each(f.fields) AS j" },
	{ "labels",
	  "SELECT s.id AS sample_id, l.name, l.text, l.number, l.unit\n"
	  "FROM pm_sample AS s JOIN pm_label AS l ON l.thread_id = s.thread_id" },
	{ "intervals",
	  "SELECT s.id, s.time, s.period AS duration, " THREAD_COLUMNS ", s.state,\n  "
	  LABEL("text", "woken_by") " AS woken_by,\n  "
	  LABEL("number", "woken_by_tid") " AS woken_by_tid,\n  "
	  LEAF_COLUMNS ", s.callchain_id,\n  " ORIGIN_COLUMNS "\n"
	  "FROM pm_sample AS s WHERE (SELECT is_wall FROM pm_recording) = 1" },
	{ 0 },
};

const char *const pm_kind_words[] = {
	[PM_IMAGE_FILE] = "file",       [PM_IMAGE_VDSO] = "vdso",
	[PM_IMAGE_JITDUMP] = "jitdump", [PM_IMAGE_JIT] = "jit",
	[PM_IMAGE_KERNEL] = "kernel",   [PM_IMAGE_MODULE] = "module",
	[PM_IMAGE_KSYMBOL] = "ksymbol", [PM_IMAGE_DATA] = "data",
	[PM_IMAGE_UNKNOWN] = "unknown", [PM_IMAGE_TRUNCATED] = "truncated",
	[PM_IMAGE_HIDDEN] = "hidden",   NULL,
};

const char *const pm_call_graph_words[] = {
	[PM_CALL_GRAPH_NONE] = "none",        [PM_CALL_GRAPH_FRAME_POINTER] = "fp",
	[PM_CALL_GRAPH_BRANCH_STACK] = "lbr", [PM_CALL_GRAPH_DWARF] = "dwarf",
	[PM_CALL_GRAPH_GIVEN] = "given",      NULL,
};

const char *const pm_symbols_words[] = {
	[PM_SYMBOLS_FULL] = "full", [PM_SYMBOLS_NAMES] = "names", [PM_SYMBOLS_NONE] = "none", NULL,
};
// clang-format on
