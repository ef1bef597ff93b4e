// Reads one recording, and adds what it says about itself to the profile's summary.
#include "perfdata/read.h"

#include "perfdata/scan.h"

#include <inttypes.h>

static void scan_deinit(struct pm_scan *scan)
{
	pm_batches_deinit(&scan->batches);
	for (size_t i = 0; scan->workers && i < pm_pool_size(scan->shared.reading->pool); i++)
		pm_worker_deinit(&scan->workers[i]);
	pm_free(scan->workers);
	pm_free(scan->losses.list.at);
	pm_table_deinit(&scan->batch.totals.table);
	pm_table_deinit(&scan->totals.table);
	pm_files_deinit(&scan->files);
	pm_container_close(&scan->container);
	pm_book_deinit(&scan->shared.book);
	pm_deferred_deinit(&scan->shared.deferred);
	pm_history_deinit(&scan->shared.history);
	pm_metadata_deinit(&scan->shared.metadata);
}

static void describe(const struct pm_scan *scan)
{
	const struct pm_metadata *metadata = &scan->shared.metadata;
	const struct pm_losses *losses = &scan->losses;
	pm_reading_describe(
		scan->shared.reading,
		(struct pm_summary){
			.format = metadata->source->processed ? NULL
							      : pm_dialect_name(&metadata->dialect),
			.layout = metadata->source->processed ? NULL : scan->container.layout,
			.hostname = metadata->source->hostname,
			.kernel_release = metadata->source->kernel_release,
			.arch = metadata->arch,
			.cpu = metadata->cpu,
			.perf_version = metadata->perf_version,
			.command = metadata->command,
			.lost = losses->samples + PM_MAX(losses->records, losses->restated),
			.throttled = losses->throttles,
		});
}

static void warn_of_losses(const struct pm_losses *losses, struct pm_profile *profile,
			   const char *name)
{
	if (losses->of_unknown_events)
		pm_profile_warn(profile,
				"%s: %" PRIu64
				" samples are left out, as they belong to none of its events",
				name, losses->of_unknown_events);
	if (losses->hardware_trace)
		pm_profile_warn(
			profile,
			"%s: its hardware trace (Intel PT, Arm SPE or the like) is not decoded; "
			"perf inject --itrace turns it into samples",
			name);
	if (losses->unlisted_maps)
		pm_profile_warn(
			profile,
			"%s: perf gave up listing a process's maps, so some frames are unknown; "
			"record with a longer --proc-map-timeout",
			name);
}

static void warn_of_unused_ids(const struct pm_scan *scan, struct pm_profile *profile)
{
	PM_EACH(listed, &scan->shared.metadata.build_ids) {
		bool settled = !listed->given;
		for (size_t i = 0; !settled && i < scan->files.mapped.count; i++) {
			const char *path = scan->files.mapped.at[i].key.path;
			settled = path == listed->key ||
				  (pm_is_kernel_path(path) && pm_is_kernel_path(listed->key));
		}
		if (!settled)
			pm_warn_of_unused_id(profile, scan->shared.metadata.source->name,
					     listed->key);
	}
}

static void publish_runs(struct pm_scan *scan)
{
	for (size_t i = 1; i < pm_pool_size(scan->shared.reading->pool); i++)
		pm_runs_join(&scan->workers->runs, &scan->workers[i].runs);
	pm_runs_publish(&scan->workers->runs, &scan->shared.history);
}

static int64_t saved_time(const struct pm_container *container)
{
	int64_t saved = 0;
	PM_EACH(stream, &container->streams)
		if (S_ISREG(stream->input.status.st_mode))
			saved = PM_MAX(saved, pm_nanoseconds(stream->input.status.st_mtim));
	return saved;
}

struct pm_error *pm_perfdata_read(struct pm_reading *reading, struct pm_input *input)
{
	struct pm_profile *profile = reading->profile;
	PM_CLEANUP(pm_stitcher_deinit) struct pm_stitcher stitcher = { 0 };
	PM_CLEANUP(pm_wall_deinit) struct pm_wall wall = { 0 };
	PM_CLEANUP(scan_deinit)
	struct pm_scan scan = {
		.shared.reading = reading,
		.shared.stitcher = reading->options.stitch ? &stitcher : NULL,
		.shared.wall = reading->options.wall ? &wall : NULL,
		.shared.history.files = &scan.files,
		.files = { .profile = profile,
			   .finder = &reading->common->finder,
			   .metadata = &scan.shared.metadata,
			   .joins_inputs = reading->input_count > 1 && !reading->options.archive &&
					   profile->layout == PM_BY_OBJECT,
			   .keeps_data = reading->options.data_addresses ||
					 profile->layout != PM_BY_OBJECT },
		.workers = PM_NEW(struct pm_worker, pm_pool_size(reading->pool)),
	};
	struct pm_source *source = reading->source;
	if (!scan.workers ||
	    (scan.shared.wall && !pm_wall_init(&wall, pm_pool_size(reading->pool))))
		return pm_error_memory();
	pm_metadata_init(&scan.shared.metadata, &profile->strings, source);
	scan.shared.metadata.ledger = profile->ledger;
	pm_metadata_give_build_ids(&scan.shared.metadata, &reading->given_ids);
	struct pm_error *err =
		pm_container_open(&scan.container, input, &scan.shared.metadata, profile);
	if (err)
		return err;
	source->saved_unix_ns = saved_time(&scan.container);
	if ((err = pm_scan_run(&scan)))
		return err;
	if (!scan.shared.metadata.attrs.list.count)
		return pm_error_damaged(source->name, "it lists no events");
	pm_stitcher_finish(&stitcher, reading->tallies,
			   scan.shared.wall ? pm_wall_take_stitched : NULL, &wall);
	if (!scan.shared.wall)
		pm_add_lost_frames(&scan);
	else if ((err = pm_add_wall_rows(&scan)))
		return err;
	publish_runs(&scan);
	warn_of_unused_ids(&scan, profile);
	describe(&scan);
	warn_of_losses(&scan.losses, profile, source->name);
	return NULL;
}
