#include "slice/stops.h"

#include "perfdata/wall_marks.h"
#include "slice/survey.h"

static struct pm_error *note_record(void *context, const struct pm_record *record)
{
	struct pm_survey *survey = context;
	struct pm_sample_run run;
	enum pm_mark_kind kind = pm_mark_kind_of(record);
	if (record->type == PERF_RECORD_SAMPLE) {
		pm_run_start(&run, &survey->metadata.attrs, &record->body);
		kind = run.item.attr ? run.item.attr->wall_role : PM_MARK_NONE;
	} else {
		run.item = pm_other_item(&survey->metadata.attrs, record, &survey->progress);
	}
	const struct pm_item *item = &run.item;
	struct pm_stopped_thread *stop =
		kind && item->tid > 0 && item->time < survey->times.first &&
				pm_selects_origin(&survey->reading->selection, item)
			? pm_table_get(&survey->stops, item->tid)
			: NULL;
	if (!stop)
		return NULL;
	if (item->time >= PM_MAX(stop->stack, stop->switch_out))
		stop->pid = item->pid;
	if (kind == PM_MARK_LEAVING)
		stop->stack = PM_MAX(stop->stack, item->time);
	else if (kind == PM_MARK_OUT)
		stop->switch_out = PM_MAX(stop->switch_out, item->time);
	else if (kind == PM_MARK_SAMPLE)
		stop->ran = PM_MAX(stop->ran, item->time - PM_MIN(item->time, PM_SWITCH_NS));
	else if (kind == PM_MARK_EXIT)
		stop->exited = PM_MAX(stop->exited, item->time);
	else if (kind == PM_MARK_FORK || kind == PM_MARK_EXEC)
		stop->born = PM_MAX(stop->born, item->time);
	else if (kind == PM_MARK_IN)
		stop->ran = PM_MAX(stop->ran, item->time);
	return NULL;
}

struct pm_error *pm_find_stops(struct pm_survey *survey)
{
	pm_metadata_name_events(&survey->metadata);
	PM_EACH(attr, &survey->metadata.attrs.list)
		attr->name = pm_attr_name(attr, &survey->reading->profile->strings);
	if (pm_starved)
		return NULL;
	pm_wall_choose_roles(&(struct pm_wall){ 0 }, &survey->metadata, NULL);
	struct pm_error *err = pm_survey_again(survey, note_record);
	PM_EACH(stop, &survey->stops) {
		// A thread's last switch comes after its exit.
		stop->ran = stop->exited > stop->born ? UINT64_MAX : PM_MAX(stop->ran, stop->born);
		if (PM_MAX(stop->stack, stop->switch_out) > stop->ran)
			pm_needs_note_activity(
				&survey->needs,
				&(struct pm_item){ .pid = stop->pid, .tid = stop->key },
				(struct pm_range){ survey->times.first, survey->times.first });
	}
	return err;
}

bool pm_tells_of_stop(const struct pm_survey *survey, const struct pm_item *item)
{
	const struct pm_stopped_thread *stop = pm_table_find(&survey->stops, item->tid);
	if (!stop || item->time <= stop->ran)
		return false;
	return item->role == PM_ROLE_SAMPLE
		       ? item->attr->wall_role == PM_MARK_LEAVING && item->time == stop->stack
		       : item->time == stop->switch_out;
}
