// Writes a flat table for databases: a JSON object for each stack of an input, thread name, event
// and minute. Stacks are of names, as folded ones are, so those that differ only in their addresses
// share a line.
#include "export/formats.h"
#include "export/printer.h"
#include "profile/names.h"
#include "profile/tree.h"

#include <time.h>

#define MINUTE_NS (60 * INT64_C(1000000000))

// What a line says of one of the profile's stacks.
struct place {
	uint32_t node;		// in the tree of names
	uint32_t program, leaf; // image ids; PM_UNKNOWN_IMAGE if there is none
};

struct line {
	struct line_key {
		const struct pm_origin *origin;
		const char *comm;
		int64_t minute; // 0 if unknown
		struct place place;
		uint32_t event;
	} key;
	uint64_t samples, period;
};

struct table {
	const struct pm_profile *profile;
	struct pm_strings names; // a label in the tree is an id here
	uint32_t *labels;	 // by the profile's string id; 0 if not made yet
	struct pm_tree tree;
	struct place *places; // by stack
	PM_TABLE(struct line) lines;
	PM_VECTOR(uint32_t) path;
};

static uint32_t label_of(struct table *table, const char *function)
{
	uint32_t *label = &table->labels[pm_string_id(function)];
	if (!*label) {
		const char *name = pm_without_java_prefix(function);
		*label = pm_string_id(
			pm_intern_bytes(&table->names, name, pm_length_without_arguments(name)));
	}
	return *label;
}

static void name_stacks(struct table *table)
{
	const struct pm_profile *profile = table->profile;
	for (uint32_t stack = 1; stack < profile->stacks.count && !pm_starved; stack++) {
		const struct pm_location *location = pm_leaf(profile, stack);
		struct place place = table->places[profile->stacks.at[stack].parent];
		for (uint32_t i = location->line_count; i--;)
			place.node = pm_tree_child(&table->tree, place.node,
						   label_of(table, location->lines[i].function));
		place.leaf = pm_object_of(location->image) ? location->image->id : PM_UNKNOWN_IMAGE;
		if (place.program == PM_UNKNOWN_IMAGE && location->image->is_program)
			place.program = place.leaf;
		table->places[stack] = place;
	}
}

static const struct pm_origin *origin_of(const struct pm_profile *profile,
					 const struct pm_thread *thread)
{
	size_t count;
	for (const struct pm_label *label = pm_labels_of(thread, &count); count--; label++)
		if (strcmp(label->key, "recording") == 0)
			return pm_table_find(&profile->origins, label->text);
	return profile->origins.count == 1 ? profile->origins.at : NULL;
}

static int64_t minute_of(const struct pm_origin *origin, uint64_t time)
{
	if (!origin || origin->start_unix_ns <= 0)
		return 0;
	uint64_t since_start = time > origin->first_time ? time - origin->first_time : 0;
	return (int64_t)((uint64_t)origin->start_unix_ns + since_start) / MINUTE_NS;
}

static void add_rows(struct table *table)
{
	const struct pm_profile *profile = table->profile;
	PM_AUTO_FREE const struct pm_origin **origins =
		PM_NEW(const struct pm_origin *, profile->threads.count + 1);
	if (!origins)
		return;
	for (size_t i = 0; i < profile->threads.count; i++)
		origins[i] = origin_of(profile, &profile->threads.at[i]);
	PM_EACH(row, &profile->rows) {
		const struct pm_origin *origin = origins[row->key.thread];
		struct line *line = pm_table_get(
			&table->lines,
			(struct line_key){ origin, profile->threads.at[row->key.thread].comm,
					   minute_of(origin, row->key.time),
					   table->places[row->key.stack], row->key.event });
		if (!line)
			return;
		line->samples += row->count;
		line->period += row->period;
	}
}

// What is not known is null.
static void print_text(struct pm_printer *printer, const char *before, const char *text)
{
	pm_print(printer, before);
	if (text && *text)
		pm_print_json_string(printer, text);
	else
		pm_print(printer, "null");
}

static void print_time(struct pm_printer *printer, int64_t minute)
{
	char text[32] = "";
	time_t seconds = (time_t)minute * 60;
	struct tm parts;
	if (minute > 0 && gmtime_r(&seconds, &parts))
		(void)strftime(text, sizeof text, "%FT%TZ", &parts);
	print_text(printer, ",\"time\":", text);
}

static void print_stack(struct table *table, struct pm_printer *printer, uint32_t node)
{
	table->path.count = 0;
	for (; node; node = table->tree.nodes.at[node].key.parent)
		pm_push(&table->path, table->tree.nodes.at[node].key.label);
	pm_print(printer, ",\"stack\":[");
	for (size_t i = table->path.count; i--;) {
		pm_print_json_string(printer, pm_string_with_id(&table->names, table->path.at[i]));
		pm_print(printer, i ? "," : "");
	}
	pm_print(printer, "]");
}

static const struct pm_object *object_with_id(const struct pm_profile *profile, uint32_t id)
{
	static const struct pm_object none;
	return id == PM_UNKNOWN_IMAGE ? &none : &pm_image_with_id(profile, id)->object;
}

static void print_line(struct table *table, struct pm_printer *printer, const struct line *line)
{
	const struct line_key *key = &line->key;
	const struct pm_origin *origin = key->origin ?: &(const struct pm_origin){ 0 };
	const struct pm_object *program = object_with_id(table->profile, key->place.program);
	const struct pm_object *leaf = object_with_id(table->profile, key->place.leaf);
	const struct pm_event *event = &table->profile->events.at[key->event];
	print_text(printer, "{\"host\":", origin->hostname);
	print_text(printer, ",\"build_id\":", program->build_id);
	print_time(printer, key->minute);
	print_text(printer, ",\"recording\":", origin->key);
	print_text(printer, ",\"program\":", program->path);
	print_text(printer, ",\"comm\":", key->comm);
	print_text(printer, ",\"event\":", event->name);
	print_text(printer, ",\"unit\":", event->unit);
	print_stack(table, printer, key->place.node);
	print_text(printer, ",\"leaf_object\":", leaf->path);
	print_text(printer, ",\"leaf_build_id\":", leaf->build_id);
	pm_print(printer, ",\"samples\":");
	pm_print_number(printer, (int64_t)line->samples, 0);
	pm_print(printer, ",\"period\":");
	pm_print_number(printer, (int64_t)line->period, 0);
	pm_print(printer, "}\n");
}

static void table_deinit(struct table *table)
{
	pm_strings_deinit(&table->names);
	pm_tree_deinit(&table->tree);
	pm_table_deinit(&table->lines);
	pm_free(table->labels);
	pm_free(table->places);
	pm_free(table->path.at);
}

void pm_export_jsonl(const struct pm_profile *profile,
		     __attribute__((unused)) const struct pm_write_options *options,
		     struct pm_output *output)
{
	PM_CLEANUP(table_deinit)
	struct table table = {
		.profile = profile,
		.labels = PM_NEW(uint32_t, pm_strings_count(&profile->strings)),
		.places = PM_NEW(struct place, profile->stacks.count + 1),
	};
	if (!table.labels || !table.places || !pm_tree_init(&table.tree))
		return;
	name_stacks(&table);
	add_rows(&table);
	PM_CLEANUP(pm_printer_finish) struct pm_printer *printer = pm_printer_create(output);
	for (size_t i = 0; printer && i < table.lines.count && !pm_printer_failed(printer); i++)
		print_line(&table, printer, &table.lines.at[i]);
}
