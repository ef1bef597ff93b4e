#include "cli/json.h"
#include "cli/options.h"
#include "cli/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define GAP 2
#define NARROWEST_COLUMN 24
// In a pipe nothing is cut, but one long name must not pad all other rows.
#define WIDEST_PADDING 100

struct sql_request {
	struct request request;
	const char *query;
	bool csv;
};

struct column {
	size_t width;
	bool has_text;
	char *key; // in JSON, if not its name
};

// NOLINTBEGIN(bugprone-macro-parentheses): row is declared here
#define EACH_ROW(row, result, error) \
	for (const struct pm_value *row; !((error) = pm_result_next(result, &row)) && row;)
// NOLINTEND(bugprone-macro-parentheses)

// Readers of JSON keep only one value for a key, so a name that comes again gets its position.
static bool choose_keys(const struct pm_result *result, struct column *columns)
{
	for (size_t i = 0; i < result->column_count; i++)
		for (size_t j = 0; j < i && !columns[i].key; j++)
			if (strcmp(result->columns[i], result->columns[j]) == 0 &&
			    asprintf(&columns[i].key, "%s:%zu", result->columns[i], i + 1) < 0) {
				columns[i].key = NULL;
				return false;
			}
	return true;
}

static void put_json_value(struct json *json, const char *key, const struct pm_value *value)
{
	if (value->type == PM_VALUE_INTEGER)
		json_number(json, key, value->integer);
	else if (value->type == PM_VALUE_REAL)
		json_real(json, key, value->real);
	else
		json_text(json, key, value->type ? value->text : NULL);
}

static struct pm_error *print_json(struct pm_result *result, const struct column *columns)
{
	struct json json = { 0 };
	struct pm_error *error;
	json_open(&json, NULL, '[');

	EACH_ROW(row, result, error) {
		json_open(&json, NULL, '{');
		for (size_t i = 0; i < result->column_count; i++)
			put_json_value(&json, columns[i].key ?: result->columns[i], &row[i]);
		json_close(&json, '}');
	}
	json_close(&json, ']');
	return error;
}

// Spreadsheets split at a semicolon too, and would run what starts with one of these signs.
static void put_csv_text(const char *text)
{
	const char *first = text + strspn(text, " ");
	bool is_formula = *first && strchr("=+-@", *first) && strcmp(text, "-") != 0;
	bool is_quoted = !*text || is_formula || strpbrk(text, "\",; ");
	fputs_unlocked(is_formula ? "\"'" : is_quoted ? "\"" : "", stdout);
	for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
		put_text_part(stdout, text, (size_t)(quote - text));
		fputs_unlocked("\"\"", stdout);
	}
	put_text(stdout, text);
	fputs_unlocked(is_quoted ? "\"" : "", stdout);
}

static struct pm_error *print_csv(struct pm_result *result)
{
	const size_t count = result->column_count;
	struct pm_error *error;
	for (size_t i = 0; i < count; i++) {
		put_csv_text(result->columns[i]);
		putchar_unlocked(i + 1 < count ? ',' : '\n');
	}
	EACH_ROW(row, result, error)
		for (size_t i = 0; i < count; i++) {
			if (row[i].type == PM_VALUE_TEXT)
				put_csv_text(row[i].text);
			else
				fputs_unlocked(row[i].text, stdout);
			putchar_unlocked(i + 1 < count ? ',' : '\n');
		}
	return error;
}

// Narrows the widest columns of text until all fit, as far as they stay readable.
static void fit_columns(struct column *columns, size_t count, size_t room)
{
	size_t total = 0;
	for (size_t i = 0; i < count; i++) {
		size_t most = room ?: WIDEST_PADDING;
		columns[i].width =
			columns[i].has_text && columns[i].width > most ? most : columns[i].width;
		total += columns[i].width + (i ? GAP : 0);
	}
	for (; room && total > room; total--) {
		struct column *widest = NULL;
		for (struct column *column = columns; column < columns + count; column++)
			if (column->has_text &&
			    column->width > (widest ? widest->width : NARROWEST_COLUMN))
				widest = column;
		if (!widest)
			return;
		widest->width--;
	}
}

// Spaces are owed until something follows them, so that no line ends in any.
static void put_cell(const char *text, const struct column *column, bool may_cut, size_t *owed)
{
	size_t width = text_width(text), spare = width < column->width ? column->width - width : 0;
	*owed += column->has_text ? 0 : spare;
	if (*text) {
		for (; *owed; (*owed)--)
			putchar_unlocked(' ');
		if (may_cut && width > column->width)
			spare = column->width - put_fitted(stdout, text, column->width);
		else
			put_text(stdout, text);
	}
	*owed += GAP + (column->has_text ? spare : 0);
}

static struct pm_error *print_table(struct pm_result *result, struct column *columns)
{
	const size_t count = result->column_count, room = terminal_width();
	struct pm_error *error;
	for (size_t i = 0; i < count; i++)
		columns[i].width = text_width(result->columns[i]);
	EACH_ROW(row, result, error)
		for (size_t i = 0; i < count; i++) {
			size_t width = text_width(row[i].text);
			columns[i].width = width > columns[i].width ? width : columns[i].width;
			columns[i].has_text |= row[i].type == PM_VALUE_TEXT;
		}
	if (error)
		return error;
	fit_columns(columns, count, room);
	put_style(BOLD);
	for (size_t i = 0, owed = 0; i < count; i++)
		put_cell(result->columns[i], &columns[i], room, &owed);
	put_style(PLAIN);
	putchar_unlocked('\n');
	pm_result_rewind(result);
	EACH_ROW(row, result, error) {
		for (size_t i = 0, owed = 0; i < count; i++)
			put_cell(row[i].text, &columns[i], room, &owed);
		putchar_unlocked('\n');
	}
	return error;
}

static struct pm_error *run_query(const struct request *request,
				  const struct pm_read_options *options, void *out)
{
	return pm_sql_query(request->inputs, request->input_count, options,
			    ((const struct sql_request *)request)->query, out);
}

static enum exit_status print_result(const struct sql_request *own, struct pm_result *result)
{
	struct column *columns = calloc(result->column_count, sizeof *columns);
	enum exit_status status = FAILED;
	if (columns && choose_keys(result, columns))
		status = report_error(own->request.json ? print_json(result, columns)
				      : own->csv	? print_csv(result)
							: print_table(result, columns));
	else
		perror("perfmill");
	for (size_t i = 0; columns && i < result->column_count; i++)
		free(columns[i].key);
	free(columns);
	return status;
}

static enum exit_status sql(struct request *request)
{
	struct sql_request *own = (void *)request;
	if (own->csv && request->json) {
		put_line(stderr, "perfmill: --csv: excludes --json; choose one");
		return WRONG_USAGE;
	}
	if (request->input_count)
		own->query = request->inputs[--request->input_count];
	if (!own->query || access(own->query, F_OK) == 0) {
		put_line(stderr,
			 "perfmill: sql: needs a query after the input; see perfmill sql --help");
		return WRONG_USAGE;
	}
	if (!request->input_count)
		request->inputs[request->input_count++] = "perf.data";
	struct pm_result *result = NULL;
	enum exit_status status =
		load_with(request, run_query, &result) ?: print_result(own, result);
	if (!status && result->profile)
		report_profile(request, result->profile, false, NULL);
	pm_result_destroy(result);
	return status;
}

static void print_tables(void)
{
	puts("\nViews:\n"
	     "  samples            id, time, trace_time, unix_time, pid, tid, comm, cpu, event, period,\n"
	     "                     samples, state, function, object, file, line, callchain_id, fields,\n"
	     "                     host, recording\n"
	     "  functions          event, function, object, self, total, self_samples, total_samples\n"
	     "  frames             callchain_id, depth, inline_depth, ip, function, object, file, line\n"
	     "  callchains         id, pid, frames, stack\n"
	     "  tracepoint_fields  sample_id, event, name, value\n"
	     "  intervals          id, time, duration, pid, tid, comm, cpu, state, woken_by,\n"
	     "                     woken_by_tid, function, object, file, line, callchain_id, host,\n"
	     "                     recording (--wall)\n"
	     "  labels             sample_id, name, text, number, unit\n"
	     "  events             id, name, unit, call_graph\n"
	     "  objects            path, build_id, kind, status\n"
	     "  recording          schema_version, writer, format, hostname, kernel_release, arch, cpu,\n"
	     "                     command, start_unix_ns, first_sample_ns, last_sample_ns,\n"
	     "                     duration_ns, lost\n"
	     "\nAs in trace_streamer:\n"
	     "  perf_sample        id, callchain_id, timeStamp, thread_id, event_count, event_type_id,\n"
	     "                     timestamp_trace, cpu_id, thread_state\n"
	     "  perf_callchain     id, callchain_id, depth, ip, vaddr_in_file, offset_to_vaddr, file_id,\n"
	     "                     symbol_id, name, source_file_id, line_number\n"
	     "  perf_files         id, file_id, serial_id, symbol, path\n"
	     "  perf_thread        id, thread_id, process_id, thread_name\n"
	     "  perf_report        id, report_type, report_value\n"
	     "  trace_range        start_ts, end_ts\n"
	     "  data_dict          id, data");
}

const struct command sql_command = {
	.name = "sql",
	.arguments = "[INPUT...] QUERY [--csv | --json] [OPTION...]",
	.purpose = "run a SQL query on recordings, or on a database from convert",
	.request_size = sizeof(struct sql_request),
	.options = READING_OPTIONS(
		{ "csv", 0, FLAG, offsetof(struct sql_request, csv), NULL, "print CSV" },
		{ "json", 0, FLAG, IN_REQUEST(json), NULL, "print JSON: an object for each row" },
		{ "labels", 0, TEXT, IN_REQUEST(read.labels), "NAME,...",
		  "more for the view labels, such as cgroup" }),
	.has_no_default_input = true,
	.print_more_help = print_tables,
	.examples =
		"  perfmill sql 'SELECT function, self, total FROM functions LIMIT 10'\n"
		"  perfmill sql app.db 'SELECT comm, count(*) FROM samples GROUP BY 1' --csv\n"
		"  perfmill sql --wall 'SELECT * FROM intervals ORDER BY duration DESC LIMIT 5'\n",
	.run = sql,
};
