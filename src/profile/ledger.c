#include "profile/ledger.h"

#include "base/error.h"
#include "base/protobuf.h"

struct pm_ledger *pm_ledger_create(void)
{
	struct pm_ledger *ledger = PM_NEW(struct pm_ledger, 1);
	if (ledger) {
		ledger->workload = pm_empty;
		pm_extend(&ledger->entries, 1); // for the rows without a serial
	}
	return ledger;
}

void pm_ledger_destroy(struct pm_ledger *ledger)
{
	if (!ledger)
		return;
	pm_strings_deinit(&ledger->blobs);
	pm_free(ledger->entries.at);
	pm_free(ledger->clocks.at);
	pm_table_deinit(&ledger->threads);
	pm_free(ledger->symbols.at);
	pm_table_deinit(&ledger->given_symbols);
	pm_free(ledger);
}

struct pm_error *pm_ledger_extend(struct pm_ledger *ledger, const char *input, size_t first,
				  uint64_t count)
{
	if (count > INT32_MAX - first)
		return pm_error_new(PM_ERROR_UNSUPPORTED,
				    "%s: has over %d samples; cut it with perfmill slice", input,
				    INT32_MAX);
	return pm_extend(&ledger->entries, first + count) ? NULL : pm_error_memory();
}

uint32_t pm_ledger_next_file(const struct pm_ledger *ledger)
{
	return ledger->symbols.count ? ledger->symbols.at[ledger->symbols.count - 1].file + 1 : 0;
}

void pm_ledger_list_thread(struct pm_ledger *ledger, int32_t pid, int32_t tid, const char *name)
{
	struct pm_listed_thread *thread =
		pm_table_get(&ledger->threads, (struct pm_task_id){ pid, tid });
	// perf calls its child so until that runs the command.
	if (thread && (!thread->name || strcmp(thread->name, "perf-exec") == 0))
		thread->name = name;
}

uint32_t pm_ledger_store_runs(struct pm_ledger *ledger, struct pm_address_runs *runs)
{
	if (!runs->count || !pm_reserve(&runs->packed, runs->count * 3 * PM_MAX_VARINT))
		return 0;
	uint8_t *end = runs->packed.at;
	PM_EACH(run, runs)
		end = pm_store_varint(pm_store_varint(pm_store_varint(end, run->shift), run->image),
				      run->count);
	return pm_ledger_blob(ledger, runs->packed.at, (size_t)(end - runs->packed.at));
}

void pm_ledger_load_runs(const struct pm_ledger *ledger, uint32_t blob,
			 struct pm_address_runs *runs)
{
	const char *bytes = pm_string_with_id(&ledger->blobs, blob);
	runs->count = 0;
	for (struct pm_cursor c = pm_cursor(bytes, pm_string_length(bytes), false); pm_left(&c);) {
		struct pm_address_run run = { .shift = pm_take_varint(&c, false) };
		run.image = (uint32_t)pm_take_varint(&c, false);
		run.count = (uint32_t)pm_take_varint(&c, false);
		pm_push(runs, run);
	}
}

void pm_ledger_place_symbols(struct pm_profile *profile)
{
	PM_EACH(location, &profile->locations) {
		const struct pm_given_symbol *symbol =
			location->names
				? pm_table_find(&profile->ledger->given_symbols,
						(struct pm_ledger_place){ location->image->id,
									  location->offset })
				: NULL;
		if (symbol) {
			location->symbol_start = symbol->start;
			location->symbol_offset = symbol->offset;
		}
	}
	pm_table_deinit(&profile->ledger->given_symbols);
}
