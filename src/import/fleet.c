#include "import/fleet.h"

#include "import/formats.h"

struct fleet {
	const struct pm_reading *reading;
	struct pm_listed_input *inputs;
	const struct pm_cursor *bytes; // of the only input, or NULL
	struct pm_turns turns;
	atomic_size_t failed; // some input that has, or SIZE_MAX
};

static struct pm_error *import(const struct fleet *fleet, struct pm_reading *reading,
			       const char *path)
{
	size_t workers = pm_pool_size(reading->pool);
	PM_AUTO_FREE struct pm_census *censuses = reading->censuses =
		PM_NEW(struct pm_census, workers);
	if (!censuses)
		return pm_error_memory();
	for (size_t i = 0; i < workers; i++)
		censuses[i].times.first = UINT64_MAX;
	struct pm_error *err = fleet->bytes ? pm_import_memory(reading, path, fleet->bytes->at,
							       pm_left(fleet->bytes))
					    : pm_import(reading, path);
	for (size_t i = 0; i < workers; i++) {
		pm_table_deinit(&censuses[i].threads);
		pm_table_deinit(&censuses[i].labelled);
	}
	free(reading->own_events.at);
	return pm_error_settle(err);
}

static void read_one(void *context, size_t index)
{
	struct fleet *fleet = context;
	struct pm_listed_input *input = &fleet->inputs[index];
	struct pm_reading reading = *fleet->reading;
	reading.input_number = (uint32_t)index;
	reading.turns = &fleet->turns;
	if (!input->error && index < fleet->failed) {
		pm_reading_progress(&reading, 0, 0);
		input->error = import(fleet, &reading, input->path);
		input->left_traces = input->error && reading.has_had_turn;
		if (input->error && !reading.options.keep_going)
			fleet->failed = index;
	}
	pm_turns_end(&fleet->turns, index);
}

// These look into all workers' tallies, or add to the profile until an input's very end.
static bool needs_whole_profile(const struct pm_reading *reading)
{
	const struct pm_read_options *options = &reading->options;
	return options->wall || options->stitch || options->lost_frames ||
	       options->layout != PM_BY_OBJECT || reading->given_ids.count ||
	       reading->profile->ledger;
}

static void read_all(struct fleet *fleet, size_t count)
{
	PM_AUTO_FREE bool *ended = PM_NEW(bool, count + 1);
	struct pm_pool *pool =
		count > 1 && !needs_whole_profile(fleet->reading) ? fleet->reading->pool : NULL;
	fleet->failed = SIZE_MAX;
	fleet->turns =
		(struct pm_turns){ pool, { .run = read_one, .context = fleet }, .ended = ended };
	if (ended && pool) {
		pm_job_add(pool, &fleet->turns.job, count);
		pm_job_wait(pool, &fleet->turns.job);
	} else if (ended) {
		pm_parallel(NULL, count, read_one, fleet);
	}
}

void pm_import_all(const struct pm_reading *reading, struct pm_input_list *list)
{
	read_all(&(struct fleet){ reading, .inputs = list->inputs.at }, list->inputs.count);
}

void pm_import_bytes(const struct pm_reading *reading, struct pm_listed_input *input,
		     struct pm_cursor bytes)
{
	read_all(&(struct fleet){ reading, input, .bytes = &bytes }, 1);
}
