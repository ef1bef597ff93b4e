// Says why a recording's samples do not count for the binary.
#include "fdo/fdo.h"

#include <inttypes.h>

// The recorded image with the most samples, of those with at least and at most this likeness.
static const struct pm_image *busiest(const struct pm_fdo *fdo, enum pm_likeness least,
				      enum pm_likeness most)
{
	const struct pm_image *best = NULL;
	PM_EACH(entry, &fdo->profile->images) {
		const struct pm_image *image = entry->image;
		enum pm_likeness likeness = pm_target_likeness(&fdo->target, image);
		if (pm_image_is_code(image) && likeness >= least && likeness <= most &&
		    (!best || image->object.samples > best->object.samples))
			best = image;
	}
	return best;
}

static struct pm_error *wrong_build(const struct pm_fdo *fdo, const struct pm_image *recorded)
{
	static const char remedy[] = "give the binary that was recorded, or record this one";
	char own[PM_BUILD_ID_TEXT_SIZE], other[PM_BUILD_ID_TEXT_SIZE];
	if (!recorded->key.build_id.size)
		return pm_error_new(
			PM_ERROR_NOT_FOUND,
			"%s: may be the wrong build, as %s has no build id for %s, which has been replaced; record again, or insist with --match",
			fdo->target.path, fdo->name, recorded->object.path);
	pm_build_id_text(&fdo->target.code->build_id, own);
	return pm_error_new(PM_ERROR_NOT_FOUND,
			    "%s: has the wrong build id, %s, as %s ran %s with %s; %s",
			    fdo->target.path, *own ? own : "none", fdo->name, recorded->object.path,
			    pm_build_id_text(&recorded->key.build_id, other), remedy);
}

struct pm_error *pm_fdo_explain_absence(const struct pm_fdo *fdo)
{
	if (!fdo->maps.samples)
		return pm_error_new(
			PM_ERROR_NOT_FOUND,
			"%s: has no samples to count; record for longer, or select more",
			fdo->name);
	const struct pm_image *same = busiest(fdo, PM_SAME_NAME, PM_SAME_BUILD);
	const struct pm_image *other = busiest(fdo, PM_OTHER_BUILD, PM_OTHER_BUILD);
	if (other && (!same || other->object.samples))
		return wrong_build(fdo, other);
	const struct pm_image *top = busiest(fdo, PM_UNRELATED, PM_UNRELATED);
	bool has_top = top && top->object.samples;
	return pm_error_new(PM_ERROR_NOT_FOUND, "%s: has no samples in %s%s%s%s; %s", fdo->name,
			    fdo->target.path ?: "what --match selects",
			    same || fdo->target.pattern
				    ? ""
				    : ", as it maps nothing with that build id or name",
			    has_top ? ", and most in " : "", has_top ? top->object.path : "",
			    same ? "record for longer, or while it is busy"
				 : "give a binary that perfmill info lists");
}

void pm_fdo_warn_of_other_builds(struct pm_fdo *fdo)
{
	int64_t samples = 0;
	PM_EACH(entry, &fdo->profile->images)
		if (pm_target_likeness(&fdo->target, entry->image) == PM_OTHER_BUILD)
			samples += entry->image->object.samples;
	if (samples && fdo->maps.matched_samples)
		pm_profile_warn(fdo->profile,
				"%s: %" PRId64 " samples are left out, as they are of other builds "
				"of %s; convert them with their own binary",
				fdo->name, samples, fdo->target.path);
}
