#include "perfdata/wall_states.h"

// A sample stands for the running time since the one before. A longer stretch than this many
// periods was hidden from the sampling, as kernel code is from an ordinary user, and gets no stack.
#define MOST_PERIODS 8

struct life {
	struct pm_timekeeper *keeper;
	struct pm_interval now; // has no end yet; its state is unknown outside the thread's life
	uint64_t seen;		// the last time that it was known to run
	bool has_ended;
	const struct pm_mark *leaving, *last_sample, *early_wake;
	// Without switch records nothing says when a thread goes on, but samples tell how long it
	// ran. This much of that is not yet placed.
	int64_t credit;
};

static void change(struct life *life, enum pm_thread_state state, uint64_t time)
{
	struct pm_interval *now = &life->now;
	now->end = PM_MAX(time, now->start);
	if (now->end > now->start && now->state == PM_RUNNING) {
		pm_push(&life->keeper->unsampled, *now);
		life->credit -= (int64_t)PM_MIN(now->end - now->start, (uint64_t)INT32_MAX);
	} else if (now->end > now->start && now->state != PM_STATE_UNKNOWN) {
		life->keeper->take(life->keeper->context, *now);
	}
	now->start = now->end;
	now->state = state;
	now->wake = NULL;
}

// Gives the waiting running time to a sample, which came after it or else before.
static void attribute(struct life *life, const struct pm_mark *sample, bool came_after)
{
	struct pm_timekeeper *keeper = life->keeper;
	uint64_t total = 0;
	PM_EACH(piece, &keeper->unsampled)
		total += piece->end - piece->start;
	// Had more than a period followed the last sample, the clock would have ticked again.
	uint64_t most = came_after ? total / MOST_PERIODS : total;
	uint64_t own = !sample					 ? 0
		       : sample->length && most > sample->length ? sample->length
								 : total;
	uint64_t first_part = came_after ? total - own : own;
	PM_EACH(piece, &keeper->unsampled) {
		struct pm_interval first = *piece, second = *piece;
		first.end = second.start =
			piece->start + PM_MIN(first_part, piece->end - piece->start);
		first_part -= first.end - first.start;
		first.stack = came_after ? NULL : sample;
		second.stack = came_after ? sample : NULL;
		keeper->take(keeper->context, first);
		keeper->take(keeper->context, second);
	}
	keeper->unsampled.count = 0;
}

// It runs at the mark, and since then at the latest.
static void resume(struct life *life, const struct pm_mark *mark, bool just_now)
{
	struct pm_interval *now = &life->now;
	if (now->state != PM_RUNNING) {
		uint64_t earlier = just_now || life->keeper->has_switches || life->credit < 0
					   ? 0
					   : (uint64_t)life->credit;
		// No wake-up came, because the one on its way out was all that it needed.
		if (life->early_wake && now->state == PM_BLOCKED)
			now->state = PM_RUNNABLE;
		change(life, PM_RUNNING, mark->time - PM_MIN(earlier, mark->time));
		life->early_wake = NULL;
	}
	now->cpu = mark->cpu < 0 ? now->cpu : mark->cpu;
	life->seen = mark->time;
}

static void stop(struct life *life, const struct pm_mark *mark)
{
	const struct pm_mark *leaving = PM_TAKE(life->leaving);
	enum pm_thread_state state =
		leaving && leaving->state != PM_STATE_UNKNOWN ? leaving->state : mark->state;
	change(life, state == PM_RUNNABLE ? PM_RUNNABLE : PM_BLOCKED, mark->time);
	life->now.stack = leaving;
	if (life->early_wake && mark->time - life->early_wake->time > PM_SWITCH_NS)
		life->early_wake = NULL;
}

static void end(struct life *life, uint64_t time)
{
	change(life, PM_STATE_UNKNOWN, time);
	attribute(life, life->last_sample, false);
	*life = (struct life){ life->keeper, life->now, .has_ended = true };
}

// Returns false if the mark is outside any life of the thread.
static bool begin(struct life *life, const struct pm_mark *mark)
{
	struct pm_interval *now = &life->now;
	bool is_birth = mark->kind == PM_MARK_FORK || mark->kind == PM_MARK_EXEC;
	// Until its first switch after the start of a recording, a thread's state shows in that
	// switch.
	bool was_running = life->keeper->has_switches && mark->kind != PM_MARK_IN &&
			   mark->kind != PM_MARK_WAKE;
	if (life->has_ended && !is_birth)
		return false;
	now->start = life->seen = is_birth ? mark->time : life->keeper->recorded.first;
	now->state = mark->kind == PM_MARK_FORK ? PM_RUNNABLE
		     : is_birth || was_running	? PM_RUNNING
						: PM_BLOCKED;
	now->pid = is_birth ? mark->pid : now->pid;
	now->cpu = mark->cpu;
	now->stack = NULL;
	return true;
}

// Where switches are skipped, a gap that the samples do not fill is a wait that nothing told of.
static void infer_wait(struct life *life, const struct pm_mark *mark)
{
	uint64_t period = life->last_sample ? life->last_sample->length : 0;
	if (!life->keeper->skips_switches || life->now.state != PM_RUNNING || !period ||
	    (mark->time - life->seen) / MOST_PERIODS <= period)
		return;
	change(life, PM_BLOCKED, life->seen);
	life->now.stack = NULL;
}

static void note_sample(struct life *life, const struct pm_mark *mark)
{
	const struct pm_interval *now = &life->now;
	if (now->state != PM_RUNNING && now->start == life->seen && now->stack &&
	    mark->time - life->seen < PM_SWITCH_NS)
		return;
	int64_t period = (int64_t)PM_MIN(mark->length, (uint64_t)INT32_MAX);
	life->credit += period;
	resume(life, mark, false);
	change(life, PM_RUNNING, mark->time);
	// What is left of the first sample's period may lie before the recording.
	life->credit = life->last_sample ? PM_MAX(PM_MIN(life->credit, 2 * period), 0) : 0;
	attribute(life, mark, true);
	life->last_sample = mark;
}

static void note(struct life *life, const struct pm_mark *mark)
{
	struct pm_interval *now = &life->now;
	infer_wait(life, mark);
	switch (mark->kind) {
	case PM_MARK_SAMPLE:
		note_sample(life, mark);
		break;
	case PM_MARK_WAKE:
		life->early_wake = now->state == PM_RUNNING ? mark : NULL;
		if (now->state == PM_BLOCKED) {
			now->wake = mark;
			change(life, PM_RUNNABLE, mark->time);
		}
		break;
	case PM_MARK_IN:
	case PM_MARK_CHOSEN:
		if (now->state == PM_RUNNING) { // its switch out was lost
			change(life, PM_BLOCKED, life->seen);
			now->stack = PM_TAKE(life->leaving);
		}
		resume(life, mark, true);
		break;
	case PM_MARK_LEAVING:
	case PM_MARK_OUT:
		resume(life, mark, false);
		life->leaving = mark->kind == PM_MARK_LEAVING ? mark : life->leaving;
		if (mark->kind == PM_MARK_OUT || !life->keeper->has_switches)
			stop(life, mark);
		break;
	case PM_MARK_EXEC:
		resume(life, mark, false);
		change(life, PM_RUNNING, mark->time);
		attribute(life, PM_TAKE(life->last_sample), false);
		break;
	case PM_MARK_EXIT:
		resume(life, mark, false);
		end(life, mark->time);
		break;
	default:
		break;
	}
}

// A thread that runs when last seen may have been renumbered by an exec, or have lost its exit.
static void end_unseen(struct life *life, uint64_t latest)
{
	uint64_t period = life->last_sample ? life->last_sample->length : 0;
	bool vanished =
		life->now.state == PM_RUNNING && (latest - life->seen) / MOST_PERIODS > period;
	end(life, vanished && period ? life->seen : latest);
}

// Samples are all there is, so each stands for itself.
static void take_samples(struct pm_timekeeper *keeper, const struct pm_mark *const *marks,
			 size_t count)
{
	uint64_t last_sample = 0;
	for (const struct pm_mark *mark; count && (mark = *marks++); count--) {
		struct pm_interval interval = { .end = mark->time,
						.state = PM_BLOCKED,
						mark->pid,
						mark->tid,
						mark->cpu,
						mark };
		interval.start = mark->time - PM_MIN(mark->length, mark->time);
		if (mark->kind == PM_MARK_SAMPLE) {
			interval.state = PM_RUNNING;
			interval.start = PM_MAX(interval.start, last_sample);
			last_sample = mark->time;
		} else if (mark->kind != PM_MARK_WAITED) {
			continue;
		} else if (mark->time >= PM_NO_TIME) {
			interval.start = keeper->recorded.first;
			interval.end = interval.start + mark->length;
		}
		keeper->take(keeper->context, interval);
	}
}

static bool tells_state(const struct pm_mark *mark)
{
	return mark->kind != PM_MARK_FORK && mark->kind != PM_MARK_EXEC &&
	       mark->kind != PM_MARK_EXIT;
}

void pm_keep_time(struct pm_timekeeper *keeper, const struct pm_mark *const *marks, size_t count)
{
	if (keeper->has_only_waits) {
		take_samples(keeper, marks, count);
		return;
	}
	// A thread that only others name is not one of those recorded.
	size_t own = 0;
	while (own < count &&
	       (marks[own]->pid == -1 || (keeper->is_of_slice && !tells_state(marks[own]))))
		own++;
	if (own == count)
		return;
	struct life life = {
		keeper, .now = { .state = PM_STATE_UNKNOWN, marks[own]->pid, marks[own]->tid }
	};
	for (const struct pm_mark *mark; count && (mark = *marks++); count--) {
		if (mark->time >= PM_NO_TIME ||
		    (mark->kind == PM_MARK_CHOSEN && keeper->has_switches))
			continue;
		if (mark->kind == PM_MARK_FORK && life.now.state != PM_STATE_UNKNOWN)
			end_unseen(&life, mark->time);
		if (life.now.state != PM_STATE_UNKNOWN || begin(&life, mark))
			note(&life, mark);
	}
	end_unseen(&life, keeper->recorded.last);
}
