// From recordings and count files to the counts of one binary.
#include "import/read.h"

#include "fdo/counter.h"
#include "fdo/fdo.h"

struct reader {
	struct pm_fdo *fdo;
	struct pm_counter_set counters;
	PM_VECTOR(char *) overlong; // count files with more than their three sections
};

static uint32_t classify(const void *target, const struct pm_image *image)
{
	return pm_target_likeness(target, image) >= PM_SAME_NAME ? 0 : PM_NO_ID;
}

static void take_sample(void *context, const struct pm_sample_record *sample,
			const struct pm_context *task, const struct pm_spaces *spaces)
{
	pm_count_sample(&((struct reader *)context)->counters, sample, task, spaces);
}

static struct pm_error *read_other(void *context, struct pm_input *input, const char *format)
{
	struct reader *reader = context;
	if (!input->start.count)
		return pm_error_new(PM_ERROR_UNSUPPORTED, "%s: is empty; record it again",
				    input->name);
	if (!pm_is_count_file(pm_cursor(input->start.at, input->start.count, false)))
		return pm_error_new(PM_ERROR_UNSUPPORTED,
				    "%s: is %s%s; give perf.data, or the output of perfmill fdo -f "
				    "counts",
				    input->name, format ?: "not a recording or a count file",
				    format ? ", which lacks the recording's maps and branches"
					   : "");
	bool has_more = false;
	struct pm_error *err = pm_read_count_file(input, &reader->fdo->counts, &has_more);
	if (has_more)
		pm_push(&reader->overlong, pm_sprintf("%s", input->name));
	return err;
}

static struct pm_error *read_running_total(struct reader *reader, const char *path)
{
	PM_CLEANUP(pm_input_close) struct pm_input input;
	struct pm_cursor start;
	struct pm_error *err = pm_input_open(&input, path) ?: pm_input_peek(&input, &start);
	if (err || !pm_left(&start))
		return err;
	if (!pm_is_count_file(start))
		return pm_error_new(PM_ERROR_UNSUPPORTED,
				    "%s: is not a count file to add to; choose another output",
				    path);
	return read_other(reader, &input, NULL);
}

static void reader_deinit(struct reader *reader)
{
	pm_counter_set_deinit(&reader->counters);
	PM_EACH(name, &reader->overlong)
		free(*name);
	free(reader->overlong.at);
}

static void start_again(void *context)
{
	struct reader *reader = context;
	const struct reader fresh = { .fdo = reader->fdo,
				      .counters = { .classify = classify,
						    .context = reader->counters.context,
						    .duplicate_stride =
							    reader->counters.duplicate_stride } };
	reader_deinit(reader);
	*reader = fresh;
	pm_counts_deinit(&reader->fdo->counts);
	reader->fdo->counts = (struct pm_counts){ 0 };
}

struct pm_error *pm_fdo_settle_options(struct pm_read_options *options)
{
	options->size = sizeof *options;
	options->symbols = PM_SYMBOLS_NONE;
	options->layout = PM_BY_OBJECT;
	const char *refused = options->focus	? "--focus"
			      : options->ignore ? "--ignore"
			      : options->hide	? "--hide"
			      : options->wall	? "--wall"
						: NULL;
	if (!refused)
		return NULL;
	return pm_error_new(PM_ERROR_ARGUMENT,
			    "%s: a compiler profile has no stacks for it; select with --event, "
			    "--pid, --tid, --comm, --cpu or --time",
			    refused);
}

static void warn_of_pooled_events(const struct pm_fdo *fdo)
{
	PM_AUTO_FREE struct pm_buffer names = { 0 };
	size_t count = 0;
	PM_EACH(event, &fdo->profile->events) {
		if (event->samples) {
			pm_append_text(&names, count++ ? ", " : "");
			pm_append_text(&names, event->name);
		}
	}
	if (count > 1 && names.at)
		pm_profile_warn(
			fdo->profile,
			"%s: the samples of %.*s count alike, as in AutoFDO; --event picks one",
			fdo->name, (int)names.count, (char *)names.at);
}

static struct pm_error *finish(struct reader *reader)
{
	struct pm_fdo *fdo = reader->fdo;
	struct pm_count_totals totals = pm_collect_totals(&reader->counters, fdo->profile);
	if (totals.samples && !fdo->target.code && !fdo->target.pattern)
		return pm_error_new(PM_ERROR_ARGUMENT,
				    "%s: counts are for one binary; name it with --binary",
				    fdo->name);
	fdo->maps.samples = pm_count_sum(totals.samples, fdo->counts.samples);
	pm_collect_counts(&reader->counters, 0, &fdo->counts);
	pm_maps_init(&fdo->maps, &fdo->counts);
	PM_EACH(entry, &fdo->profile->images)
		fdo->maps.matched_by_name |=
			entry->image->object.samples &&
			pm_target_likeness(&fdo->target, entry->image) == PM_SAME_NAME;

	pm_fdo_warn_of_other_builds(fdo);
	warn_of_pooled_events(fdo);
	if (totals.filtered_branches)
		pm_profile_warn(fdo->profile,
				"%s: its branch stacks are not used, as they leave out some kinds "
				"of branch; record with -b",
				fdo->name);
	PM_EACH(name, &reader->overlong)
		pm_profile_warn(fdo->profile,
				"%s: what follows its three sections is not used; give each count "
				"file as an input of its own",
				*name ?: "");
	return NULL;
}

static struct pm_error *read_counts(struct pm_fdo *fdo, const char *const *paths, size_t count,
				    struct pm_read_options *read,
				    const struct pm_fdo_options *options)
{
	PM_CLEANUP(reader_deinit)
	struct reader reader = {
		.fdo = fdo,
		.counters = { .classify = classify,
			      .context = &fdo->target,
			      .duplicate_stride =
				      options->duplicate_stride ?: PM_DUPLICATE_STRIDE },
	};
	const struct pm_sample_sink sink = { &reader, take_sample, read_other, start_again };
	fdo->threads = read->threads;
	struct pm_error *err;
	if ((err = pm_fdo_settle_options(read)) ||
	    (err = pm_target_init(&fdo->target, options->binary, options->match)) ||
	    (err = pm_error_settle(NULL)) ||
	    (err = pm_read_samples(paths, count, read, &sink, &fdo->profile)) ||
	    (options->running_total &&
	     (err = read_running_total(&reader, options->running_total))) ||
	    (err = pm_finder_init(&fdo->finder, fdo->profile, &fdo->profile->places)))
		return err;
	fdo->name = pm_intern_format(&fdo->profile->strings, "%s%s",
				     strcmp(paths[0], "-") ? paths[0] : "standard input",
				     count > 1 ? " and the rest" : "");
	return finish(&reader);
}

struct pm_error *pm_fdo_read(const char *const *paths, size_t count,
			     const struct pm_read_options *read_options,
			     const struct pm_fdo_options *options, struct pm_fdo **out)
{
	pm_starved = false;
	*out = NULL;
	struct pm_read_options read;
	struct pm_fdo_options chosen;
	struct pm_error *err = pm_options_copy(&read, sizeof read, read_options)
				       ?: pm_options_copy(&chosen, sizeof chosen, options);
	if (err)
		return err;
	struct pm_fdo *fdo = PM_NEW(struct pm_fdo, 1);
	if ((err = pm_error_settle(fdo ? read_counts(fdo, paths, count, &read, &chosen) : NULL)))
		pm_fdo_destroy(fdo);
	else
		*out = fdo;
	return err;
}

void pm_fdo_destroy(struct pm_fdo *fdo)
{
	if (!fdo)
		return;
	pm_maps_deinit(&fdo->maps);
	pm_counts_deinit(&fdo->counts);
	pm_target_deinit(&fdo->target);
	pm_finder_deinit(&fdo->finder);
	pm_profile_destroy(fdo->profile);
	free(fdo);
}

const struct pm_fdo_counts *pm_fdo_counts(const struct pm_fdo *fdo)
{
	return &fdo->maps;
}

const char *pm_fdo_warning(const struct pm_fdo *fdo, size_t index)
{
	return pm_profile_warning(fdo->profile, index);
}

const char *pm_fdo_drop_name(enum pm_fdo_drop reason)
{
	static const char *const names[] = {
		[PM_FDO_WRONG_PATH] = "wrong path", [PM_FDO_DUPLICATE] = "duplicate entry",
		[PM_FDO_BACKWARD] = "backward",	    [PM_FDO_TOO_LONG] = "over 1 MiB",
		[PM_FDO_UNMAPPED] = "unmapped end", [PM_FDO_GAP] = "stack with a gap",
	};
	return reason < PM_COUNT(names) ? names[reason] : "";
}
