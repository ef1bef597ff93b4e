#include "perfdata/history.h"

#include "base/sort.h"

static void set_name(struct pm_history *history, int32_t tid, uint64_t moment, const char *comm)
{
	struct pm_task *task = pm_table_get(&history->tasks, tid);
	if (task)
		pm_push(&task->names, (struct pm_name_version){ moment, comm });
}

static const char *last_name(const struct pm_history *history, int32_t tid)
{
	const struct pm_task *task = pm_table_find(&history->tasks, tid);
	return task && task->names.count ? task->names.at[task->names.count - 1].comm : NULL;
}

static uint64_t birth_time(const struct pm_history *history, const struct pm_change *change)
{
	return history->moments_are_times ? change->moment : 0;
}

static void apply_fork(struct pm_history *history, const struct pm_change *change)
{
	bool listed = change->kind == PM_CHANGE_LISTED_TASK;
	if (!listed || !last_name(history, change->tid))
		set_name(history, change->tid, change->moment,
			 last_name(history, change->parent_tid));
	if (listed || change->pid == change->parent_pid || change->pid != change->tid)
		return;
	struct pm_process *child = pm_table_get(&history->processes, change->pid);
	if (child)
		pm_process_fork(child, pm_table_find(&history->processes, change->parent_pid),
				change->moment, birth_time(history, change));
}

// perf_data_converter also takes a main thread's new name for an exec where the kernel may not
// have marked it.
static bool starts_run(const struct pm_history *history, const struct pm_change *change)
{
	const struct pm_process *process = pm_table_find(&history->processes, change->pid);
	bool marked = false;
	PM_EACH(attr, &history->files->metadata->attrs.list)
		marked |= attr->marks_exec;
	return change->pid == change->tid &&
	       (change->kind == PM_CHANGE_EXEC || !marked || !process || !process->has_mapped);
}

static void apply_comm(struct pm_history *history, const struct pm_change *change)
{
	enum pm_layout layout = history->files->profile->layout;
	bool clears = change->kind == PM_CHANGE_EXEC && layout != PM_AS_CONVERTER;
	bool restarts = !clears && layout != PM_BY_OBJECT && starts_run(history, change);
	struct pm_process *process =
		clears || restarts ? pm_table_get(&history->processes, change->pid) : NULL;
	if (process && clears)
		pm_process_exec(process, change->moment, birth_time(history, change));
	else if (process)
		pm_process_restart(process, change->moment);
	set_name(history, change->tid, change->moment, change->comm);
}

// perf_data_converter tells the kernel's maps by their pid alone.
static struct pm_process *owner_of_kernel_map(struct pm_history *history,
					      const struct pm_change *change)
{
	return history->files->profile->layout != PM_BY_OBJECT && change->pid > 0
		       ? pm_table_get(&history->processes, change->pid)
		       : &history->kernel;
}

static void apply(struct pm_history *history, const struct pm_change *change)
{
	struct pm_mapper mapper = { history->files, &history->spaces, history->moments_are_times };
	struct pm_process *process;
	switch (change->kind) {
	case PM_CHANGE_CODE_MAP:
	case PM_CHANGE_DATA_MAP:
		if ((process = pm_table_get(&history->processes, change->pid)))
			pm_process_map(process, &mapper, change);
		break;
	case PM_CHANGE_EXEC:
	case PM_CHANGE_RENAME:
		apply_comm(history, change);
		break;
	case PM_CHANGE_FORK:
	case PM_CHANGE_LISTED_TASK:
		apply_fork(history, change);
		break;
	default:
		if ((process = owner_of_kernel_map(history, change)))
			pm_kernel_map(process, &mapper, change);
	}
}

// The kernel's own map can reach over the modules, so it goes in before them.
static bool goes_first(const struct pm_history *history, const struct pm_change *change)
{
	return change->kind == PM_CHANGE_KERNEL_MAP && !history->kernel.versions.count &&
	       (history->files->profile->layout == PM_BY_OBJECT || change->pid <= 0) &&
	       pm_is_kernel_path(history->files->mapped.at[change->file].key.path);
}

void pm_history_advance(struct pm_history *history, uint64_t horizon)
{
	__auto_type waiting = &history->waiting;
	PM_AUTO_FREE struct pm_keyed *order = pm_alloc_raw(waiting->count, sizeof *order);
	size_t due = 0;
	for (size_t i = 0; order && i < waiting->count && !pm_starved; i++) {
		struct pm_change *change = &waiting->at[i];
		if (goes_first(history, change)) {
			change->moment = history->settled;
			apply(history, change);
		} else if (change->moment <= horizon) {
			order[due++] = (struct pm_keyed){ change->moment, i };
		}
	}
	pm_sort_keyed(order, due);
	for (size_t i = 0; i < due && !pm_starved; i++) {
		struct pm_change *change = &waiting->at[order[i].value];
		change->moment = PM_MAX(order[i].key, history->settled);
		apply(history, change);
		change->moment = order[i].key;
	}
	size_t kept = 0;
	PM_EACH(change, waiting)
		if (change->moment > horizon)
			waiting->at[kept++] = *change;
	waiting->count = kept;
	history->settled = horizon + (horizon < UINT64_MAX);
}

// The version in force at moment, or NULL before the first. Narrows the context to its time.
#define version_at(versions, moment, context)                                              \
	({                                                                                 \
		size_t next_ = pm_count_up_to(versions, since, moment);                    \
		if (next_ < (versions)->count)                                             \
			(context)->last =                                                  \
				PM_MIN((context)->last, (versions)->at[next_].since - 1);  \
		if (next_)                                                                 \
			(context)->since =                                                 \
				PM_MAX((context)->since, (versions)->at[next_ - 1].since); \
		next_ ? &(versions)->at[next_ - 1] : NULL;                                 \
	})

static struct pm_space_version spaces_at(const struct pm_process *process, uint64_t moment,
					 struct pm_context *context)
{
	const struct pm_space_version *version =
		process ? version_at(&process->versions, moment, context) : NULL;
	return version ? *version : (struct pm_space_version){ 0 };
}

struct pm_context pm_history_at(const struct pm_history *history, int32_t pid, int32_t tid,
				uint64_t moment)
{
	struct pm_context context = { .last = UINT64_MAX };
	context.kernel = spaces_at(&history->kernel, moment, &context).space;
	struct pm_space_version user =
		spaces_at(pm_table_find(&history->processes, pid), moment, &context);
	context.user = user.space;
	context.before_exec = user.before_exec;
	context.run_start = user.run_start;
	context.main_mapping = user.main_mapping;
	const struct pm_task *task = pm_table_find(&history->tasks, tid);
	const struct pm_name_version *name =
		task ? version_at(&task->names, moment, &context) : NULL;
	context.comm = name ? name->comm : NULL;
	return context;
}

void pm_history_deinit(struct pm_history *history)
{
	PM_EACH(process, &history->processes)
		pm_free(process->versions.at);
	PM_EACH(task, &history->tasks)
		pm_free(task->names.at);
	pm_table_deinit(&history->processes);
	pm_table_deinit(&history->tasks);
	pm_free(history->kernel.versions.at);
	pm_free(history->spaces.pieces.at);
	pm_free(history->waiting.at);
}
