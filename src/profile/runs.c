// The processes of a profile that is laid out by process, and the rows of each.
#include "base/sort.h"
#include "profile/profile.h"

static int by_first_sample(const void *left, const void *right)
{
	const struct pm_run *a = left, *b = right;
	return PM_COMPARE(a->key.input, b->key.input) ?: PM_COMPARE(a->first_moment, b->first_moment) ?:
		PM_COMPARE(a->first_position, b->first_position) ?: PM_COMPARE(a->key.pid, b->key.pid);
}

struct run_entry {
	struct pm_run_key key;
	size_t run;
};

struct turns {
	int32_t key; // pid
	uint32_t count;
};

static void number_turns(struct pm_profile *profile)
{
	PM_TABLE(struct turns) by_pid = { 0 };
	PM_EACH(run, &profile->runs) {
		struct turns *turns = pm_table_get(&by_pid, run->shown.pid);
		run->shown.turn = turns ? ++turns->count : 0;
	}
	pm_table_deinit(&by_pid);
}

void pm_profile_index_runs(struct pm_profile *profile)
{
	PM_TABLE(struct run_entry) index = { 0 };
	PM_AUTO_FREE size_t *run_of_thread = PM_NEW(size_t, profile->threads.count);
	uint32_t *rows = pm_profile_alloc(profile, profile->rows.count * sizeof *rows);
	pm_sort(&profile->runs, by_first_sample);
	PM_EACH(run, &profile->runs) {
		struct run_entry *entry = pm_table_get(&index, run->key);
		if (entry)
			entry->run = (size_t)(run - profile->runs.at);
	}
	for (size_t i = 0; run_of_thread && i < profile->threads.count; i++) {
		const struct run_entry *entry = pm_table_find(&index, profile->threads.at[i].run);
		run_of_thread[i] = entry ? entry->run : 0;
	}
	pm_table_deinit(&index);
	if (pm_starved || !run_of_thread || !profile->runs.count)
		return;

	PM_EACH(row, &profile->rows)
		profile->runs.at[run_of_thread[row->key.thread]].row_count++;
	PM_EACH(run, &profile->runs) {
		run->rows = rows;
		rows += run->row_count;
		run->row_count = 0;
	}
	for (uint32_t i = 0; i < profile->rows.count; i++) {
		struct pm_run *run =
			&profile->runs.at[run_of_thread[profile->rows.at[i].key.thread]];
		run->rows[run->row_count++] = i;
	}
	size_t kept = 0;
	PM_EACH(run, &profile->runs)
		if (run->row_count)
			profile->runs.at[kept++] = *run;
	profile->runs.count = kept;
	number_turns(profile);
}

const struct pm_process_run *pm_profile_process(const struct pm_profile *profile, size_t index)
{
	return index < profile->runs.count ? &profile->runs.at[index].shown : NULL;
}
