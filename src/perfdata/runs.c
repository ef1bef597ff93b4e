#include "perfdata/runs.h"

void pm_runs_note(struct pm_seen_runs *runs, struct pm_run_key key, struct pm_run_sample sample)
{
	struct pm_seen_run *run = pm_table_get(&runs->table, key);
	if (!run)
		return;
	if (!run->seen || (PM_COMPARE(sample.moment, run->first.moment)
				   ?: PM_COMPARE(sample.position, run->first.position)) < 0)
		run->first = sample;
	run->last_time = PM_MAX(run->last_time, sample.time);
	run->seen = true;
}

void pm_runs_join(struct pm_seen_runs *all, const struct pm_seen_runs *part)
{
	PM_EACH(run, &part->table) {
		pm_runs_note(all, run->key, run->first);
		pm_runs_note(
			all, run->key,
			(struct pm_run_sample){ run->last_time, UINT64_MAX, UINT64_MAX, false });
	}
}

static uint32_t main_mapping(const struct pm_seen_run *run, const struct pm_history *history)
{
	int32_t pid = run->key.pid;
	struct pm_context context = pm_history_at(history, pid, pid, run->first.moment);
	if (context.main_mapping)
		return context.main_mapping;
	if (run->first.in_kernel && !pid && history->kernel.now.mappings.main)
		return history->kernel.now.mappings.main;
	// pprof takes the first mapping for the program, so one stands in for it.
	struct pm_profile *profile = history->files->profile;
	struct pm_mapping stand_in = { .limit = 1 };
	if (run->first.in_kernel && context.comm) {
		stand_in.name = context.comm;
		stand_in.build_id = pm_build_id_string(
			profile, &history->files->metadata->source->kernel_build_id);
	}
	return pm_add_mapping(profile, stand_in);
}

void pm_runs_publish(const struct pm_seen_runs *runs, const struct pm_history *history)
{
	PM_EACH(run, &runs->table)
		pm_push(&history->files->profile->runs,
			(struct pm_run){
				.shown = { run->key.pid, 0, run->first.time, run->last_time },
				.key = run->key,
				.first_moment = run->first.moment,
				.first_position = run->first.position,
				.main_mapping = main_mapping(run, history),
			});
}
