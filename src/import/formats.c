#include "import/formats.h"

#include "perfdata/htrace.h"
#include "perfdata/read.h"
#include "sql/database.h"

// Those with a magic number come first, and the vaguest last.
static const struct format {
	const char *name;
	pm_detector *detect;
	pm_reader *read;
	bool has_maps;
} formats[] = {
	{ "perf.data", pm_is_recording, pm_perfdata_read, true },
	{ "hiperf", pm_is_htrace, pm_perfdata_read, true },
	{ "sqlite", pm_is_database, pm_sqlite_read, false },
	{ "perfdataproto", pm_is_quipper, pm_quipper_read, true },
	{ "pprof", pm_is_pprof, pm_pprof_read, false },
	{ "script", pm_is_script, pm_script_read, false },
	{ "folded", pm_is_folded, pm_folded_read, false },
};

struct pm_error *pm_error_unknown_format(const char *name)
{
	return pm_error_new(
		PM_ERROR_UNSUPPORTED,
		"%s: is not a perf recording or another profile that perfmill knows; give "
		"perf.data, perf script text, pprof or folded stacks",
		name);
}

static struct pm_error *hand_to_sink(struct pm_reading *reading, struct pm_input *input,
				     const char *format)
{
	pm_reading_take_turn(reading);
	return reading->sink->read_other(reading->sink->context, input, format);
}

static struct pm_error *read_content(struct pm_reading *reading, struct pm_input *input)
{
	const struct pm_sample_sink *sink = reading->sink;
	struct pm_cursor start;
	struct pm_error *err = pm_input_peek(input, &start);
	if (err)
		return err;
	for (const struct format *format = formats; format < formats + PM_COUNT(formats);
	     format++) {
		reading->format = format->name;
		bool is_empty_text = format->read == pm_folded_read && !pm_left(&start) &&
				     pm_is_named_as_text(input->name);
		if (!is_empty_text && !format->detect(start))
			continue;
		if (!format->has_maps && sink)
			return hand_to_sink(reading, input, format->name);
		if (!format->has_maps && reading->options.layout != PM_BY_OBJECT)
			return pm_error_new(
				PM_ERROR_UNSUPPORTED,
				"%s: is %s, which lacks each process's maps; give a recording, or use perfmill convert --labels pid",
				input->name, format->name);
		// The others take it later, when they have done what they can without.
		if (!format->has_maps && format->read != pm_pprof_read)
			pm_reading_take_turn(reading);
		err = format->read(reading, input);
		if (!format->has_maps)
			pm_given_ids_check(&reading->given_ids, reading->profile, input->name);
		return err;
	}
	if (!pm_left(&start))
		return pm_error_new(PM_ERROR_UNSUPPORTED, "%s: is empty; record it again",
				    input->name);
	return sink ? hand_to_sink(reading, input, NULL) : pm_error_unknown_format(input->name);
}

static struct pm_error *import(struct pm_reading *reading, struct pm_input *input,
			       const char *directory)
{
	reading->source = pm_profile_alloc(reading->profile, sizeof *reading->source);
	if (!reading->source)
		return pm_error_memory();
	*reading->source = (struct pm_source){ .name = input->name,
					       .directory = directory,
					       .hostname = pm_empty,
					       .kernel_release = pm_empty };
	return pm_error_settle(read_content(reading, input)) ?: pm_reading_end_turn(reading);
}

struct pm_error *pm_import(struct pm_reading *reading, const char *path)
{
	const char *directory;
	PM_CLEANUP(pm_input_close) struct pm_input input;
	return pm_open_named_input(reading->profile, path, &input, &directory)
		       ?: import(reading, &input, directory);
}

struct pm_error *pm_import_memory(struct pm_reading *reading, const char *name, const void *bytes,
				  size_t size)
{
	PM_CLEANUP(pm_input_close) struct pm_input input;
	return pm_input_open_memory(&input, pm_intern(&reading->profile->strings, name), bytes,
				    size)
		       ?: import(reading, &input, pm_empty);
}
