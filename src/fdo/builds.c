// Counts for every binary in one pass over the recordings, a file for each build id.
#include "fdo/counter.h"
#include "fdo/fdo.h"
#include "import/read.h"

struct build {
	struct pm_build_id key;
};

struct reader {
	struct pm_counter_set counters;
	pthread_mutex_t lock;
	PM_TABLE(struct build) builds; // a position is the binary's number
	size_t profiles;	       // inputs that are no recordings
};

static uint32_t classify(const void *context, const struct pm_image *image)
{
	if (!image->key.build_id.size)
		return PM_NO_ID;
	struct reader *reader = (struct reader *)context;
	pthread_mutex_lock(&reader->lock);
	const struct build *build = pm_table_get(&reader->builds, image->key.build_id);
	uint32_t number = build ? (uint32_t)(build - reader->builds.at) : PM_NO_ID;
	pthread_mutex_unlock(&reader->lock);
	return number;
}

static void take_sample(void *context, const struct pm_sample_record *sample,
			const struct pm_context *task, const struct pm_spaces *spaces)
{
	pm_count_sample(&((struct reader *)context)->counters, sample, task, spaces);
}

static struct pm_error *pass_over(void *context, struct pm_input *input, const char *format)
{
	((struct reader *)context)->profiles++;
	if (format)
		return NULL;
	return pm_error_new(PM_ERROR_UNSUPPORTED,
			    "%s: is not a recording; add up count files without --by-build-id",
			    input->name);
}

static void forget(struct reader *reader)
{
	pm_counter_set_deinit(&reader->counters);
	pm_table_deinit(&reader->builds);
}

static void start_again(void *context)
{
	struct reader *reader = context;
	forget(reader);
	memset(reader->counters.workers, 0, sizeof reader->counters.workers);
	reader->profiles = 0;
}

static void warn_of_what_is_left_out(struct reader *reader, struct pm_profile *profile)
{
	PM_EACH(entry, &profile->images)
		if (entry->key.kind == PM_IMAGE_FILE && !entry->key.build_id.size &&
		    entry->image->object.samples)
			pm_profile_warn(
				profile,
				"%s: some of its samples are not counted, for lack of a build "
				"id; link with --build-id, and record with --buildid-mmap",
				entry->image->object.path);
	if (reader->profiles)
		pm_profile_warn(profile, "only recordings are counted, as other inputs lack their "
					 "maps and branches");
}

static void part_deinit(struct pm_fdo *part)
{
	pm_maps_deinit(&part->maps);
	pm_counts_deinit(&part->counts);
}

static struct pm_error *write_build(struct reader *reader, uint32_t number, struct pm_fdo *fdo,
				    const char *folder)
{
	PM_CLEANUP(part_deinit) struct pm_fdo part = { .profile = fdo->profile };
	pm_collect_counts(&reader->counters, number, &part.counts);
	pm_maps_init(&part.maps, &part.counts);
	if (pm_starved || !(part.maps.ranges.count + part.maps.addresses.count))
		return pm_error_settle(NULL);
	char id[PM_BUILD_ID_TEXT_SIZE];
	PM_AUTO_FREE char *path = pm_sprintf("%s/%s.counts", folder,
					     pm_build_id_text(&reader->builds.at[number].key, id));
	fdo->maps.matched_samples += part.counts.samples;
	return path ? pm_fdo_write(&part, path, NULL, NULL) : pm_error_memory();
}

static struct pm_error *write_builds(struct pm_fdo *fdo, const char *const *paths, size_t count,
				     const struct pm_read_options *given, const char *path)
{
	PM_CLEANUP(forget)
	struct reader reader = {
		.counters = { .classify = classify,
			      .context = &reader,
			      .duplicate_stride = PM_DUPLICATE_STRIDE },
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	const struct pm_sample_sink sink = { &reader, take_sample, pass_over, start_again };
	PM_CLEANUP(pm_output_folder_deinit) struct pm_output_folder folder = { 0 };
	struct pm_read_options read;
	struct pm_error *err;
	if ((err = pm_options_copy(&read, sizeof read, given)) ||
	    (err = pm_fdo_settle_options(&read)) ||
	    (err = pm_read_samples(paths, count, &read, &sink, &fdo->profile)) ||
	    (err = pm_output_folder_open(&folder, path, NULL)))
		return err;
	fdo->maps.samples = pm_collect_totals(&reader.counters, fdo->profile).samples;
	warn_of_what_is_left_out(&reader, fdo->profile);
	for (uint32_t number = 0; !err && number < reader.builds.count; number++)
		err = write_build(&reader, number, fdo, folder.temporary);
	return pm_error_settle(err) ?: pm_output_folder_commit(&folder);
}

struct pm_error *pm_fdo_write_builds(const char *const *paths, size_t count,
				     const struct pm_read_options *read_options, const char *folder,
				     struct pm_fdo **out)
{
	pm_starved = false;
	*out = NULL;
	struct pm_fdo *fdo = PM_NEW(struct pm_fdo, 1);
	struct pm_error *err =
		pm_error_settle(fdo ? write_builds(fdo, paths, count, read_options, folder) : NULL);
	if (err)
		pm_fdo_destroy(fdo);
	else
		*out = fdo;
	return err;
}
