// The stages that make a profile: read, merge, symbolize, filter, assess.
#include "import/read.h"

#include "analysis/filter.h"
#include "analysis/prune.h"
#include "analysis/trust.h"
#include "import/fleet.h"
#include "import/reconcile.h"
#include "import/stack_limits.h"
#include "import/text_worker.h"
#include "object/symbolize.h"
#include "profile/ledger.h"

// Files or, if there are bytes, one input in memory.
struct inputs {
	struct pm_input_list list;
	const struct pm_cursor *bytes;
	const struct pm_sample_sink *sink;
	bool must_start_again;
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
	    !(reading->common->known_rows =
		      PM_NEW(struct pm_known_rows, pm_pool_size(reading->pool))))
		return pm_error_memory();
	for (size_t i = 0; i < pm_pool_size(reading->pool); i++)
		pm_tally_init(&reading->tallies[i]);
	if (options->details) {
		struct pm_ledger *ledger = reading->profile->ledger = pm_ledger_create();
		if (!ledger)
			return pm_error_memory();
		ledger->is_narrowed = pm_options_narrow(options);
		ledger->hides_frames = options->hide;
		ledger->has_one_input = reading->input_count == 1;
	}
	reading->profile->symbols = options->symbols;
	reading->profile->layout = options->layout;
	reading->profile->skips_callers = pm_options_skip_callers(options);
	reading->profile->workers = pm_pool_size(reading->pool);
	reading->common->binaries.finder = reading->common->kernels.finder =
		&reading->common->finder;
	reading->common->kernels.pool = reading->pool;
	return pm_error_settle(
		pm_finder_init(&reading->common->finder, reading->profile, options) ?: pm_given_ids_init(&reading->given_ids, &reading->profile->strings, options->build_ids)
			?: pm_labeller_init(&reading->labeller, reading->profile, options, reading->input_count));
}

static void forget_rows(struct pm_reading *reading)
{
	for (size_t i = 0; reading->common->known_rows && i < pm_pool_size(reading->pool); i++)
		pm_known_rows_deinit(&reading->common->known_rows[i]);
	free(PM_TAKE(reading->common->known_rows));
}

static void reading_deinit(struct pm_reading *reading)
{
	forget_rows(reading);
	pm_kernels_deinit(&reading->common->kernels);
	pm_binaries_deinit(&reading->common->binaries);
	pm_finder_deinit(&reading->common->finder);
	pm_labeller_deinit(&reading->labeller);
	for (size_t i = 0; reading->tallies && i < pm_pool_size(reading->pool); i++)
		pm_tally_deinit(&reading->tallies[i]);
	free(reading->given_ids.at);
	free(reading->own_events.at);
	free(reading->tallies);
	pm_pool_destroy(reading->pool);
	pm_profile_destroy(reading->profile);
	pm_selection_deinit(&reading->selection);
	pm_table_deinit(&reading->common->unselected_events);
}

static bool can_be_read_again(const struct pm_input_list *list)
{
	struct stat status;
	PM_EACH(input, &list->inputs)
		if (!input->error &&
		    (strcmp(input->path, "-") == 0 || stat(input->path, &status) != 0 ||
		     !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))))
			return false;
	return true;
}

// What a bad input has added cannot be taken out again, so the others are then read once more.
static struct pm_error *skip_failures(struct pm_reading *reading, struct inputs *inputs)
{
	struct pm_profile *profile = reading->profile;
	struct pm_listed_input *with_traces = NULL;
	PM_EACH(input, &inputs->list.inputs) {
		if (!input->error)
			continue;
		enum pm_error_code code = pm_error_code(input->error);
		if (!reading->options.keep_going || code == PM_ERROR_MEMORY ||
		    code == PM_ERROR_ARGUMENT)
			return PM_TAKE(input->error);
		pm_profile_warn(profile, "skipped %s", pm_error_message(input->error));
		profile->summary.skipped++;
		with_traces = with_traces || !input->left_traces ? with_traces : input;
		input->left_traces = false;
	}
	if (profile->summary.skipped == inputs->list.inputs.count)
		return PM_TAKE(inputs->list.inputs.at->error);
	inputs->must_start_again = with_traces && can_be_read_again(&inputs->list);
	return with_traces && !inputs->must_start_again ? PM_TAKE(with_traces->error) : NULL;
}

static struct pm_error *no_such_event(const struct pm_reading *reading, const char *path)
{
	PM_AUTO_FREE struct pm_buffer names = { 0 };
	PM_EACH(name, &reading->common->unselected_events) {
		pm_append_text(&names, names.count ? ", " : "");
		pm_append_text(&names, name->key);
	}
	return pm_error_new(PM_ERROR_NOT_FOUND, "%s: has no event %s; choose from %.*s", path,
			    reading->options.event, (int)names.count,
			    names.at ? (const char *)names.at : "");
}

static struct pm_error *read_inputs(struct pm_reading *reading, struct inputs *inputs)
{
	struct pm_input_list *list = &inputs->list;
	PM_EACH(file, &list->list_files)
		pm_push(&reading->profile->inputs, *file);
	if (inputs->bytes)
		pm_import_bytes(reading, list->inputs.at, *inputs->bytes);
	else
		pm_import_all(reading, list);
	struct pm_error *err = pm_error_settle(skip_failures(reading, inputs));
	if (err || inputs->must_start_again || (err = pm_reading_end_events(reading)) ||
	    reading->profile->events.count ||
	    (reading->sink && !reading->common->unselected_events.count))
		return err;
	return no_such_event(reading, list->inputs.at->path);
}

static struct pm_error *read_profile(struct pm_reading *reading, struct inputs *inputs)
{
	PM_CLEANUP(pm_filter_deinit) struct pm_filter filter = { 0 };
	struct pm_error *err;
	if ((err = pm_filter_init(&filter, &reading->options)) || (err = reading_init(reading)) ||
	    (err = read_inputs(reading, inputs)) || reading->sink || inputs->must_start_again)
		return err;
	forget_rows(reading);
	pm_text_span_images(reading);
	struct pm_profile *profile = reading->profile;
	pm_tallies_merge(profile, reading->pool, reading->tallies, pm_pool_size(reading->pool));
	if (!pm_starved)
		pm_symbolize(profile, reading->pool, &reading->common->binaries,
			     &reading->common->kernels);
	if (!pm_starved)
		pm_reconcile(reading);
	if (!pm_starved && !reading->options.lossless)
		pm_prune(profile);
	if ((err = pm_error_settle(PM_TAKE(reading->common->finder.error))) ||
	    (err = pm_check_stack_limits(profile, inputs->list.inputs.at->path)) ||
	    (err = pm_error_settle(pm_filter_apply(&filter, profile))))
		return err;
	pm_profile_total(profile);
	if (profile->ledger)
		pm_ledger_place_symbols(profile);
	if (!profile->rows.count && pm_options_narrow(&reading->options))
		pm_profile_warn(profile, "%s: the selection leaves no samples; widen it",
				inputs->list.inputs.at->path);
	pm_assess_trust(profile, reading->options.stitch);
	return NULL;
}

static struct pm_error *read_once(struct inputs *inputs, const struct pm_read_options *options,
				  struct pm_profile **out)
{
	struct pm_common common = { 0 };
	PM_CLEANUP(reading_deinit)
	struct pm_reading reading = { .sink = inputs->sink,
				      .common = &common,
				      .input_count = inputs->list.inputs.count };
	inputs->must_start_again = false;
	struct pm_error *err = pm_options_copy(&reading.options, sizeof reading.options, options);
	if (err || (err = pm_error_settle(read_profile(&reading, inputs))) ||
	    inputs->must_start_again)
		return err;
	pm_sort_warnings(reading.profile);
	*out = PM_TAKE(reading.profile);
	return NULL;
}

struct pm_error *pm_read_samples(const char *const *paths, size_t count,
				 const struct pm_read_options *options,
				 const struct pm_sample_sink *sink, struct pm_profile **out)
{
	pm_starved = false;
	*out = NULL;
	struct inputs inputs = { .sink = sink };
	struct pm_error *err = pm_input_list_init(&inputs.list, paths, count);
	while (!err && !(err = read_once(&inputs, options, out)) && !*out)
		if (sink)
			sink->start_again(sink->context);
	pm_input_list_deinit(&inputs.list);
	return err;
}

struct pm_error *pm_profile_read(const char *const *paths, size_t count,
				 const struct pm_read_options *options, struct pm_profile **out)
{
	return pm_read_samples(paths, count, options, NULL, out);
}

struct pm_error *pm_profile_read_memory(const void *bytes, size_t size,
					const struct pm_read_options *options,
					struct pm_profile **out)
{
	pm_starved = false;
	*out = NULL;
	struct pm_listed_input input = { .path = "the input in memory" };
	const struct pm_cursor content = pm_cursor(bytes, size, false);
	struct pm_error *err =
		read_once(&(struct inputs){ .list.inputs = { &input, 1, 1 }, .bytes = &content },
			  options, out);
	pm_error_destroy(input.error);
	return err;
}
