// Writes Firefox Profiler's processed format.
//
// Its other format, Gecko, has no weights, source files or inlined frames. Version 55 is the last
// in which a thread has all its tables: Firefox Profiler upgrades it, and Perfetto reads it as it
// is.
#include "base/sort.h"
#include "export/firefox_tables.h"
#include "export/formats.h"
#include "export/timeline.h"

#define VERSIONS "\"preprocessedProfileVersion\":55,\"version\":31"

// A thread of the output: the profile's threads with one pid and tid or, without a tid, one name.
struct track {
	int64_t pid, tid;
	const char *name; // its latest
	uint64_t named_at;
	const char *process_name;
	size_t start, end; // in the writer's samples
};

struct writer {
	const struct pm_profile *profile;
	const struct pm_event *event;
	enum pm_weight weight;
	bool has_times;
	uint64_t first_time;
	struct pm_printer *printer;
	struct pm_firefox_tables *tables;
	PM_VECTOR(struct track) tracks; // by pid, then tid
	// By track. The key is the time, and the value is the row, with its track's stack above it.
	struct pm_keyed *samples;
};

// Returns the track of each of the profile's threads. Those come by name, and the sort is stable.
static uint32_t *make_tracks(struct writer *writer)
{
	const struct pm_thread *threads = writer->profile->threads.at;
	size_t count = writer->profile->threads.count;
	PM_AUTO_FREE uint32_t *track_of = PM_NEW(uint32_t, count);
	PM_AUTO_FREE struct pm_keyed *order = PM_NEW(struct pm_keyed, count);
	if (!track_of || !order || !pm_reserve(&writer->tracks, count))
		return NULL;
	int64_t last_id = 0;
	for (size_t i = 0; i < count; i++) {
		uint64_t pid = (uint32_t)threads[i].pid, tid = (uint32_t)threads[i].tid;
		order[i] = (struct pm_keyed){ pid << 32 | tid, i };
		last_id = PM_MAX(last_id, PM_MAX(threads[i].pid, threads[i].tid));
	}
	pm_sort_keyed(order, count);
	for (size_t i = 0; i < count; i++) {
		const struct pm_thread *thread = &threads[order[i].value];
		if (!i || order[i].key != order[i - 1].key ||
		    (thread->tid < 0 && thread->comm != threads[order[i - 1].value].comm)) {
			// Perfetto tells threads apart by their tids alone.
			int64_t tid = thread->tid < 0 ? ++last_id : thread->tid;
			pm_push(&writer->tracks,
				(struct track){ .pid = thread->pid < 0 ? tid : thread->pid,
						.tid = tid });
		}
		track_of[order[i].value] = (uint32_t)writer->tracks.count - 1;
	}
	return PM_TAKE(track_of);
}

static bool is_shown(const struct writer *writer, const struct pm_row *row)
{
	return &writer->profile->events.at[row->key.event] == writer->event &&
	       (row->count || row->period);
}

// Counts each track's samples into its end, and returns their sum.
static size_t survey_rows(struct writer *writer, const uint32_t *track_of)
{
	size_t count = 0;
	writer->first_time = UINT64_MAX;
	PM_EACH(row, &writer->profile->rows) {
		writer->first_time = PM_MIN(writer->first_time, row->key.time);
		if (!is_shown(writer, row))
			continue;
		struct track *track = &writer->tracks.at[track_of[row->key.thread]];
		if (row->key.time >= track->named_at) {
			track->name = writer->profile->threads.at[row->key.thread].comm;
			track->named_at = row->key.time;
		}
		track->end++;
		count++;
	}
	return count;
}

static bool deal_samples(struct writer *writer)
{
	const struct pm_profile *profile = writer->profile;
	PM_AUTO_FREE uint32_t *track_of = make_tracks(writer);
	if (!track_of ||
	    !(writer->samples = PM_NEW(struct pm_keyed, survey_rows(writer, track_of))))
		return false;
	size_t start = 0;
	PM_EACH(track, &writer->tracks) {
		track->start = start;
		start += track->end;
		track->end = track->start;
	}
	for (size_t i = 0; i < profile->rows.count; i++) {
		const struct pm_row *row = &profile->rows.at[i];
		if (is_shown(writer, row))
			writer->samples[writer->tracks.at[track_of[row->key.thread]].end++] =
				(struct pm_keyed){ row->key.time, i };
	}
	return true;
}

// A process is called as its main thread is or, if that has no samples, as the first that has.
static void name_processes(struct writer *writer)
{
	struct track *tracks = writer->tracks.at;
	for (size_t start = 0, end = 0; start < writer->tracks.count;) {
		const char *name = NULL;
		for (; end < writer->tracks.count && tracks[end].pid == tracks[start].pid; end++)
			if (tracks[end].name && (!name || tracks[end].tid == tracks[end].pid))
				name = tracks[end].name;
		for (; start < end; start++)
			tracks[start].process_name = name;
	}
}

static bool is_clock(const struct pm_event *event)
{
	return strcmp(event->unit, "nanoseconds") == 0;
}

// Prints a comma and the member, unless text is empty.
static void print_text(struct pm_printer *printer, const char *name, const char *text)
{
	if (!*text)
		return;
	pm_print(printer, ",");
	pm_print_json_string(printer, name);
	pm_print(printer, ":");
	pm_print_json_string(printer, text);
}

static void print_category(struct pm_printer *printer, size_t category)
{
	// Firefox Profiler takes the grey one as the default.
	static const struct {
		const char *name, *color;
	} categories[PM_FIREFOX_CATEGORY_COUNT] = {
		[PM_FIREFOX_OTHER] = { "Other", "grey" },
		[PM_FIREFOX_USER] = { "User", "yellow" },
		[PM_FIREFOX_KERNEL] = { "Kernel", "orange" },
		[PM_FIREFOX_GENERATED] = { "Generated", "green" },
	};
	pm_print(printer, "{\"subcategories\":[\"Other\"]");
	print_text(printer, "name", categories[category].name);
	print_text(printer, "color", categories[category].color);
	pm_print(printer, "}");
}

static int64_t interval_ns(const struct writer *writer)
{
	const struct pm_event *event = writer->event;
	bool known = writer->has_times && is_clock(event) && event->samples > 0 &&
		     event->period >= event->samples;
	return known ? event->period / event->samples : PM_UNTIMED_STEP_NS;
}

// Perfetto knows the format by its first key.
static void print_meta(const struct writer *writer)
{
	const struct pm_summary *summary = &writer->profile->summary;
	struct pm_printer *printer = writer->printer;
	pm_print(printer, "{\"meta\":{" VERSIONS ",\"processType\":0,\"stackwalk\":1,"
			  "\"symbolicated\":true,\"symbolicationNotSupported\":true,"
			  "\"usesOnlyOneStackType\":true,\"sourceCodeIsNotOnSearchfox\":true,"
			  "\"markerSchema\":[],\"startTime\":");
	pm_print_millionths(printer, summary->start_unix_ns, 0);
	pm_print(printer, ",\"interval\":");
	pm_print_millionths(printer, interval_ns(writer), 0);
	print_text(printer, "product", *writer->event->name ? writer->event->name : "perfmill");
	print_text(printer, "importedFrom", summary->format);
	print_text(printer, "arguments", summary->command);
	print_text(printer, "device", summary->hostname);
	print_text(printer, "oscpu", summary->kernel_release);
	print_text(printer, "abi", summary->arch);
	print_text(printer, "CPUName", summary->cpu);
	PM_PRINT_COLUMN(printer, "categories", i, PM_FIREFOX_CATEGORY_COUNT,
			print_category(printer, i));
	pm_print(printer, "}");
}

static void print_lib(struct pm_printer *printer, const struct pm_object *object)
{
	const char *path = *object->path ? object->path : "[unknown]";
	const char *name = *pm_base_name(path) ? pm_base_name(path) : path;
	pm_print(printer, "\n{\"arch\":\"\",\"breakpadId\":\"\"");
	print_text(printer, "name", name);
	print_text(printer, "debugName", name);
	print_text(printer, "path", path);
	print_text(printer, "debugPath", path);
	print_text(printer, "codeId", object->build_id);
	pm_print(printer, "}");
}

static void print_time(const struct writer *writer, const struct pm_keyed *samples, size_t index)
{
	uint64_t time = writer->has_times ? samples[index].key - writer->first_time
					  : index * PM_UNTIMED_STEP_NS;
	pm_print_millionths(writer->printer, (int64_t)PM_MIN(time, INT64_MAX), 0);
}

static void print_weights(const struct writer *writer, const struct pm_keyed *samples, size_t count)
{
	const struct pm_row *rows = writer->profile->rows.at;
	bool by_period = writer->weight == PM_WEIGHT_PERIOD;
	bool in_ms = by_period && is_clock(writer->event);
	bool in_bytes = by_period && strcmp(writer->event->unit, "bytes") == 0;
	struct pm_printer *printer = writer->printer;
	print_text(printer, "weightType", in_ms ? "tracing-ms" : in_bytes ? "bytes" : "samples");
	PM_PRINT_COLUMN(printer, "weight", i, count, {
		if (i + PM_ROWS_AHEAD < count)
			__builtin_prefetch(
				&rows[(uint32_t)samples[i + PM_ROWS_AHEAD].value].period);
		uint64_t weight = pm_row_weight(&rows[(uint32_t)samples[i].value], writer->weight);
		(in_ms ? pm_print_millionths : pm_print_number)(printer, (int64_t)weight, 0);
	});
}

static void print_samples(const struct writer *writer, struct pm_keyed *samples, size_t count)
{
	const struct pm_row *rows = writer->profile->rows.at;
	struct pm_printer *printer = writer->printer;
	for (size_t i = 0; i < count; i++) {
		uint32_t stack = rows[samples[i].value].key.stack;
		samples[i].value |= (uint64_t)pm_firefox_tables_add(writer->tables, stack) << 32;
	}
	pm_sort_keyed(samples, count);
	pm_print(printer, ",\n\"samples\":{\"length\":");
	pm_print_number(printer, (int64_t)count, 0);
	PM_PRINT_COLUMN(printer, "stack", i, count,
			pm_firefox_print_id(printer, (uint32_t)(samples[i].value >> 32)));
	PM_PRINT_COLUMN(printer, "time", i, count, print_time(writer, samples, i));
	print_weights(writer, samples, count);
	pm_print(printer, "}");
}

static void print_track(const struct writer *writer, const struct track *track)
{
	struct pm_printer *printer = writer->printer;
	pm_print(printer, "\n{\"pid\":\"");
	pm_print_number(printer, track->pid, 0);
	pm_print(printer, "\",\"tid\":");
	pm_print_number(printer, track->tid, 0);
	print_text(printer, "name", *track->name ? track->name : "all");
	print_text(printer, "processName", track->process_name);
	pm_print(printer, ",\"isMainThread\":");
	pm_print(printer, track->pid == track->tid ? "true" : "false");
	pm_print(
		printer,
		",\"processType\":\"default\",\"processStartupTime\":0,\"processShutdownTime\":null,"
		"\"registerTime\":0,\"unregisterTime\":null,\"pausedRanges\":[],"
		"\"markers\":{\"length\":0,\"name\":[],\"data\":[],\"category\":[],\"phase\":[],"
		"\"startTime\":[],\"endTime\":[]},\"nativeSymbols\":{\"length\":0,\"name\":[],"
		"\"libIndex\":[],\"address\":[],\"functionSize\":[]}");
	print_samples(writer, writer->samples + track->start, track->end - track->start);
	pm_firefox_tables_flush(writer->tables, printer);
	pm_print(printer, "}");
}

static void print_tracks(const struct writer *writer)
{
	const char *separator = "";
	pm_print(writer->printer, ",\"threads\":[");
	PM_EACH(track, &writer->tracks) {
		if (track->start == track->end || pm_printer_failed(writer->printer))
			continue;
		pm_print(writer->printer, separator);
		print_track(writer, track);
		separator = ",";
	}
	// Firefox Profiler refuses a profile without threads.
	if (!*separator && !pm_printer_failed(writer->printer))
		print_track(writer, &(struct track){ .name = "", .process_name = "" });
	pm_print(writer->printer, "]");
}

static void writer_deinit(struct writer *writer)
{
	pm_printer_finish(&writer->printer);
	pm_firefox_tables_drop(&writer->tables);
	pm_free(writer->tracks.at);
	pm_free(writer->samples);
}

void pm_export_firefox(const struct pm_profile *profile, const struct pm_write_options *options,
		       struct pm_output *output)
{
	PM_CLEANUP(writer_deinit)
	struct writer writer = {
		.profile = profile,
		.event = &profile->events.at[pm_profile_main_event(profile)],
		.weight = options->weight,
		.has_times = pm_has_times(profile),
		.printer = pm_printer_create(output),
		.tables = pm_firefox_tables_create(profile),
	};
	if (!writer.printer || !writer.tables || !deal_samples(&writer))
		return;
	name_processes(&writer);
	print_meta(&writer);
	PM_PRINT_COLUMN(writer.printer, "libs", i, profile->used_images.count,
			print_lib(writer.printer, &profile->used_images.at[i]->object));
	print_tracks(&writer);
	pm_print(writer.printer, "}\n");
}
