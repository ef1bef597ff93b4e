#include "slice/needs.h"

#include "base/sort.h"

#include <stdio.h>

void pm_needs_note_activity(struct pm_needs *needs, const struct pm_item *item,
			    struct pm_range times)
{
	struct pm_id_needs *id = pm_table_get(&needs->ids, item->tid);
	if (!id)
		return;
	if (id->activity && needs->activities.at[id->activity - 1].pid == item->pid)
		pm_range_join(&needs->activities.at[id->activity - 1].times, times);
	else if (pm_push(&needs->activities, (struct pm_activity){ item->pid, item->tid, times }))
		id->activity = (uint32_t)needs->activities.count;
}

static void pin(struct pm_needs *needs, struct pm_pin record)
{
	struct pm_pin *pinned = pm_table_get(&needs->pins, record.key);
	if (pinned)
		*pinned = record;
}

static void note_map(struct pm_needs *needs, const struct pm_record *record,
		     const struct pm_change *change)
{
	const struct pm_mapped_file *file = &needs->files->mapped.at[change->file];
	struct pm_pin map = { pm_fingerprint(record), change->moment };
	if (pm_extend(&needs->last_maps, (size_t)change->file + 1) &&
	    map.moment >= needs->last_maps.at[change->file].moment)
		needs->last_maps.at[change->file] = map;
	if (change->kind != PM_CHANGE_CODE_MAP)
		return;
	// A jitdump names its process's code whenever it is mapped. And the perf map of a process
	// that generates code cannot be another's.
	struct pm_id_needs *id = file->anonymous ? pm_table_get(&needs->ids, change->pid) : NULL;
	if (id ? !id->generates_code : pm_is_jitdump_path(file->key.path))
		pin(needs, map);
	if (id)
		id->generates_code = true;
}

static void note_birth(struct pm_needs *needs, const struct pm_change *change)
{
	struct pm_id_needs *id = pm_table_get(&needs->ids, change->tid);
	if (!id)
		return;
	id->last_birth = PM_MAX(id->last_birth, change->moment);
	if (change->kind == PM_CHANGE_EXEC)
		return;
	id->activity = 0;

	pm_push(&needs->births, (struct pm_birth){ change->tid, change->parent_pid,
						   change->parent_tid, change->moment });
}

void pm_needs_note_change(struct pm_needs *needs, const struct pm_record *record,
			  const struct pm_change *change)
{
	if (change->kind == PM_CHANGE_FORK || change->kind == PM_CHANGE_EXEC)
		note_birth(needs, change);
	else if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2)
		note_map(needs, record, change);
}

// perf lists the build id of the last file at a path. Without that file's map, the id would pass
// for that of the one which it replaced.
static void pin_replacements(struct pm_needs *needs)
{
	const struct pm_files *files = needs->files;
	PM_EACH(file, &files->mapped) {
		const struct pm_file_key *key = &file->key;
		const struct pm_path_holder *holder = pm_table_find(
			&files->holders,
			(struct pm_path_key){ key->path, key->inode.major, key->inode.minor });
		if (holder && &files->mapped.at[holder->file] != file &&
		    holder->file < needs->last_maps.count &&
		    pm_table_find(&files->metadata->build_ids, key->path))
			pin(needs, needs->last_maps.at[holder->file]);
	}
}

static void need(struct pm_needs *needs, int32_t number, struct pm_range use)
{
	struct pm_id_needs *id = pm_table_get(&needs->ids, number);
	if (!id)
		return;
	if (!id->needed || use.first < id->first_use) {
		id->first_use = use.first;
		id->window.first = 0;
	}
	id->needed = true;
	id->window.last = PM_MAX(id->window.last, use.last);
	// A later program with this pid may have written over its perf map.
	if (id->generates_code && id->last_birth > id->window.last)
		id->window.last = UINT64_MAX;
	needs->horizon = PM_MAX(needs->horizon, id->window.last);
}

// Going back in time meets each child before its parent's own birth.
static void need_ancestors(struct pm_needs *needs)
{
	size_t count = needs->births.count;
	PM_AUTO_FREE struct pm_keyed *order = pm_alloc_raw(count, sizeof *order);
	if (!order)
		return;
	for (size_t i = 0; i < count; i++)
		order[i] = (struct pm_keyed){ needs->timed ? needs->births.at[i].time : 0, i };
	pm_sort_keyed(order, count);
	while (count--) {
		const struct pm_birth *birth = &needs->births.at[order[count].value];
		uint64_t time = order[count].key;
		struct pm_id_needs *child = pm_table_find(&needs->ids, birth->tid);
		if (!child || !child->needed || !pm_range_has(child->window, time))
			continue;
		if (time <= child->first_use)
			child->window.first = time;
		need(needs, birth->parent_pid, (struct pm_range){ time, time });
		need(needs, birth->parent_tid, (struct pm_range){ time, time });
	}
}

bool pm_selects_name(const struct pm_selection *selection, const struct pm_context *context,
		     int32_t tid)
{
	char unnamed[sizeof ":-2147483648"] = "swapper";
	if (!context->comm && tid)
		snprintf(unnamed, sizeof unnamed, ":%d", tid);
	return pm_selects_comm(selection, context->comm ?: unnamed);
}

static bool is_ever_named(const struct pm_selection *selection, const struct pm_history *names,
			  int32_t tid, struct pm_range moments)
{
	for (uint64_t moment = moments.first;;) {
		struct pm_context context = pm_history_at(names, -1, tid, moment);
		if (pm_selects_name(selection, &context, tid))
			return true;
		if (context.last >= moments.last)
			return false;
		moment = context.last + 1;
	}
}

void pm_needs_settle(struct pm_needs *needs, struct pm_range times,
		     const struct pm_selection *selection, const struct pm_history *names)
{
	needs->timed = names->moments_are_times;
	needs->horizon = needs->timed ? times.last : UINT64_MAX;
	PM_EACH(activity, &needs->activities) {
		struct pm_range active = { PM_MAX(activity->times.first, times.first),
					   PM_MIN(activity->times.last, times.last) };
		if (active.first > active.last ||
		    (selection->comms &&
		     !is_ever_named(selection, names, activity->tid,
				    needs->timed ? active : (struct pm_range){ 0, UINT64_MAX })))
			continue;
		struct pm_range use = { active.first, times.last };
		need(needs, activity->pid, use);
		need(needs, activity->tid, use);
	}
	need_ancestors(needs);
	pin_replacements(needs);
	PM_EACH(pinned, &needs->pins)
		needs->horizon = PM_MAX(needs->horizon, pinned->moment);
}

// A thread's chain comes as it leaves the kernel, so only its first after the slice can be for it.
void pm_needs_note_late_chain(struct pm_needs *needs, const struct pm_item *chain)
{
	struct pm_id_needs *id = pm_table_find(&needs->ids, chain->tid);
	if (id && (!id->last_chain || chain->time < id->last_chain))
		id->last_chain = chain->time;
}

bool pm_needs_chain(const struct pm_needs *needs, const struct pm_item *chain,
		    struct pm_range times)
{
	const struct pm_id_needs *id = pm_table_find(&needs->ids, chain->tid);
	return id && id->needed &&
	       (pm_range_has(times, chain->time) || chain->time == id->last_chain);
}

bool pm_needs_change(const struct pm_needs *needs, const struct pm_record *record,
		     const struct pm_item *item)
{
	uint64_t time = needs->timed ? item->time : 0;
	if (item->role == PM_ROLE_MACHINE)
		return time <= needs->horizon;
	const struct pm_id_needs *id =
		pm_table_find(&needs->ids, item->role == PM_ROLE_MAP ? item->pid : item->tid);
	if (id && id->needed && pm_range_has(id->window, time))
		return true;
	return item->role == PM_ROLE_MAP && needs->pins.count &&
	       pm_table_find(&needs->pins, pm_fingerprint(record));
}

void pm_needs_deinit(struct pm_needs *needs)
{
	pm_table_deinit(&needs->ids);
	pm_table_deinit(&needs->pins);
	free(needs->activities.at);
	free(needs->births.at);
	free(needs->last_maps.at);
}
