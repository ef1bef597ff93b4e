#include "cli/convert.h"

#include "cli/text.h"

#include <string.h>
#include <unistd.h>

#define OWN(member) offsetof(struct conversion, member)

static const struct option_spec output_options[] = {
	{ "output", 'o', TEXT, IN_REQUEST(output), "OUT",
	  "the file to write; - is standard output" },
	{ "format", 'f', TEXT, IN_REQUEST(format), "FORMAT",
	  "its format; by default from its ending" },
	{ "marks", 0, FLAG, OWN(marks), NULL, "mark folded frames with _[k], _[j], _[i], _[s]" },
	{ "root", 0, CHOICE, OWN(root), "comm|pid|tid",
	  "start folded stacks with comm, comm-PID or comm-PID/TID" },
	{ "addresses", 0, FLAG, OWN(addresses), NULL,
	  "show the addresses of folded frames that have no name" },
	{ "event-names", 0, FLAG, OWN(event_names), NULL,
	  "keep a lone event's name in pprof, for a later merge" },
	{ 0 },
};

const struct option_group page_options = { NULL,
					   (const struct option_spec[]){
						   { "title", 0, TEXT, OWN(title), "TEXT",
						     "the heading of a page or flame graph" },
						   { "source", 0, FLAG, OWN(source), NULL,
						     "put the sampled source files into the page" },
						   { "source-dir", 0, LIST, OWN(source_dirs), "DIR",
						     "also look here for those; may be repeated" },
						   { 0 },
					   } };

static const struct option_spec label_options[] = {
	{ "labels", 0, TEXT, IN_REQUEST(read.labels), "NAME,...",
	  "pprof labels to add, such as pid,tid,host" },
	{ "thread-type", 0, LIST, IN_REQUEST(read.thread_types), "TID=TYPE",
	  "a thread's thread_type label; may be repeated" },
	{ "group-by-pid", 0, FLAG, OWN(group_by_pid), NULL,
	  "a pprof file for each process, as NAME.PID.pb.gz" },
	{ "data-addresses", 0, FLAG, IN_REQUEST(read.data_addresses), NULL,
	  "add each sample's data address as a frame" },
	{ "lost-frames", 0, FLAG, IN_REQUEST(read.lost_frames), NULL,
	  "count lost samples, with the frame [lost]" },
	{ 0 },
};

enum exit_status choose_output(struct conversion *own)
{
	const struct request *request = &own->request;
	enum exit_status status =
		report_error(pm_format_find(request->format, request->output, &own->format));
	if (status)
		return status;
	const struct pm_format *format = own->format;
	snprintf(own->usual, sizeof own->usual, "profile%s", format->endings[0]);
	own->output = request->output ?: format->text ? "-" : own->usual;
	bool to_stdout = strcmp(own->output, "-") == 0;
	if (to_stdout && !format->text && isatty(STDOUT_FILENO)) {
		put_line(stderr,
			 "perfmill: standard output: is a terminal, and %s is binary; use -o %s",
			 format->name, own->usual);
		return WRONG_USAGE;
	}
	if (own->group_by_pid && (to_stdout || strcmp(format->name, "pprof") != 0)) {
		put_line(stderr, "perfmill: --group-by-pid: writes pprof files; use -o NAME.pb.gz");
		return WRONG_USAGE;
	}
	return DONE;
}

enum exit_status write_output(struct conversion *own, struct pm_profile **profile)
{
	struct request *request = &own->request;
	const struct pm_format *format = own->format;
	request->read.layout = own->group_by_pid ? PM_BY_PROCESS : PM_BY_OBJECT;
	request->read.keep_threads |= own->root != PM_ROOT_COMM;
	request->read.timeline = format->timeline;
	request->read.details = format->details;
	request->read.lossless = strcmp(format->name, "pprof") == 0;
	if (strcmp(format->name, "jsonl") == 0)
		request->read.labels = "recording"; // by which it tells the inputs apart
	const struct pm_write_options options = {
		.size = sizeof options,
		.format = format->name,
		.weight = request->weight,
		.marks = own->marks,
		.addresses = own->addresses,
		.event_names = own->event_names,
		.root = own->root,
		.title = own->title,
		.source = own->source,
		.source_dirs = own->source_dirs,
	};
	return load_profile(request, profile)
		       ?: report_error(own->group_by_pid
					       ? pm_profile_write_processes(*profile, own->output,
									    &options)
					       : pm_profile_write(*profile, own->output, &options));
}

static enum exit_status convert(struct request *request)
{
	struct conversion *own = (void *)request;
	OWNED_PROFILE profile = NULL;
	enum exit_status status = choose_output(own) ?: write_output(own, &profile);
	if (!status)
		report_profile(request, profile, !own->format->all_events,
			       own->output != own->usual ? NULL
			       : own->group_by_pid	 ? "profile.PID.pb.gz"
							 : own->usual);
	return status;
}

static void print_formats(void)
{
	puts("\nFormats:");
	for (size_t i = 0; pm_format(i); i++)
		printf("  %-8s %-8s %s\n", pm_format(i)->name, pm_format(i)->endings[0],
		       pm_format(i)->description);
}

const struct command convert_command = {
	.name = "convert",
	.arguments = "[INPUT...] [-o OUT] [-f FORMAT] [OPTION...]",
	.purpose = "write recordings as a flame graph, a pprof profile, a database or text",
	.request_size = sizeof(struct conversion),
	.options = GROUPS(&(const struct option_group){ "Options", output_options }, &page_options,
			  &general_options,
			  &(const struct option_group){ "Labels and processes", label_options },
			  &selection_options, &symbol_options),
	.print_more_help = print_formats,
	.examples =
		"  perfmill convert                      perf.data to profile.pb.gz\n"
		"  perfmill convert a.data b.data -o both.pb.gz\n"
		"  perfmill convert -o profile.json.gz   for Firefox Profiler and Perfetto\n"
		"  perfmill convert -f folded --comm server --time 10%,90%\n"
		"  perf record --call-graph dwarf -o - ./app | perfmill convert - -o app.pb.gz\n",
	.run = convert,
};
