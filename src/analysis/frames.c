#include "analysis/frames.h"

// The one object that has a function of this name.
struct home {
	const char *key;
	const char *object; // empty if there are several
};

struct homes {
	PM_TABLE(struct home) table;
};

// Folded stacks give no objects, so their functions join those of other inputs by name.
static void find_homes(struct homes *homes, const struct pm_profile *profile)
{
	bool needed = false;
	PM_EACH(location, &profile->locations)
		needed |= location->names && !pm_object_of(location->image);
	PM_EACH(location, &profile->locations) {
		const struct pm_object *object = needed ? pm_object_of(location->image) : NULL;
		for (uint32_t i = 0; object && i < location->line_count; i++) {
			struct home *home =
				pm_table_get(&homes->table, location->lines[i].function);
			if (home)
				home->object = !home->object || home->object == object->path
						       ? object->path
						       : pm_empty;
		}
	}
}

static enum pm_frame_kind kind_of(const struct pm_location *location, const struct pm_line *line)
{
	const struct pm_image *image = location->image;
	if (!pm_image_is_code(image))
		return *line->function == '[' ? PM_FRAME_OTHER : PM_FRAME_NATIVE;
	return pm_image_in_kernel(image)      ? PM_FRAME_KERNEL
	       : pm_image_is_generated(image) ? PM_FRAME_GENERATED
					      : PM_FRAME_NATIVE;
}

static void add_frames(struct pm_frames *frames, const struct homes *homes,
		       const struct pm_location *location, unsigned detail)
{
	const struct pm_object *object = pm_object_of(location->image);
	for (uint32_t i = 0; i < location->line_count; i++) {
		const struct pm_line *line = &location->lines[i];
		const struct home *home =
			object ? NULL : pm_table_find(&homes->table, line->function);
		struct pm_shown_frame *frame =
			pm_table_get(&frames->distinct,
				     (struct pm_frame_key){
					     .name = line->function,
					     .object = object ? object->path
						       : home ? home->object
							      : pm_empty,
					     .file = detail & PM_BY_LINE ? line->file : pm_empty,
					     .line = detail & PM_BY_LINE ? line->line : 0,
					     .inlined = detail & PM_INLINED_APART &&
							i + 1 < location->line_count,
				     });
		if (!frame)
			return;
		if (object || !frame->file)
			frame->kind = kind_of(location, line);
		if (!frame->file || !*frame->file)
			frame->file = line->file;
		pm_push(&frames->ids, (uint32_t)(frame - frames->distinct.at));
	}
}

bool pm_frames_init(struct pm_frames *frames, const struct pm_profile *profile, unsigned detail)
{
	*frames = (struct pm_frames){ .starts = PM_NEW(uint32_t, profile->locations.count + 1) };
	struct homes homes = { 0 };
	find_homes(&homes, profile);
	for (size_t i = 0; !pm_starved && i < profile->locations.count; i++) {
		add_frames(frames, &homes, &profile->locations.at[i], detail);
		frames->starts[i + 1] = (uint32_t)frames->ids.count;
	}
	pm_table_deinit(&homes.table);
	return !pm_starved;
}

void pm_frames_deinit(struct pm_frames *frames)
{
	pm_table_deinit(&frames->distinct);
	free(frames->ids.at);
	free(frames->starts);
}

struct pm_measure pm_measure(const struct pm_profile *profile, const struct pm_event *event,
			     enum pm_weight weight, const char *comm, int32_t tid)
{
	// A name that no thread has stays the caller's pointer, which equals none of theirs.
	for (size_t i = 0; comm && i < profile->threads.count; i++)
		if (strcmp(profile->threads.at[i].comm, comm) == 0)
			comm = profile->threads.at[i].comm;
	return (struct pm_measure){ event ? (size_t)(event - profile->events.at)
					  : pm_profile_main_event(profile),
				    weight, comm, tid };
}

const char *pm_measure_unit(const struct pm_profile *profile, const struct pm_measure *measure)
{
	return measure->weight == PM_WEIGHT_SAMPLES ? "samples"
						    : profile->events.at[measure->event].unit;
}
