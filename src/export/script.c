// Writes the text of `perf script`.
//
// Each location's lines and each thread's heading are made once, and a sample only copies them.
#include "base/characters.h"
#include "base/sort.h"
#include "export/formats.h"
#include "export/parts.h"
#include "export/timeline.h"

#include <stdio.h>
#include <time.h>

// Repeating the rows that hold several samples may add this many frames to the text, or none.
#define MAX_REPEATED_FRAMES 50000000

#define ROWS_PER_PART 1024
#define ADDRESS_WIDTH 16
#define TIME_WIDTH 12
#define PERIOD_WIDTH 10

// Texts by number. Each reaches from its start to the next one's.
struct pieces {
	struct pm_buffer text;
	PM_VECTOR(size_t) starts;
};

struct writer {
	const struct pm_profile *profile;
	struct pm_printer *printer;
	struct pieces threads, events, locations;
	bool repeats, has_times;
	struct pm_keyed
		*order; // each row's time and position, and then some zeros to look ahead at
};

static void start_piece(struct pieces *pieces)
{
	pm_push(&pieces->starts, pieces->text.count);
}

PM_INLINE void print_piece(struct pm_printer *printer, const struct pieces *pieces, size_t number)
{
	const size_t *start = &pieces->starts.at[number];
	pm_print_bytes(printer, pieces->text.at + start[0], start[1] - start[0]);
}

static void append_name(struct pm_buffer *text, const char *name)
{
	const char *plain = name;
	for (; *name; name++) {
		size_t control = pm_control_size(name);
		if (!control)
			continue;
		pm_append(text, plain, (size_t)(name - plain));
		pm_append_text(text, "?");
		name += control - 1;
		plain = name + 1;
	}
	pm_append_text(text, plain);
}

// Readers' patterns take no leading space, no negative id, and no fewer than two characters before
// it.
static void append_thread(struct pm_buffer *text, const struct pm_thread *thread)
{
	const char *comm = thread->comm + strspn(thread->comm, " ");
	bool like_comment = comm[0] == '#' && (comm[1] == ' ' || !comm[1]);
	pm_append_text(text, like_comment ? "?" : "");
	append_name(text, *comm ? comm + like_comment : ":-1");
	int tid = PM_MAX(thread->tid, 0), pid = thread->pid < 0 ? tid : thread->pid;
	char numbers[64];
	snprintf(numbers, sizeof numbers, "%s %5d/%-5d ", strlen(comm) == 1 ? " " : "", pid, tid);
	pm_append_text(text, numbers);
	if (thread->cpu >= 0) {
		snprintf(numbers, sizeof numbers, "[%03lld] ", (long long)thread->cpu);
		pm_append_text(text, numbers);
	}
}

static void append_event(struct pm_buffer *text, const struct pm_event *event)
{
	pm_append_text(text, " ");
	size_t start = text->count;
	append_name(text, *event->name ? event->name : "unknown");
	for (size_t i = start; i < text->count; i++)
		if (text->at[i] == ' ')
			text->at[i] = '_';
	pm_append_text(text, ": \n");
}

static void append_address(struct pm_buffer *text, uint64_t address)
{
	char column[1 + ADDRESS_WIDTH + 1], *digit = column + ADDRESS_WIDTH;
	memset(column, ' ', sizeof column);
	column[0] = '\t';
	do
		*digit-- = "0123456789abcdef"[address % 16];
	while (address /= 16);
	pm_append(text, column, sizeof column);
}

static void append_location(struct pm_buffer *text, const struct pm_location *location)
{
	const struct pm_object *object = pm_object_of(location->image);
	const char *path = object && *object->path ? object->path : "[unknown]";
	for (uint32_t i = 0; i < location->line_count; i++) {
		const struct pm_line *line = &location->lines[i];
		bool inlined = i + 1 < location->line_count;
		bool shows_object = object && !inlined && !*line->symbol && *line->function == '[';
		append_address(text, object ? location->offset : 0);
		append_name(text, shows_object || !*line->function ? "[unknown]" : line->function);
		pm_append_text(text, " (");
		append_name(text, inlined ? "inlined" : path);
		pm_append_text(text, ")\n");
	}
}

static void make_pieces(struct writer *writer)
{
	PM_EACH(thread, &writer->profile->threads) {
		start_piece(&writer->threads);
		append_thread(&writer->threads.text, thread);
	}
	PM_EACH(event, &writer->profile->events) {
		start_piece(&writer->events);
		append_event(&writer->events.text, event);
	}
	PM_EACH(location, &writer->profile->locations) {
		start_piece(&writer->locations);
		append_location(&writer->locations.text, location);
	}
	start_piece(&writer->threads);
	start_piece(&writer->events);
	start_piece(&writer->locations);
}

static void print_fact(struct pm_printer *printer, const char *name, const char *value)
{
	PM_AUTO_FREE struct pm_buffer shown = { 0 };
	append_name(&shown, value);
	if (!shown.count)
		return;
	pm_print(printer, "# ");
	pm_print(printer, name);
	pm_print(printer, " : ");
	pm_print_bytes(printer, shown.at, shown.count);
	pm_print(printer, "\n");
}

static void print_header(const struct writer *writer)
{
	const struct pm_summary *summary = &writer->profile->summary;
	struct pm_printer *printer = writer->printer;
	time_t end = (time_t)(((uint64_t)summary->start_unix_ns + summary->duration_ns) /
			      PM_NS_PER_SECOND);
	struct tm parts;
	char date[32];
	pm_print(printer, "# ========\n");
	if (summary->start_unix_ns > 0 && localtime_r(&end, &parts) &&
	    strftime(date, sizeof date, "%a %b %e %T %Y", &parts))
		print_fact(printer, "captured on   ", date);
	print_fact(printer, "hostname", summary->hostname);
	print_fact(printer, "os release", summary->kernel_release);
	print_fact(printer, "perf version", summary->perf_version);
	print_fact(printer, "arch", summary->arch);
	print_fact(printer, "cpudesc", summary->cpu);
	print_fact(printer, "cmdline", summary->command);
	if (!writer->has_times)
		print_fact(printer, "note", "the samples have no times, and are set 1 ms apart");
	if (!writer->repeats)
		print_fact(printer, "note", "equal samples are too many to list, and are added up");
	pm_print(printer, "# ========\n#\n");
}

// Only a sample can carry a period, even if a pprof file counts none or fewer.
static int64_t samples_of(const struct pm_row *row)
{
	return PM_MAX((int64_t)row->count, row->count || row->period);
}

static bool can_repeat(const struct pm_profile *profile)
{
	double frames = 0;
	PM_EACH(row, &profile->rows)
		if (samples_of(row) > 1)
			frames += (double)(samples_of(row) - 1) *
				  PM_MAX(profile->stacks.at[row->key.stack].depth, 1);
	return frames <= MAX_REPEATED_FRAMES;
}

static void print_sample(const struct writer *writer, struct pm_printer *printer,
			 const struct pm_row_key *key, uint64_t time, int64_t period)
{
	const struct pm_stack *stacks = writer->profile->stacks.at;
	print_piece(printer, &writer->threads, key->thread);
	pm_print_millionths(printer, (int64_t)(time / 1000), TIME_WIDTH);
	pm_print(printer, ": ");
	pm_print_number(printer, period, PERIOD_WIDTH);
	print_piece(printer, &writer->events, key->event);
	for (uint32_t stack = key->stack; stack; stack = stacks[stack].parent)
		print_piece(printer, &writer->locations, stacks[stack].location);
	pm_print(printer, "\n");
}

static int64_t copies_of(const struct writer *writer, const struct pm_row *row)
{
	return writer->repeats ? samples_of(row) : samples_of(row) > 0;
}

static void print_row(const struct writer *writer, struct pm_printer *printer,
		      const struct pm_keyed *timed)
{
	const struct pm_row *row = &writer->profile->rows.at[timed->value];
	int64_t period = (int64_t)row->period;
	uint64_t time = timed->key;
	for (int64_t left = copies_of(writer, row); left && !pm_printer_failed(printer); left--) {
		int64_t share = left > 1 ? period / left : period;
		print_sample(writer, printer, &row->key, time, share);
		period -= share;
		time += writer->has_times ? 0 : PM_UNTIMED_STEP_NS;
	}
}

// A row leads to its stack, that to where its leaf's text is, and that to the text.
static void fetch_ahead(const struct writer *writer, const struct pm_keyed *timed)
{
	const struct pm_row *rows = writer->profile->rows.at;
	const struct pm_stack *stacks = writer->profile->stacks.at;
	const size_t *starts = writer->locations.starts.at;
	__builtin_prefetch(&rows[timed[2 * (size_t)PM_ROWS_AHEAD].value]);
	__builtin_prefetch(&stacks[rows[timed[PM_ROWS_AHEAD].value].key.stack]);
	const struct pm_stack *leaf = &stacks[rows[timed[PM_ROWS_AHEAD / 2].value].key.stack];
	__builtin_prefetch(&starts[leaf->location]);
	__builtin_prefetch(&stacks[leaf->parent]);
	leaf = &stacks[rows[timed[PM_ROWS_AHEAD / 4].value].key.stack];
	__builtin_prefetch(writer->locations.text.at + starts[leaf->location]);
}

static void print_part(const void *context, struct pm_printer *printer, size_t part)
{
	const struct writer *writer = context;
	size_t end = PM_MIN((part + 1) * ROWS_PER_PART, writer->profile->rows.count);
	for (size_t i = part * ROWS_PER_PART; i < end; i++) {
		fetch_ahead(writer, &writer->order[i]);
		print_row(writer, printer, &writer->order[i]);
	}
}

// Rows of one time stay in the profile's order.
static void order_rows(struct writer *writer)
{
	const struct pm_profile *profile = writer->profile;
	uint64_t earlier = 0; // samples
	for (size_t i = 0; i < profile->rows.count; i++) {
		const struct pm_row *row = &profile->rows.at[i];
		writer->order[i] = (struct pm_keyed){
			writer->has_times ? row->key.time : (earlier + 1) * PM_UNTIMED_STEP_NS, i
		};
		earlier += (uint64_t)copies_of(writer, row);
	}
	pm_sort_keyed(writer->order, profile->rows.count);
}

static void writer_deinit(struct writer *writer)
{
	struct pieces *all[] = { &writer->threads, &writer->events, &writer->locations };
	for (size_t i = 0; i < PM_COUNT(all); i++) {
		pm_free(all[i]->text.at);
		pm_free(all[i]->starts.at);
	}
	pm_free(writer->order);
	pm_printer_finish(&writer->printer);
}

void pm_export_script(const struct pm_profile *profile, const struct pm_write_options *options,
		      struct pm_output *output)
{
	(void)options; // the text has both weights
	PM_CLEANUP(writer_deinit)
	struct writer writer = {
		.profile = profile,
		.printer = pm_printer_create(output),
		.repeats = can_repeat(profile),
		.has_times = pm_has_times(profile),
		.order = PM_NEW(struct pm_keyed, profile->rows.count + 2 * (size_t)PM_ROWS_AHEAD),
	};
	if (!writer.printer || !writer.order)
		return;
	print_header(&writer);
	order_rows(&writer);
	make_pieces(&writer);
	if (!pm_starved)
		pm_print_parts(writer.printer, profile->workers,
			       (profile->rows.count + ROWS_PER_PART - 1) / ROWS_PER_PART,
			       print_part, &writer);
}
