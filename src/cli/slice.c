#include "cli/options.h"
#include "cli/text.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static void drop_slicer(struct pm_slicer **slot)
{
	pm_slicer_destroy(*slot);
}

static const char *wrong_usage(const struct request *request)
{
	if (request->input_count > 1)
		return "slice: takes one recording; run it once for each";
	if (!request->output)
		return "slice: needs an output; add -o OUT, or -o - for standard output";
	if (strcmp(request->output, "-") == 0 && isatty(STDOUT_FILENO))
		return "standard output: is a terminal, and a recording is binary; use -o OUT";
	return NULL;
}

static void report(const struct request *request, const struct pm_slicer *slicer)
{
	for (size_t i = 0; pm_slicer_warning(slicer, i); i++)
		put_line(stderr, "perfmill: warning: %s", pm_slicer_warning(slicer, i));
	const struct pm_slice_summary *summary = pm_slicer_summary(slicer);
	char duration[32], size[32];
	if (!request->quiet)
		put_line(stderr,
			 "perfmill: kept %" PRIu64 " of %" PRIu64 " samples, over %s, in %s",
			 summary->samples, summary->input_samples,
			 pm_weight_text(
				 (int64_t)(summary->last_sample_ns - summary->first_sample_ns),
				 "nanoseconds", duration),
			 pm_weight_text((int64_t)summary->bytes, "bytes", size));
}

// It has no records to copy, so its slice is a database of the selected samples.
static enum exit_status slice_database(struct request *request)
{
	const struct pm_write_options options = { .size = sizeof options, .format = "sqlite" };
	request->read.timeline = request->read.details = true;
	OWNED_PROFILE profile = NULL;
	enum exit_status status =
		load_profile(request, &profile)
			?: report_error(pm_profile_write(profile, request->output, &options));
	if (!status)
		report_profile(request, profile, false, NULL);
	return status;
}

static enum exit_status slice(struct request *request)
{
	if (wrong_usage(request)) {
		put_line(stderr, "perfmill: %s", wrong_usage(request));
		return WRONG_USAGE;
	}
	if (pm_is_database_file(*request->inputs))
		return slice_database(request);
	const struct pm_read_options *read = &request->read;
	const struct pm_slice_options options = { .size = sizeof options,
						  .time = read->time,
						  .pids = read->pids,
						  .tids = read->tids,
						  .cpus = read->cpus,
						  .comms = read->comms,
						  .wall = read->wall };
	__attribute__((cleanup(drop_slicer))) struct pm_slicer *slicer = NULL;
	enum exit_status status =
		report_error(pm_slicer_create(&options, &slicer)
				     ?: pm_slicer_write(slicer, *request->inputs, request->output));
	if (!status)
		report(request, slicer);
	return status;
}

const struct command slice_command = {
	.name = "slice",
	.arguments = "[INPUT] --time FROM,TO -o OUT [OPTION...]",
	.purpose = "cut a smaller recording out of one, by time, process, thread or CPU",
	.options = GROUPS(
		&(const struct option_group){
			"Options",
			OPTIONS({ "output", 'o', TEXT, IN_REQUEST(output), "OUT",
				  "the recording to write; - is standard output" },
				{ "wall", 0, FLAG, IN_REQUEST(read.wall), NULL,
				  "also keep the start of waits that began before FROM" }) },
		&general_options, &origin_options),
	.examples =
		"  perfmill slice --time +12,+13.5 -o stall.data\n"
		"  perfmill slice system.data --pid 4242 --time 50%, -o server.data\n"
		"  perf record -a -g -o - sleep 5 | perfmill slice - --comm nginx -o nginx.data\n",
	.run = slice,
};
