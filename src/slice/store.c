#include "slice/store.h"

#include "export/formats.h"
#include "export/printer.h"
#include "slice/frame.h"

#include <inttypes.h>

#define SECONDS "%" PRIu64 ".%06" PRIu64
#define IN_SECONDS(time) (time) / PM_NS_PER_SECOND, (time) % PM_NS_PER_SECOND / 1000

struct job {
	struct pm_survey *survey;
	struct pm_cut cut;
	struct pm_slice_summary *summary;
};

static void job_deinit(struct job *job)
{
	pm_cut_deinit(&job->cut);
}

static struct job job_for(struct pm_survey *survey, struct pm_slice_summary *summary)
{
	return (struct job){ survey, { .survey = survey, .kept_times = PM_NO_TIMES }, summary };
}

static struct pm_error *explain_emptiness(const struct pm_survey *survey)
{
	const char *name = survey->reading->source->name;
	struct pm_range recorded = survey->recorded;
	if (recorded.first > recorded.last)
		return pm_error_new(
			PM_ERROR_NOT_FOUND, "%s: has no samples to slice; %s", name,
			survey->has_trace ? "perf inject --itrace makes some of its hardware trace"
					  : "record it again");
	if (!pm_ranges_meet(recorded, survey->times))
		return pm_error_new(PM_ERROR_NOT_FOUND,
				    "%s: has no samples in that time; choose one from " SECONDS
				    " to " SECONDS ", or from +0 to +" SECONDS,
				    name, IN_SECONDS(recorded.first), IN_SECONDS(recorded.last),
				    IN_SECONDS(recorded.last - recorded.first));
	return pm_error_new(PM_ERROR_NOT_FOUND, "%s: the selection leaves no samples; widen it",
			    name);
}

static struct pm_error *sum_up(struct job *job)
{
	const struct pm_survey *survey = job->survey;
	if (!job->cut.sample_count)
		return explain_emptiness(survey);
	if (survey->has_trace)
		pm_profile_warn(
			survey->reading->profile,
			"%s: its hardware trace is kept whole, as it cannot be cut undecoded; slice what perf inject --itrace makes of it",
			survey->reading->source->name);
	job->summary->samples = job->cut.sample_count;
	job->summary->input_samples = survey->progress.samples;
	job->summary->first_sample_ns = job->cut.kept_times.first;
	job->summary->last_sample_ns = job->cut.kept_times.last;
	return NULL;
}

// The input's time of modification is evidence of which binaries and JIT maps belong to it.
static struct pm_error *commit(struct pm_output *output, const struct stat *source)
{
	if (output->target && S_ISREG(source->st_mode))
		futimens(output->fd,
			 (struct timespec[]){ { .tv_nsec = UTIME_OMIT }, source->st_mtim });
	return pm_error_settle(NULL) ?: pm_output_commit(output);
}

// ---- One file

static struct pm_error *write_file(struct job *job, struct pm_output *output)
{
	struct pm_container *container = &job->survey->container;
	struct pm_error *err = pm_survey_run(job->survey);
	if (err)
		return err;
	PM_CLEANUP(pm_writer_deinit) struct pm_writer writer;
	pm_writer_init(&writer, output, container->streams.at->swap);
	job->cut.joins_streams = container->streams.count > 1;
	struct pm_frame_places places = pm_frame_open(&job->cut, &writer);
	PM_EACH(stream, &container->streams)
		err = err ?: pm_cut_stream(&job->cut, stream, &writer);
	err = err ?: sum_up(job) ?: pm_frame_close(&job->cut, &writer, places);
	job->summary->bytes = writer.flushed;
	return pm_error_settle(err);
}

static struct pm_error *pass_on(const struct pm_output *scratch, struct pm_output *output,
				bool gzipped)
{
	PM_AUTO_FREE uint8_t *piece = pm_alloc_raw(PM_PIECE_SIZE, 1);
	PM_CLEANUP(pm_printer_finish)
	struct pm_printer *printer = pm_printer_create_as(output, gzipped);
	if (!piece || !printer)
		return pm_error_memory();
	ssize_t got = 1;
	for (uint64_t offset = 0; got && !pm_printer_failed(printer); offset += (uint64_t)got) {
		if ((got = pm_read_fully(scratch->fd, piece, PM_PIECE_SIZE, offset)) < 0)
			return pm_error_system(scratch->name, "read");
		pm_print_bytes(printer, piece, (size_t)got);
	}
	return NULL;
}

// The start of a slice is written last, and a stream must get nothing of one that fails.
static struct pm_error *write_by_way_of_scratch(struct job *job, struct pm_output *output,
						bool gzipped)
{
	PM_CLEANUP(pm_output_deinit) struct pm_output scratch;
	struct pm_error *err = pm_output_open_scratch(&scratch) ?: write_file(job, &scratch) ?: pass_on(&scratch, output, gzipped);
	struct stat status;
	if (gzipped && fstat(output->fd, &status) == 0 && S_ISREG(status.st_mode))
		job->summary->bytes = (uint64_t)status.st_size;
	return err;
}

// HiPerf compresses by gzipping the whole file. perf cannot read such a file.
static bool stays_gzipped(const struct pm_survey *survey, bool was_gzipped)
{
	return was_gzipped && survey->metadata.dialect.kind == PM_DIALECT_HIPERF;
}

struct pm_error *pm_store_in_scratch(struct pm_survey *survey, struct pm_output *scratch,
				     bool was_gzipped, struct pm_slice_summary *summary)
{
	PM_CLEANUP(job_deinit) struct job job = job_for(survey, summary);
	struct pm_error *err = pm_output_open_scratch(scratch);
	err = err
		      ?: stays_gzipped(survey, was_gzipped)
			 ? write_by_way_of_scratch(&job, scratch, true)
			 : write_file(&job, scratch);
	return pm_error_settle(err ?: pm_output_commit(scratch));
}

// ---- A directory

struct part {
	char *path;
	const struct stat *source;
	struct pm_output output;
	struct pm_writer writer;
};

static void part_deinit(struct part *part)
{
	pm_writer_deinit(&part->writer);
	pm_output_deinit(&part->output);
	free(part->path);
}

// Takes over path.
static struct pm_error *open_part(struct job *job, struct part *part, char *path,
				  const struct pm_input *source)
{
	*part = (struct part){ .path = path, .source = &source->status };
	pm_writer_init(&part->writer, &part->output, job->survey->container.streams.at->swap);
	return path ? pm_output_open_like(&part->output, path, part->source) : pm_error_memory();
}

static struct pm_error *commit_part(struct job *job, struct part *part)
{
	job->summary->bytes += pm_writer_tell(&part->writer);
	return pm_writer_finish(&part->writer) ?: commit(&part->output, part->source);
}

static struct pm_error *write_thread_file(struct job *job, const char *folder, size_t number)
{
	const struct pm_stream *stream = &job->survey->container.streams.at[number + 1];
	PM_CLEANUP(part_deinit) struct part part;
	return open_part(job, &part, pm_sprintf("%s/data.%zu", folder, number), &stream->input) ?: pm_cut_stream(&job->cut, stream, &part.writer) ?: commit_part(job, &part);
}

// What perf record --kcore saved of the kernel.
static struct pm_error *copy_kernel(struct job *job, const char *directory, const char *folder)
{
	static const char *const names[] = { "kallsyms", "modules", "kcore" };
	PM_AUTO_FREE char *from = pm_sprintf("%s/kcore_dir", directory);
	PM_AUTO_FREE char *to = pm_sprintf("%s/kcore_dir", folder);
	struct stat status;
	if (!from || !to || lstat(from, &status) != 0 || !S_ISDIR(status.st_mode))
		return NULL;
	PM_CLEANUP(pm_output_folder_deinit) struct pm_output_folder copy;
	struct pm_error *err = pm_output_folder_open(&copy, to, &status);
	for (size_t i = 0; !err && i < PM_COUNT(names); i++) {
		PM_AUTO_FREE char *path = pm_sprintf("%s/%s", from, names[i]);
		// A link could bring any file of ours into a slice that is then passed on.
		if (!path || lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
			continue;
		PM_CLEANUP(pm_input_close) struct pm_input input;
		PM_CLEANUP(part_deinit) struct part part = { 0 };
		if ((err = pm_input_open(&input, path)
				   ?: open_part(job, &part,
						pm_sprintf("%s/%s", copy.temporary, names[i]),
						&input)))
			break;
		pm_put_copy(&part.writer, &input, (struct pm_payload){ 0, input.size });
		err = commit_part(job, &part);
	}
	return err ?: pm_output_folder_commit(&copy);
}

static struct pm_error *write_parts(struct job *job, const char *directory, const char *folder)
{
	const struct pm_container *container = &job->survey->container;
	PM_CLEANUP(part_deinit) struct part data;
	struct pm_error *err =
		open_part(job, &data, pm_sprintf("%s/data", folder), &container->streams.at->input);
	if (err || (err = pm_survey_run(job->survey)))
		return err;
	struct pm_frame_places places = pm_frame_open(&job->cut, &data.writer);
	err = pm_cut_stream(&job->cut, container->streams.at, &data.writer);
	for (size_t number = 0; !err && number + 1 < container->streams.count; number++)
		err = write_thread_file(job, folder, number);
	return err ?: sum_up(job) ?: pm_frame_close(&job->cut, &data.writer, places) ?: commit_part(job, &data) ?: copy_kernel(job, directory, folder);
}

static struct pm_error *store_directory(struct job *job, const char *path)
{
	const char *data = job->survey->container.streams.at->input.name;
	PM_AUTO_FREE char *directory = pm_sprintf("%.*s.", (int)(pm_base_name(data) - data), data);
	struct stat status;
	if (!directory || stat(directory, &status) != 0)
		return pm_error_settle(pm_error_system(data, "open"));
	PM_CLEANUP(pm_output_folder_deinit) struct pm_output_folder folder;
	return pm_error_settle(pm_output_folder_open(&folder, path, &status)
				       ?: write_parts(job, directory, folder.temporary))
		       ?: pm_output_folder_commit(&folder);
}

static bool is_stream(const char *path)
{
	struct stat status;
	return strcmp(path, "-") == 0 ||
	       (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

struct pm_error *pm_store_slice(struct pm_survey *survey, const char *path, bool was_gzipped,
				struct pm_slice_summary *summary)
{
	PM_CLEANUP(job_deinit) struct job job = job_for(survey, summary);
	const struct stat *source = &survey->container.streams.at->input.status;
	bool gzipped = pm_ends_with(path, ".gz") || stays_gzipped(survey, was_gzipped);
	struct pm_error *err = pm_check_not_input(survey->reading->profile, path);
	if (err)
		return err;
	if (strcmp(survey->container.layout, "directory") == 0 && !is_stream(path) && !gzipped &&
	    !pm_is_in_htrace(survey))
		return store_directory(&job, path);
	PM_CLEANUP(pm_output_deinit) struct pm_output output;
	if ((err = pm_output_open_like(&output, path, source)))
		return err;
	if (output.target && !gzipped && !pm_is_in_htrace(survey))
		return write_file(&job, &output) ?: commit(&output, source);
	return write_by_way_of_scratch(&job, &output, gzipped) ?: commit(&output, source);
}
