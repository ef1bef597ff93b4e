#include "export/formats.h"

#include "analysis/source.h"

static const struct entry {
	struct pm_format format;
	pm_export_function *export;
} formats[] = {
	{ { .name = "pprof",
	    .description = "a gzipped profile.proto with names and lines; .pb is not compressed",
	    .endings = (const char *const[]){ ".pb.gz", ".pprof", ".pb", NULL },
	    .all_events = true },
	  pm_export_pprof },
	{ { .name = "folded",
	    .description = "a line for each stack, for flame graph tools",
	    .endings = (const char *const[]){ ".folded", ".collapsed", NULL },
	    .text = true },
	  pm_export_folded },
	{ { .name = "script",
	    .description = "each sample as perf script prints it, for FlameScope and speedscope",
	    .endings = (const char *const[]){ ".txt", ".script", NULL },
	    .text = true,
	    .all_events = true,
	    .timeline = true },
	  pm_export_script },
	{ { .name = "firefox",
	    .description = "threads on a timeline, for Firefox Profiler and Perfetto",
	    .endings = (const char *const[]){ ".json", ".json.gz", NULL },
	    .timeline = true },
	  pm_export_firefox },
	{ { .name = "html",
	    .description = "one offline page with a flame graph, trees and a timeline",
	    .endings = (const char *const[]){ ".html", ".htm", NULL },
	    .all_events = true,
	    .timeline = true },
	  pm_export_html },
	{ { .name = "svg",
	    .description = "a flame graph, with zoom and search in a browser",
	    .endings = (const char *const[]){ ".svg", NULL },
	    .text = true },
	  pm_export_svg },
	{ { .name = "sqlite",
	    .description = "a database of all samples, which every command reads too",
	    .endings = (const char *const[]){ ".db", ".sqlite", NULL },
	    .all_events = true,
	    .timeline = true,
	    .details = true },
	  pm_export_sqlite },
	{ { .name = "jsonl",
	    .description = "a flat table of stacks by host, build and minute, for warehouses",
	    .endings = (const char *const[]){ ".jsonl", ".jsonl.gz", NULL },
	    .text = true,
	    .all_events = true,
	    .timeline = true },
	  pm_export_jsonl },
};

const struct pm_format *pm_format(size_t index)
{
	return index < PM_COUNT(formats) ? &formats[index].format : NULL;
}

static bool is_meant(const struct pm_format *format, const char *name, const char *path)
{
	if (name)
		return strcmp(name, format->name) == 0;
	for (const char *const *ending = format->endings; *ending; ending++)
		if (pm_ends_with(path, *ending))
			return true;
	return strcmp(path, "-") == 0;
}

struct pm_error *pm_format_find_in(const struct pm_format *(*format_at)(size_t index),
				   const char *name, const char *path, const struct pm_format **out)
{
	PM_AUTO_FREE struct pm_buffer known = { 0 };
	for (size_t i = 0; (*out = format_at(i)); i++) {
		if (is_meant(*out, name, path ?: "-"))
			return NULL;
		pm_append_text(&known, i ? ", " : "");
		pm_append_text(&known, name ? (*out)->name : (*out)->endings[0]);
	}
	const char *list = known.at ? (char *)known.at : "";
	if (name)
		return pm_error_new(PM_ERROR_ARGUMENT, "%s: no such format; choose from %.*s", name,
				    (int)known.count, list);
	return pm_error_new(PM_ERROR_ARGUMENT,
			    "%s: its ending names no format; use -f, or one of %.*s", path,
			    (int)known.count, list);
}

struct pm_error *pm_format_find(const char *name, const char *path, const struct pm_format **out)
{
	return pm_format_find_in(pm_format, name, path, out);
}

struct pm_error *pm_check_not_input(const struct pm_profile *profile, const char *path)
{
	struct stat status;
	if ((strcmp(path, "-") == 0 ? fstat(STDOUT_FILENO, &status) : stat(path, &status)) != 0 ||
	    !S_ISREG(status.st_mode))
		return NULL;
	PM_EACH(input, &profile->inputs)
		if (input->device == status.st_dev && input->inode == status.st_ino)
			return pm_error_new(PM_ERROR_SYSTEM,
					    "%s: is also an input; choose another output", path);
	return NULL;
}

static struct pm_error *check_process(const struct pm_write_options *options,
				      const struct pm_format *format)
{
	if (!options->process || ((const struct entry *)format)->export == pm_export_pprof)
		return NULL;
	return pm_error_new(PM_ERROR_ARGUMENT,
			    "%s: is not written a process at a time; use pprof, or --pid",
			    format->name);
}

struct pm_error *pm_profile_write(const struct pm_profile *profile, const char *path,
				  const struct pm_write_options *options)
{
	pm_starved = false;
	struct pm_write_options chosen;
	const struct pm_format *format;
	PM_CLEANUP(pm_output_deinit) struct pm_output output = { 0 };
	struct pm_error *err;
	if ((err = pm_options_copy(&chosen, sizeof chosen, options)) ||
	    (err = pm_format_find(chosen.format, path, &format)) ||
	    (err = check_process(&chosen, format)) || (err = pm_check_not_input(profile, path)) ||
	    (err = pm_source_files_check(
		     &(struct pm_source_files){ .folders = chosen.source_dirs })) ||
	    (err = pm_output_open(&output, path)))
		return err;
	((const struct entry *)format)->export(profile, &chosen, &output);
	return pm_error_settle(NULL) ?: pm_output_commit(&output);
}
