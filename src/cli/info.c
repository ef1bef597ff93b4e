#include "cli/json.h"
#include "cli/options.h"
#include "cli/text.h"

#include <inttypes.h>
#include <time.h>

static const char *const call_graphs[] = {
	[PM_CALL_GRAPH_NONE] = "none",	      [PM_CALL_GRAPH_FRAME_POINTER] = "fp",
	[PM_CALL_GRAPH_BRANCH_STACK] = "lbr", [PM_CALL_GRAPH_DWARF] = "dwarf",
	[PM_CALL_GRAPH_GIVEN] = "given",
};

static void summary_as_json(struct json *json, const struct pm_summary *summary)
{
	json_text(json, "format", summary->format);
	json_text(json, "layout", summary->layout);
	json_number(json, "inputs", (int64_t)summary->inputs);
	json_number(json, "skipped", (int64_t)summary->skipped);
	json_text(json, "hostname", summary->hostname);
	json_text(json, "kernel_release", summary->kernel_release);
	json_text(json, "arch", summary->arch);
	json_text(json, "cpu", summary->cpu);
	json_text(json, "perf_version", summary->perf_version);
	json_text(json, "command", summary->command);
	json_number(json, "start_unix_ns", summary->start_unix_ns);
	json_number(json, "first_sample_ns", (int64_t)summary->first_sample_ns);
	json_number(json, "last_sample_ns", (int64_t)summary->last_sample_ns);
	json_number(json, "duration_ns", (int64_t)summary->duration_ns);
	json_number(json, "lost", (int64_t)summary->lost);
	json_number(json, "throttled", (int64_t)summary->throttled);
	json_number(json, "pids", (int64_t)summary->pids);
	json_number(json, "threads", (int64_t)summary->threads);
}

static void events_as_json(struct json *json, const struct pm_profile *profile)
{
	json_open(json, "events", '[');
	const struct pm_event *event;
	for (size_t i = 0; (event = pm_profile_event(profile, i)); i++) {
		json_open(json, NULL, '{');
		json_text(json, "name", event->name);
		json_text(json, "unit", event->unit);
		json_number(json, "samples", event->samples);
		json_number(json, "period", event->period);
		json_text(json, "call_graph", call_graphs[event->call_graph]);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void trust_as_json(struct json *json, const struct pm_profile *profile)
{
	const struct pm_trust *trust = pm_profile_trust(profile, PM_TRUST_ALL_EVENTS);
	json_open(json, "stacks", '{');
	json_number(json, "complete", trust->complete);
	json_number(json, "stitched", trust->stitched);
	json_number(json, "truncated", trust->truncated);
	json_close(json, '}');
	json_number(json, "unverified", trust->unverified);
	json_number(json, "suspect", trust->suspect);
	json_open(json, "stops", '[');
	const struct pm_stop *stop;
	for (size_t i = 0; (stop = pm_trust_stop(trust, i)); i++) {
		json_open(json, NULL, '{');
		json_text(json, "reason", pm_stop_reason_name(stop->reason));
		json_text(json, "object", stop->object ? stop->object->path : "");
		json_number(json, "samples", stop->samples);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_open(json, "warnings", '[');
	for (size_t i = 0; pm_profile_warning(profile, i); i++)
		json_text(json, NULL, pm_profile_warning(profile, i));
	json_close(json, ']');
	json_text(json, "advice", trust->advice);
}

static void objects_as_json(struct json *json, const struct pm_profile *profile)
{
	json_open(json, "objects", '[');
	const struct pm_object *object;
	for (size_t i = 0; (object = pm_profile_object(profile, i)); i++) {
		json_open(json, NULL, '{');
		json_text(json, "path", object->path);
		json_text(json, "build_id", object->build_id);
		json_text(json, "file", object->file);
		json_number(json, "samples", object->samples);
		json_text(json, "status", pm_object_status_name(object->status));
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void print_json(const struct pm_profile *profile)
{
	struct json json = { 0 };
	json_open(&json, NULL, '{');
	summary_as_json(&json, pm_profile_summary(profile));
	events_as_json(&json, profile);
	objects_as_json(&json, profile);
	trust_as_json(&json, profile);
	json_close(&json, '}');
}

static void print_field(const char *label, const char *text)
{
	if (*text)
		put_line(stdout, "%-9s %s", label, text);
}

static void print_summary(const struct pm_summary *summary)
{
	char text[32] = "";
	print_field("format", summary->format);
	print_field("layout", summary->layout);
	print_field("host", summary->hostname);
	print_field("kernel", summary->kernel_release);
	print_field("arch", summary->arch);
	print_field("cpu", summary->cpu);
	print_field("perf", summary->perf_version);
	print_field("command", summary->command);
	time_t start = summary->start_unix_ns / 1000000000;
	struct tm calendar;
	if (start && gmtime_r(&start, &calendar) &&
	    strftime(text, sizeof text, "%F %T UTC", &calendar))
		print_field("started", text);
	put_line(stdout, "%-9s %s, from %.6f to %.6f", "duration",
		 pm_weight_text((int64_t)summary->duration_ns, "nanoseconds", text),
		 (double)(summary->first_sample_ns - summary->first_sample_ns % 1000) / 1e9,
		 (double)(summary->last_sample_ns - summary->last_sample_ns % 1000) / 1e9);
	put_line(stdout, "%-9s %" PRIu64 " thread%s in %" PRIu64 " process%s", "sampled",
		 summary->threads, plural(summary->threads), summary->pids,
		 summary->pids == 1 ? "" : "es");
}

static void print_text(const struct pm_profile *profile)
{
	char text[32];
	print_summary(pm_profile_summary(profile));
	printf("\n%10s  %14s  %-6s  %s\n", "samples", "period", "stacks", "event");
	const struct pm_event *event;
	for (size_t i = 0; (event = pm_profile_event(profile, i)); i++)
		put_line(stdout, "%10" PRId64 "  %14s  %-6s  %s", event->samples,
			 pm_weight_text(event->period, event->unit, text),
			 call_graphs[event->call_graph], event->name);
	printf("\n%10s  %-13s  %-12s  %s\n", "samples", "status", "build id", "object");
	const struct pm_object *object;
	for (size_t i = 0; (object = pm_profile_object(profile, i)); i++)
		put_line(stdout, "%10" PRId64 "  %-13s  %-12.12s  %s", object->samples,
			 pm_object_status_name(object->status), object->build_id, object->path);
	putchar('\n');
	print_trust(stdout, "", profile, PM_TRUST_ALL_EVENTS, NULL);
}

static enum exit_status info(struct request *request)
{
	OWNED_PROFILE profile = NULL;
	enum exit_status status = load_profile(request, &profile);
	if (status)
		return status;
	(request->json ? print_json : print_text)(profile);
	request->quiet |= !request->json; // the text ends with the report
	report_profile(request, profile, false, NULL);
	return DONE;
}

const struct command info_command = {
	.name = "info",
	.arguments = "[INPUT...] [--json] [OPTION...]",
	.purpose = "describe a recording, and how far its stacks can be trusted",
	.options = READING_OPTIONS({ "json", 0, FLAG, IN_REQUEST(json), NULL, "print JSON" }),
	.examples = "  perfmill info\n"
		    "  perfmill info server.data --json\n",
	.run = info,
};
