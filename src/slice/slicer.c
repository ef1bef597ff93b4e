// The public calls. A slice takes a survey of the recording, then a cut, inside a frame.
#include "slice/store.h"

#include <errno.h>

#define PUSHED_NAME "the pushed input"

enum stage {
	FRESH,
	TAKING,
	GIVING,
	SPENT,
};

struct pm_slicer {
	enum stage stage;
	struct pm_reading reading; // its profile holds only strings, warnings and inputs
	struct pm_source source;
	struct pm_slice_summary summary;

	struct pm_output pushed, slice; // scratch files
	uint8_t *piece;			// gathers small chunks, and later holds what is given
	size_t gathered;
	uint64_t given;
};

struct pm_error *pm_slicer_create(const struct pm_slice_options *options, struct pm_slicer **out)
{
	pm_starved = false;
	*out = NULL;
	struct pm_slice_options chosen;
	struct pm_error *err = pm_options_copy(&chosen, sizeof chosen, options);
	if (err)
		return err;
	struct pm_slicer *slicer = PM_NEW(struct pm_slicer, 1);
	if (!slicer)
		return pm_error_memory();
	struct pm_profile *profile = slicer->reading.profile = pm_profile_create();
	if (profile && chosen.comms)
		chosen.comms =
			pm_intern_bytes(&profile->strings, chosen.comms, strlen(chosen.comms));
	slicer->source = (struct pm_source){ .directory = pm_empty,
					     .hostname = pm_empty,
					     .kernel_release = pm_empty };
	slicer->reading.source = &slicer->source;
	slicer->reading.options.wall = chosen.wall;
	const struct pm_read_options selected = { .time = chosen.time,
						  .pids = chosen.pids,
						  .tids = chosen.tids,
						  .cpus = chosen.cpus,
						  .comms = chosen.comms };
	if ((err = pm_error_settle(pm_selection_init(&slicer->reading.selection, &selected))))
		pm_slicer_destroy(slicer);
	else
		*out = slicer;
	return err;
}

void pm_slicer_destroy(struct pm_slicer *slicer)
{
	if (!slicer)
		return;
	pm_output_deinit(&slicer->pushed);
	pm_output_deinit(&slicer->slice);
	pm_selection_deinit(&slicer->reading.selection);
	pm_profile_destroy(slicer->reading.profile);
	free(slicer->piece);
	free(slicer);
}

static struct pm_error *misuse(void)
{
	return pm_error_new(PM_ERROR_ARGUMENT,
			    "slicer: has had its input already; create one for each slice");
}

// To path or, if that is NULL, to the slicer's scratch file.
static struct pm_error *slice(struct pm_slicer *slicer, struct pm_input *input, const char *path)
{
	struct pm_cursor start;
	struct pm_error *err = pm_input_peek(input, &start);
	if (err)
		return err;
	if (!pm_is_recording(start) && !pm_is_htrace(start))
		return pm_error_new(
			PM_ERROR_UNSUPPORTED, "%s: %s", input->name,
			pm_left(&start)
				? "is not a recording; slice takes those of perf, HiPerf and simpleperf, and perfmill convert selects from other profiles"
				: "is empty; record it again");
	bool was_gzipped = input->compressed;
	if (!input->seekable && (err = pm_input_spool(input)))
		return err;

	slicer->source.name = input->name;
	PM_CLEANUP(pm_survey_deinit) struct pm_survey survey = { .reading = &slicer->reading };
	if ((err = pm_survey_open(&survey, input)))
		return err;
	return path ? pm_store_slice(&survey, path, was_gzipped, &slicer->summary)
		    : pm_store_in_scratch(&survey, &slicer->slice, was_gzipped, &slicer->summary);
}

struct pm_error *pm_slicer_write(struct pm_slicer *slicer, const char *input, const char *output)
{
	pm_starved = false;
	if (slicer->stage != FRESH)
		return misuse();
	slicer->stage = SPENT;
	PM_CLEANUP(pm_input_close) struct pm_input opened;
	return pm_error_settle(pm_open_named_input(slicer->reading.profile, input, &opened,
						   &slicer->source.directory)
				       ?: slice(slicer, &opened, output));
}

static struct pm_error *start_taking(struct pm_slicer *slicer)
{
	slicer->stage = SPENT;
	if (!(slicer->piece = pm_alloc_raw(PM_PIECE_SIZE, 1)))
		return pm_error_memory();
	struct pm_error *err = pm_error_settle(pm_output_open_scratch(&slicer->pushed));
	slicer->stage = err ? SPENT : TAKING;
	return err;
}

static struct pm_error *put_aside(struct pm_slicer *slicer)
{
	pm_output_write(&slicer->pushed, slicer->piece, slicer->gathered);
	slicer->gathered = 0;
	errno = slicer->pushed.failure;
	return errno ? pm_error_scratch() : NULL;
}

struct pm_error *pm_slicer_push(struct pm_slicer *slicer, const void *bytes, size_t size)
{
	pm_starved = false;
	struct pm_error *err = slicer->stage == FRESH	 ? start_taking(slicer)
			       : slicer->stage == TAKING ? NULL
							 : misuse();
	for (size_t done = 0, part; !err && done < size; done += part) {
		part = PM_MIN(size - done, PM_PIECE_SIZE - slicer->gathered);
		memcpy(slicer->piece + slicer->gathered, (const uint8_t *)bytes + done, part);
		if ((slicer->gathered += part) == PM_PIECE_SIZE)
			err = put_aside(slicer);
	}
	return err;
}

static struct pm_error *start_giving(struct pm_slicer *slicer)
{
	struct pm_error *err = pm_slicer_push(slicer, NULL, 0) ?: put_aside(slicer);
	slicer->stage = SPENT;
	if (err)
		return err;
	slicer->pushed.owned = false;
	PM_CLEANUP(pm_input_close)
	struct pm_input input = { .name = PUSHED_NAME,
				  .fd = slicer->pushed.fd,
				  .seekable = true,
				  .size = (uint64_t)lseek(slicer->pushed.fd, 0, SEEK_END) };
	err = pm_error_settle(slice(slicer, &input, NULL));
	slicer->stage = err ? SPENT : GIVING;
	return err;
}

struct pm_error *pm_slicer_next(struct pm_slicer *slicer, struct pm_slice_piece *piece)
{
	*piece = (struct pm_slice_piece){ 0 };
	struct pm_error *err = slicer->stage == GIVING ? NULL : start_giving(slicer);
	if (err)
		return err;
	ssize_t got = pm_read_fully(slicer->slice.fd, slicer->piece, PM_PIECE_SIZE, slicer->given);
	if (got < 0)
		return pm_error_system(slicer->slice.name, "read");
	slicer->given += (uint64_t)got;
	*piece = (struct pm_slice_piece){ slicer->piece, (size_t)got };
	return NULL;
}

const struct pm_slice_summary *pm_slicer_summary(const struct pm_slicer *slicer)
{
	return &slicer->summary;
}

const char *pm_slicer_warning(const struct pm_slicer *slicer, size_t index)
{
	return pm_profile_warning(slicer->reading.profile, index);
}
