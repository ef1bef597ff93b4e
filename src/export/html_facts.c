// A page's names, trust report and source text: the type Facts of web/profile.js.
#include "analysis/source.h"
#include "export/html_page.h"

// These print members of a JSON object, each after a comma. In a column, i is the item's position.
#define NUMBERS(name, length, ...) \
	PM_PRINT_COLUMN(printer, name, i, length, pm_print_number(printer, __VA_ARGS__, 0))
#define TEXTS(name, length, ...) \
	PM_PRINT_COLUMN(printer, name, i, length, pm_print_json_string(printer, __VA_ARGS__))

static void print_key(struct pm_printer *printer, const char *name)
{
	pm_print(printer, ",");
	pm_print_json_string(printer, name);
	pm_print(printer, ":");
}

static void print_number(struct pm_printer *printer, const char *name, int64_t number)
{
	print_key(printer, name);
	pm_print_number(printer, number, 0);
}

static void print_flag(struct pm_printer *printer, const char *name, bool flag)
{
	print_key(printer, name);
	pm_print(printer, flag ? "true" : "false");
}

// Leaves an object open for columns, and returns their length.
static size_t open_table(struct pm_printer *printer, const char *name, size_t length)
{
	print_key(printer, name);
	pm_print(printer, "{\"length\":");
	pm_print_unsigned(printer, length);
	return length;
}

static void print_summary(struct pm_printer *printer, const struct pm_summary *summary)
{
	pm_print(printer, ",\"summary\":{\"command\":");
	pm_print_json_string(printer, summary->command);
	const char *const fields[][2] = {
		{ "format", summary->format },
		{ "host", summary->hostname },
		{ "kernel", summary->kernel_release },
		{ "arch", summary->arch },
		{ "cpu", summary->cpu },
		{ "perf", summary->perf_version },
	};
	for (size_t i = 0; i < PM_COUNT(fields); i++) {
		print_key(printer, fields[i][0]);
		pm_print_json_string(printer, fields[i][1]);
	}
	pm_print(printer, "}");
	print_number(printer, "startUnixMs", summary->start_unix_ns / 1000000);
}

static void print_events(struct pm_printer *printer, const struct pm_page *page)
{
	const struct pm_event *events = page->profile->events.at;
	size_t count = open_table(printer, "events", page->profile->events.count);
	TEXTS("name", count, events[i].name);
	TEXTS("unit", count, events[i].unit);

	TEXTS("countType", count, events[i].pprof_count_type);
	NUMBERS("rows", count, (int64_t)page->events[i].rows);
	NUMBERS("untimed", count, (int64_t)page->events[i].untimed);
	pm_print(printer, "}");
}

// Empty if there is no shorter form.
static void print_short_name(struct pm_printer *printer, const char *name)
{
	PM_AUTO_FREE char *shorter = pm_allocated(pm_abbreviate(name, 0));
	pm_print_json_string(printer, shorter && strcmp(shorter, name) != 0 ? shorter : "");
}

static void print_functions(struct pm_printer *printer, const struct pm_page *page)
{
	const struct pm_page_function *functions = page->functions.at;
	size_t count = open_table(printer, "functions", page->functions.count);
	TEXTS("name", count, functions[i].name);
	PM_PRINT_COLUMN(printer, "short", i, count, print_short_name(printer, functions[i].name));
	NUMBERS("object", count, functions[i].object);
	NUMBERS("file", count, functions[i].file);
	NUMBERS("kind", count, functions[i].kind);
	pm_print(printer, "}");
	TEXTS("paths", page->paths.count, page->paths.at[i].key);
}

static void print_threads(struct pm_printer *printer, const struct pm_page *page)
{
	const struct pm_page_thread *threads = page->threads.at;
	size_t count = open_table(printer, "threads", page->threads.count);
	TEXTS("name", count, threads[i].key.name);
	NUMBERS("pid", count, threads[i].key.pid);
	NUMBERS("tid", count, threads[i].key.tid);
	pm_print(printer, "}");
}

// A file's text is there once, however many binaries name it.
struct source {
	struct source_key {
		const char *text, *note;
	} key;
};

static struct source_key find_source(struct pm_source_files *files, const struct pm_page *page,
				     const struct pm_page_site *site)
{
	const char *name = page->paths.at[site->file].key;
	if (!*name || !site->line)
		return (struct source_key){ 0 };
	struct pm_source_file file = pm_source_file_find(files, site->location, name);
	return (struct source_key){ file.text, file.note };
}

static void print_sites(struct pm_printer *printer, const struct pm_page *page,
			const struct pm_write_options *options)
{
	PM_CLEANUP(pm_source_files_deinit)
	struct pm_source_files files = { .profile = page->profile,
					 .folders = options->source_dirs,
					 .to_share = true };
	PM_TABLE(struct source) sources = { 0 };
	const struct pm_page_site *sites = page->sites.at;
	size_t count = open_table(printer, "sites", page->sites.count);
	NUMBERS("function", count, sites[i].function);
	NUMBERS("file", count, sites[i].file);
	NUMBERS("line", count, sites[i].line);
	NUMBERS("source", options->source ? count : 0,
		pm_table_id(&sources, find_source(&files, page, &sites[i])));
	pm_print(printer, "}");

	count = open_table(printer, "sources", sources.count);
	TEXTS("text", count, sources.at[i].key.text ?: "");
	TEXTS("note", count, sources.at[i].key.note ?: "");
	pm_print(printer, "}");
	pm_table_deinit(&sources);
}

static void print_objects(struct pm_printer *printer, const struct pm_profile *profile)
{
	const struct pm_image *const *images = profile->used_images.at;
	size_t count = open_table(printer, "objects", profile->used_images.count);
	TEXTS("path", count, images[i]->object.path);
	TEXTS("buildId", count, images[i]->object.build_id);
	TEXTS("status", count, pm_object_status_name(images[i]->object.status));
	NUMBERS("samples", count, images[i]->object.samples);
	pm_print(printer, "}");
}

static void print_losses(struct pm_printer *printer, const struct pm_assessment *assessment)
{
	const struct pm_stop *stops = assessment->stops.at;
	size_t count = open_table(printer, "stops", assessment->stops.count);
	TEXTS("cause", count, pm_stop_reason_text(stops[i].reason));
	TEXTS("object", count, stops[i].object ? stops[i].object->path : "");
	NUMBERS("samples", count, stops[i].samples);
	pm_print(printer, "}");

	const struct pm_gap *gaps = assessment->gaps.at;
	count = open_table(printer, "gaps", assessment->gaps.count);
	TEXTS("object", count, gaps[i].object->path);
	TEXTS("status", count, pm_object_status_name(gaps[i].object->status));
	NUMBERS("samples", count, gaps[i].samples);
	pm_print(printer, "}");
}

static void print_trust(struct pm_printer *printer, const struct pm_profile *profile)
{
	const struct pm_assessment *assessment = &profile->assessments[PM_TRUST_ALL_EVENTS];
	const struct pm_trust *trust = &assessment->trust;
	pm_print(printer, ",\"trust\":{\"advice\":");
	pm_print_json_string(printer, trust->advice);
	print_number(printer, "samples", trust->samples);
	print_number(printer, "complete", trust->complete);
	print_number(printer, "stitched", trust->stitched);
	print_number(printer, "unverified", trust->unverified);
	print_number(printer, "suspect", trust->suspect);
	print_number(printer, "stackless", trust->stackless);
	print_number(printer, "lost", (int64_t)profile->summary.lost);
	print_number(printer, "throttled", (int64_t)profile->summary.throttled);
	TEXTS("warnings", profile->warnings.count, profile->warnings.at[i].key);
	print_losses(printer, assessment);
	pm_print(printer, "}");
}

void pm_page_print_facts(const struct pm_page *page, const struct pm_write_options *options,
			 struct pm_printer *printer)
{
	const struct pm_profile *profile = page->profile;
	pm_print(printer, "{\"title\":");
	pm_print_json_string(printer, options->title ?: "");
	print_flag(printer, "isComparison", profile->is_comparison);
	print_flag(printer, "isWall", profile->is_wall);
	// A comparison was weighed when it was made.
	print_flag(printer, "bySamples",
		   options->weight == PM_WEIGHT_SAMPLES && !profile->is_comparison);
	print_number(printer, "mainEvent", (int64_t)pm_profile_main_event(profile));
	print_number(printer, "stackCount", (int64_t)page->stacks.nodes.count);
	print_summary(printer, &profile->summary);
	print_events(printer, page);
	print_functions(printer, page);
	print_sites(printer, page, options);
	print_threads(printer, page);
	print_objects(printer, profile);
	print_trust(printer, profile);
	pm_print(printer, "}");
}
