// Lost samples as frames, as perf_data_converter shows them.
#include "base/text.h"
#include "perfdata/scan.h"

#define LOST_ADDRESS 0x9000000000000000

// From 6.1 on, perf tells each event's losses itself, and those include the kernel's.
static uint32_t counted_record_type(const char *perf_version)
{
	struct pm_text text = { perf_version, strlen(perf_version) };
	uint64_t major, minor;
	bool restates = pm_take_decimal(&text, &major) && pm_take_prefix(&text, ".") &&
			pm_take_decimal(&text, &minor) && (major > 6 || (major == 6 && minor));
	return restates ? PERF_RECORD_LOST_SAMPLES : PERF_RECORD_LOST;
}

void pm_add_lost_frames(struct pm_scan *scan)
{
	struct pm_profile *profile = scan->shared.reading->profile;
	if (!scan->losses.list.count)
		return;
	const struct pm_image_key key = { .path = pm_intern(&profile->strings, "[lost]"),
					  .kind = PM_IMAGE_DATA };
	struct pm_image *image = pm_profile_image(profile, &key, scan->shared.metadata.source, -1);
	if (!image)
		return;
	pm_image_note_mapping(image, LOST_ADDRESS, LOST_ADDRESS + 1, 0);
	uint32_t type = counted_record_type(scan->shared.metadata.perf_version);
	bool is_present = profile->layout == PM_AS_CONVERTER;
	PM_EACH(loss, &scan->losses.list)
		is_present |= loss->record_type == type;
	PM_EACH(loss, &scan->losses.list)
		if (loss->record_type == type || !is_present)
			pm_worker_add_loss(&scan->workers[pm_worker()], &scan->shared, loss,
					   (struct pm_site_key){ 0, image->id, 0 });
}
