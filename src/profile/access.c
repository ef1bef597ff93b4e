// The public view of the model.
#include "profile/profile.h"

#define ITEM(vector, index) ((index) < (vector).count ? &(vector).at[index] : NULL)

const struct pm_summary *pm_profile_summary(const struct pm_profile *profile)
{
	return &profile->summary;
}

const struct pm_event *pm_profile_event(const struct pm_profile *profile, size_t index)
{
	return ITEM(profile->events, index);
}

size_t pm_profile_main_event(const struct pm_profile *profile)
{
	// perf_data_converter's default is its last event, which is often perf's dummy.
	const struct pm_event *usual = &profile->events.at[profile->default_event];
	bool is_prescribed = profile->is_verbatim || profile->layout == PM_AS_CONVERTER;
	if (*usual->pprof_type && (usual->samples || usual->period || is_prescribed))
		return profile->default_event;
	for (size_t i = 0; i < profile->events.count; i++)
		if (profile->events.at[i].samples)
			return i;
	return profile->default_event;
}

const struct pm_object *pm_profile_object(const struct pm_profile *profile, size_t index)
{
	return index < profile->used_images.count ? &profile->used_images.at[index]->object : NULL;
}

const char *pm_profile_warning(const struct pm_profile *profile, size_t index)
{
	return index < profile->warnings.count ? profile->warnings.at[index].key : NULL;
}

const struct pm_trust *pm_profile_trust(const struct pm_profile *profile, enum pm_trust_scope scope)
{
	const struct pm_trust *of_main = &profile->assessments[PM_TRUST_MAIN_EVENT].trust;
	return scope == PM_TRUST_MAIN_EVENT && of_main->advice
		       ? of_main
		       : &profile->assessments[PM_TRUST_ALL_EVENTS].trust;
}

const struct pm_stop *pm_trust_stop(const struct pm_trust *trust, size_t index)
{
	return ITEM(((const struct pm_assessment *)trust)->stops, index);
}

const struct pm_gap *pm_trust_gap(const struct pm_trust *trust, size_t index)
{
	return ITEM(((const struct pm_assessment *)trust)->gaps, index);
}

bool pm_profile_sample(const struct pm_profile *profile, size_t index, struct pm_sample *out)
{
	const struct pm_row *row = ITEM(profile->rows, index);
	if (!row)
		return false;
	const struct pm_thread *thread = &profile->threads.at[row->key.thread];
	*out = (struct pm_sample){
		.event = row->key.event,
		.comm = thread->comm,
		.pid = thread->pid,
		.tid = thread->tid,
		.count = (int64_t)row->count,
		.period = (int64_t)row->period,
		.stack = row->key.stack,
		.inferred = row->key.inferred,
		.cpu = (int32_t)thread->cpu,
		.time_ns = row->key.time,
	};
	out->labels = pm_labels_of(thread, &out->label_count);
	return true;
}

size_t pm_profile_stack(const struct pm_profile *profile, uint32_t stack, struct pm_frame *frames,
			size_t capacity)
{
	size_t count = 0;
	for (; stack && stack < profile->stacks.count; stack = profile->stacks.at[stack].parent) {
		const struct pm_location *location = pm_leaf(profile, stack);
		const struct pm_object *object = pm_object_of(location->image);
		for (uint32_t i = 0; i < location->line_count; i++, count++) {
			if (count < capacity)
				frames[count] = (struct pm_frame){
					.function = location->lines[i].function,
					.file = location->lines[i].file,
					.line = location->lines[i].line,
					.inlined = i + 1 < location->line_count,
					.object = object,
					.offset = object ? location->offset : 0,
				};
		}
	}
	return count;
}
