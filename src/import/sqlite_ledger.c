// What only another database needs of a database.
#include "import/sqlite.h"

static void read_symbols(struct pm_sqlite_reader *reader, struct pm_ledger *ledger)
{
	uint32_t first_file = pm_ledger_next_file(ledger);
	PM_EACH_ROW(row, reader, "SELECT file_id, path, symbol, vaddr FROM pm_symbol ORDER BY id")
		pm_push(&ledger->symbols,
			(struct pm_listed_symbol){
				first_file + (uint32_t)pm_column(&row, 0), pm_column_text(&row, 1),
				pm_column_is_null(&row, 2) ? NULL : pm_column_text(&row, 2),
				pm_column(&row, 3) });
}

static void read_fields(struct pm_sqlite_reader *reader, struct pm_ledger *ledger)
{
	PM_EACH_ROW(row, reader, "SELECT id, fields FROM pm_fields ORDER BY id") {
		const char *json = reader->reading->options.skip_tracepoint_fields
					   ? NULL
					   : (const char *)sqlite3_column_text(row.statement, 1);
		PM_KEEP(&row, &reader->fields, pm_string_id(pm_intern(&ledger->blobs, json)));
	}
}

static void end_chain(struct pm_sqlite_reader *reader, struct pm_ledger *ledger,
		      struct pm_address_runs *runs)
{
	pm_reverse(runs);
	pm_push(&reader->chains, pm_ledger_store_runs(ledger, runs));
	runs->count = 0;
}

static void read_chains(struct pm_sqlite_reader *reader, struct pm_ledger *ledger)
{
	PM_CLEANUP(pm_address_runs_deinit) struct pm_address_runs runs = { 0 };
	PM_EACH_ROW(row, reader,
		    "SELECT callchain_id, ip, location_id FROM pm_frame ORDER "
		    "BY callchain_id, depth") {
		if (pm_column(&row, 0) != reader->chains.count)
			end_chain(reader, ledger, &runs);
		const struct pm_site_key *site = PM_REFERRED(&row, 2, &reader->locations);
		if (site && pm_sqlite_expect(&row, pm_column(&row, 0) == reader->chains.count))
			pm_runs_add_frame(&runs, site->image, pm_column(&row, 1) - site->offset);
	}
	end_chain(reader, ledger, &runs);
}

void pm_sqlite_read_ledger(struct pm_sqlite_reader *reader)
{
	struct pm_ledger *ledger = reader->reading->profile->ledger;
	ledger->lists_all |= ledger->has_one_input;
	PM_EACH_ROW(row, reader,
		    "SELECT process_id, thread_id, thread_name FROM perf_thread "
		    "ORDER BY id")
		pm_ledger_list_thread(ledger, (int32_t)pm_column_or_unknown(&row, 0),
				      (int32_t)pm_column(&row, 1), pm_column_text(&row, 2));
	read_symbols(reader, ledger);
	pm_push(&reader->clocks, 0);
	PM_EACH_ROW(row, reader, "SELECT id, to_trace, to_unix FROM pm_clock ORDER BY id")
		if (pm_push(&ledger->clocks,
			    (struct pm_clock){ 0, pm_column(&row, 1), pm_column(&row, 2),
					       !pm_column_is_null(&row, 2) }))
			PM_KEEP(&row, &reader->clocks, (uint32_t)ledger->clocks.count);
	pm_push(&reader->fields, 0);
	read_fields(reader, ledger);
	read_chains(reader, ledger);
}
