// The stages that make a profile: read, merge, symbolize, filter, assess.
#include "import/read.h"

#include "analysis/filter.h"
#include "analysis/prune.h"
#include "analysis/trust.h"
#include "import/formats.h"
#include "import/reconcile.h"
#include "object/symbolize.h"
#include "profile/ledger.h"

// Files or, if there are bytes, one input in memory.
struct inputs {
	const char *const *names;
	size_t count;
	const void *bytes;
	size_t size;
	const struct pm_sample_sink *sink;
};

static struct pm_error *reading_init(struct pm_reading *reading)
{
	const struct pm_read_options *options = &reading->options;
	struct pm_error *err = pm_selection_init(&reading->selection, options);
	if (err)
		return err;
	if (!(reading->profile = pm_profile_create()) ||
	    !(reading->pool = pm_pool_create(options->threads)) ||
	    !(reading->tallies = PM_NEW(struct pm_tally, pm_pool_size(reading->pool))) ||
	    !(reading->censuses = PM_NEW(struct pm_census, pm_pool_size(reading->pool))))
		return pm_error_memory();
	for (size_t i = 0; i < pm_pool_size(reading->pool); i++) {
		pm_tally_init(&reading->tallies[i]);
		reading->censuses[i].times.first = UINT64_MAX;
	}
	if (options->details) {
		struct pm_ledger *ledger = reading->profile->ledger = pm_ledger_create();
		if (!ledger)
			return pm_error_memory();
		ledger->is_narrowed = pm_options_narrow(options);
		ledger->hides_frames = options->hide;
	}
	reading->profile->symbols = options->symbols;
	reading->profile->layout = options->layout;
	reading->profile->workers = pm_pool_size(reading->pool);
	reading->binaries.finder = reading->kernels.finder = &reading->finder;
	reading->kernels.pool = reading->pool;
	return pm_error_settle(
		pm_finder_init(&reading->finder, reading->profile, options) ?: pm_given_ids_init(&reading->given_ids, &reading->profile->strings, options->build_ids)
			?: pm_labeller_init(&reading->labeller, reading->profile, options));
}

static void reading_deinit(struct pm_reading *reading)
{
	pm_kernels_deinit(&reading->kernels);
	pm_binaries_deinit(&reading->binaries);
	pm_finder_deinit(&reading->finder);
	pm_labeller_deinit(&reading->labeller);
	for (size_t i = 0; reading->censuses && i < pm_pool_size(reading->pool); i++) {
		pm_tally_deinit(&reading->tallies[i]);
		pm_table_deinit(&reading->censuses[i].threads);
	}
	free(reading->censuses);
	free(reading->own_events.at);
	free(reading->given_ids.at);
	free(reading->tallies);
	pm_pool_destroy(reading->pool);
	pm_profile_destroy(reading->profile);
	pm_selection_deinit(&reading->selection);
	free(reading->unselected_events.at);
}

static struct pm_error *read_inputs(struct pm_reading *reading, const struct inputs *inputs)
{
	reading->input_count = inputs->count;
	for (size_t i = 0; i < inputs->count; i++) {
		reading->input_number = (uint32_t)i;
		struct pm_error *err = pm_error_settle(
			inputs->bytes ? pm_import_memory(reading, inputs->names[i], inputs->bytes,
							 inputs->size)
				      : pm_import(reading, inputs->names[i]));
		if (err)
			return err;
	}
	struct pm_error *err = pm_reading_end_events(reading);
	if (err || reading->profile->events.count ||
	    (reading->sink && !reading->unselected_events.count))
		return err;
	return pm_error_new(PM_ERROR_NOT_FOUND, "%s: has no event %s; choose from %.*s",
			    inputs->names[0], reading->options.event,
			    (int)reading->unselected_events.count,
			    (const char *)reading->unselected_events.at);
}

static struct pm_error *read_profile(struct pm_reading *reading, const struct inputs *inputs)
{
	PM_CLEANUP(pm_filter_deinit) struct pm_filter filter = { 0 };
	struct pm_error *err;
	if ((err = pm_filter_init(&filter, &reading->options)) || (err = reading_init(reading)) ||
	    (err = read_inputs(reading, inputs)) || reading->sink)
		return err;
	struct pm_profile *profile = reading->profile;
	pm_tallies_merge(profile, reading->pool, reading->tallies, pm_pool_size(reading->pool));
	if (!pm_out_of_memory)
		pm_symbolize(profile, reading->pool, &reading->binaries, &reading->kernels);
	if (!pm_out_of_memory)
		pm_reconcile(reading);
	if (!pm_out_of_memory && !reading->options.lossless)
		pm_prune(profile);
	if ((err = pm_error_settle(NULL)) ||
	    (err = pm_error_settle(pm_filter_apply(&filter, profile))))
		return err;
	pm_profile_total(profile);
	if (!profile->rows.count && pm_options_narrow(&reading->options))
		pm_profile_warn(profile, "%s: the selection leaves no samples; widen it",
				inputs->names[0]);
	pm_assess_trust(profile, reading->options.stitch);
	return NULL;
}

static struct pm_error *read_new(const struct inputs *inputs, const struct pm_read_options *options,
				 struct pm_profile **out)
{
	pm_out_of_memory = false;
	*out = NULL;
	if (!inputs->count)
		return pm_error_new(PM_ERROR_ARGUMENT, "no input; give at least one path");
	PM_CLEANUP(reading_deinit) struct pm_reading reading = { .sink = inputs->sink };
	struct pm_error *err = pm_options_copy(&reading.options, sizeof reading.options, options);
	if (err || (err = pm_error_settle(read_profile(&reading, inputs))))
		return err;
	*out = PM_TAKE(reading.profile);
	return NULL;
}

struct pm_error *pm_profile_read(const char *const *paths, size_t count,
				 const struct pm_read_options *options, struct pm_profile **out)
{
	return read_new(&(struct inputs){ .names = paths, .count = count }, options, out);
}

struct pm_error *pm_read_samples(const char *const *paths, size_t count,
				 const struct pm_read_options *options,
				 const struct pm_sample_sink *sink, struct pm_profile **out)
{
	return read_new(&(struct inputs){ .names = paths, .count = count, .sink = sink }, options,
			out);
}

struct pm_error *pm_profile_read_memory(const void *bytes, size_t size,
					const struct pm_read_options *options,
					struct pm_profile **out)
{
	const char *name = "the input in memory";
	return read_new(&(struct inputs){ &name, 1, bytes ?: "", size, NULL }, options, out);
}
