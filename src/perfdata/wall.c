// A wall-clock profile: each thread's marks become intervals, and those become rows.
#include "base/sort.h"
#include "perfdata/scan.h"
#include "perfdata/wall_states.h"

struct copied {
	uint32_t under[PM_STATE_UNKNOWN]; // a stack's copy below each state's frame, or 0
};

struct waker_frame {
	const char *key; // the waker's name
	uint32_t site;
};

struct builder {
	struct pm_scan *scan;
	struct pm_tally *tally; // the calling thread's, which gets all rows
	struct pm_timekeeper keeper;
	uint32_t roots[PM_STATE_UNKNOWN];
	struct copied **copies; // by worker and stack
	PM_VECTOR(uint32_t) path;
	PM_TABLE(struct waker_frame) wakers;
	PM_VECTOR(const struct pm_mark *) marks; // of one thread
};

static void builder_deinit(struct builder *builder)
{
	for (size_t i = 0; builder->copies && i < pm_pool_size(builder->scan->shared.reading->pool);
	     i++)
		free(builder->copies[i]);
	free(builder->copies);
	free(builder->keeper.unsampled.at);
	free(builder->path.at);
	free(builder->marks.at);
	pm_table_deinit(&builder->wakers);
}

static uint32_t site_named(struct builder *builder, const char *name)
{
	struct pm_profile *profile = builder->scan->shared.reading->profile;
	const struct pm_line line = { .function = name, .symbol = name, .file = pm_empty };
	return pm_table_id(
		&builder->tally->sites,
		(struct pm_site_key){ 0, PM_UNKNOWN_IMAGE, pm_profile_names(profile, &line, 1) });
}

static uint32_t copy_stack(struct builder *builder, const struct pm_mark *mark,
			   enum pm_thread_state state)
{
	const struct pm_tally *from = &builder->scan->shared.reading->tallies[mark->worker];
	struct copied *copies = builder->copies[mark->worker];
	uint32_t node = mark->stack;
	copies->under[state] = builder->roots[state];
	for (; node && !copies[node].under[state]; node = from->stacks.nodes.at[node].key.parent)
		pm_push(&builder->path, node);
	uint32_t copy = copies[node].under[state];
	while (builder->path.count) {
		node = builder->path.at[--builder->path.count];
		struct pm_site_key site = from->sites.at[from->stacks.nodes.at[node].key.label].key;
		copy = copies[node].under[state] = pm_tree_child(
			&builder->tally->stacks, copy, pm_table_id(&builder->tally->sites, site));
	}
	return copy;
}

static uint64_t moment_at(const struct pm_history *history, uint64_t time)
{
	return history->moments_are_times ? time : UINT64_MAX - 1;
}

static const char *name_waker(struct builder *builder, const struct pm_mark *wake)
{
	const struct pm_shared *shared = &builder->scan->shared;
	struct pm_strings *strings = &shared->reading->profile->strings;
	if (wake->waker.tid <= PM_WOKEN_BY_INTERRUPT)
		return pm_intern(strings, wake->waker.tid ? "another process" : "interrupt");
	return pm_history_at(&shared->history, wake->waker.pid, wake->waker.tid,
			     moment_at(&shared->history, wake->time))
			       .comm
		       ?: pm_intern_format(strings, ":%d", wake->waker.tid);
}

static uint32_t add_waker(struct builder *builder, uint32_t stack, const char *name)
{
	struct waker_frame *frame = pm_table_get(&builder->wakers, name);
	if (frame && !frame->site)
		frame->site = site_named(
			builder, pm_intern_format(&builder->scan->shared.reading->profile->strings,
						  "[woken by %s]", name));
	return frame ? pm_tree_child(&builder->tally->stacks, stack, frame->site) : stack;
}

static void add_interval(void *context, struct pm_interval interval)
{
	struct builder *builder = context;
	const struct pm_shared *shared = &builder->scan->shared;
	struct pm_worker *worker = &builder->scan->workers[pm_worker()];
	uint64_t start = PM_MAX(interval.start, shared->times.first),
		 end = PM_MIN(interval.end, shared->times.last);
	if (start >= end)
		return;
	const struct pm_occasion occasion = {
		.attr = shared->wall->attr,
		.time = start,
		.moment = moment_at(&shared->history, start),
		.pid = interval.pid,
		.tid = interval.tid,
		.cpu = (uint32_t)interval.cpu,
		.woken_by = interval.wake ? name_waker(builder, interval.wake) : NULL,
		.woken_by_tid = interval.wake ? PM_MAX(interval.wake->waker.tid, 0) : 0,
	};
	struct pm_row_key row;
	if (pm_starved || !pm_worker_row(worker, shared, &occasion, &row))
		return;
	pm_reading_time(shared->reading, worker->census,
			PM_MIN(end, builder->keeper.recorded.last));
	row.stack = builder->roots[interval.state];
	if (interval.stack) {
		row.stack = copy_stack(builder, interval.stack, interval.state);
		row.inferred = interval.stack->inferred + !!interval.stack->inferred;
		if (shared->book.first_serial)
			row.serial =
				(uint32_t)shared->book.first_serial + interval.stack->order / 2;
	}
	if (occasion.woken_by)
		row.stack = add_waker(builder, row.stack, occasion.woken_by);
	pm_tally_add(builder->tally, row, 1, end - start);
}

// Tracepoints number threads as the kernel does, and perf as its own pid namespace does.
static void renumber(struct pm_wall *wall)
{
	struct pm_marks *all = &wall->marks[wall->count - 1];
	for (struct pm_marks *marks = wall->marks; marks < all; marks++)
		PM_EACH(pair, &marks->renumbered) {
			struct pm_tid_pair *known = pm_table_get(&all->renumbered, pair->key);
			if (known)
				*known = *pair;
		}
	for (struct pm_marks *marks = wall->marks; all->renumbered.count && marks < all; marks++)
		PM_EACH(mark, &marks->list)
			if (mark->pid == -1) {
				const struct pm_tid_pair *pair =
					pm_table_find(&all->renumbered, mark->tid);
				mark->tid = pair ? pair->tid : 0;
			}
}

static const struct pm_mark *mark_of(const struct pm_wall *wall, struct pm_keyed item)
{
	return &wall->marks[item.value >> 48].list.at[item.value << 16 >> 16];
}

static int by_time(const void *left, const void *right)
{
	const struct pm_mark *a = *(void *const *)left, *b = *(void *const *)right;
	// Marks of one place in the file are in one list.
	return PM_COMPARE(a->time, b->time) ?: PM_COMPARE(a->order, b->order) ?: PM_COMPARE(a, b);
}

static void add_threads(struct builder *builder, const struct pm_wall *wall)
{
	const struct pm_selection *selection = &builder->scan->shared.reading->selection;
	PM_AUTO_FREE PM_VECTOR(struct pm_keyed) by_tid = { 0 };
	for (uint64_t i = 0; i < wall->count; i++)
		PM_EACH(mark, &wall->marks[i].list)
			if (mark->tid > 0 && pm_ranges_pass(&selection->tids, (uint32_t)mark->tid))
				pm_push(&by_tid,
					(struct pm_keyed){
						(uint32_t)mark->tid,
						i << 48 | (uint64_t)(mark -
								     wall->marks[i].list.at) });
	pm_sort_keyed(by_tid.at, by_tid.count);
	for (size_t i = 0; i < by_tid.count && !pm_starved; i++) {
		pm_push(&builder->marks, mark_of(wall, by_tid.at[i]));
		if (i + 1 < by_tid.count && by_tid.at[i + 1].key == by_tid.at[i].key)
			continue;
		pm_sort(&builder->marks, by_time);
		pm_keep_time(&builder->keeper, builder->marks.at, builder->marks.count);
		builder->marks.count = 0;
	}
}

static bool has_role(const struct pm_wall *wall, enum pm_mark_kind role)
{
	return wall->roles >> role & 1;
}

static bool skips_switches(const struct pm_wall *wall)
{
	bool skips = false;
	for (size_t i = 0; i < wall->count; i++)
		skips |= wall->marks[i].skips_switches;
	return skips && !wall->has_switches;
}

static struct pm_range recorded_times(const struct pm_scan *scan)
{
	const struct pm_wall *wall = scan->shared.wall;
	struct pm_range samples = scan->sample_times, cut = scan->mark.times;
	struct pm_range times = { PM_MIN(samples.first, wall->span.first),
				  PM_MAX(samples.last, wall->span.last) };
	// perf follows whole CPUs while it lists their processes, well before it takes samples.
	if (wall->is_cpu_wide && has_role(wall, PM_MARK_LEAVING) && samples.last)
		times.first = samples.first;
	if (pm_is_slice(&scan->mark))
		return (struct pm_range){ cut.first ?: times.first,
					  cut.last < UINT64_MAX ? cut.last : times.last };
	return times;
}

static struct pm_error *check_enough(const struct pm_scan *scan, const struct pm_timekeeper *keeper)
{
	const struct pm_wall *wall = scan->shared.wall;
	const char *cause = NULL;
	// HiPerf's rate applies to all its events, so its users cannot help it.
	if (keeper->skips_switches && scan->shared.metadata.dialect.kind != PM_DIALECT_HIPERF)
		cause = "it sampled only some of its context switches";
	for (size_t i = 0; i < wall->count; i++) {
		PM_EACH(mark, &wall->marks[i].list)
			if (keeper->has_only_waits && mark->kind == PM_MARK_SAMPLE && !mark->length)
				cause = "its samples stand for no known time";
			else if (keeper->has_only_waits && mark->time >= PM_NO_TIME &&
				 pm_selects_by_time(&scan->shared.reading->selection))
				cause = "its off-CPU samples are sums, which --time cannot split";
	}
	if (!wall->has_switches && !has_role(wall, PM_MARK_LEAVING) &&
	    !has_role(wall, PM_MARK_WAITED))
		cause = "it does not say when its threads stop";
	else if (!(wall->attr->sample_type & PERF_SAMPLE_TIME))
		cause = "its samples have no time";
	return cause ? pm_error_no_wall(scan->shared.metadata.source->name, cause) : NULL;
}

void pm_wall_take_stitched(void *context, size_t worker, struct pm_row_key row)
{
	struct pm_mark *mark = &((struct pm_wall *)context)->marks[worker].list.at[row.time];
	mark->stack = row.stack;
	mark->inferred = (uint16_t)PM_MIN(row.inferred, UINT16_MAX);
}

struct pm_error *pm_add_wall_rows(struct pm_scan *scan)
{
	static const char *const names[] = { "[running]", "[runnable]", "[blocked]" };
	struct pm_reading *reading = scan->shared.reading;
	struct pm_wall *wall = scan->shared.wall;
	size_t worker_count = pm_pool_size(reading->pool);
	bool has_only_waits = has_role(wall, PM_MARK_WAITED) && !has_role(wall, PM_MARK_LEAVING);
	struct pm_range recorded = recorded_times(scan), *selected = &scan->shared.times;
	*selected = pm_selected_times(&reading->selection,
				      scan->sample_times.last ? scan->sample_times : recorded);
	if (!has_only_waits) // a sample's period may start before the recording
		selected->first = PM_MAX(selected->first, recorded.first);
	PM_CLEANUP(builder_deinit)
	struct builder builder = {
		.scan = scan,
		.tally = &reading->tallies[pm_worker()],
		.keeper = { .recorded = recorded,
			    .has_switches = wall->has_switches,
			    .has_only_waits = has_only_waits,
			    .skips_switches = skips_switches(wall),
			    .is_of_slice = pm_is_slice(&scan->mark),
			    .take = add_interval,
			    .context = &builder },
		.copies = pm_alloc(worker_count, sizeof(void *)),
	};
	struct pm_error *err = check_enough(scan, &builder.keeper);
	if (err)
		return err;
	if (builder.keeper.skips_switches)
		pm_profile_warn(
			reading->profile,
			"%s: sampled only some of its context switches, so some waits lack a stack or have an earlier wait's; record with a higher -f",
			reading->source->name);
	for (size_t i = 0; builder.copies && i < worker_count; i++)
		builder.copies[i] = PM_NEW(struct copied, reading->tallies[i].stacks.nodes.count);
	for (size_t state = 0; state < PM_COUNT(names); state++)
		builder.roots[state] = pm_tree_child(
			&builder.tally->stacks, 0,
			site_named(&builder, pm_intern(&reading->profile->strings, names[state])));
	renumber(wall);
	if (pm_worker_start(&scan->workers[pm_worker()], &scan->shared))
		add_threads(&builder, wall);
	return pm_error_settle(NULL);
}
