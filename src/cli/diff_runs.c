#include "cli/diff_runs.h"

#include "cli/text.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct run {
	const char *path; // NULL past the last
	enum pm_side side;
	struct pm_read_options options;
	struct pm_profile *profile;
	struct pm_error *error;
};

static void *read_run(void *context)
{
	struct run *run = context;
	run->error = pm_profile_read(&run->path, 1, &run->options, &run->profile);
	return NULL;
}

// Much of reading one run is serial, so two go side by side. More would cost too much memory.
static struct pm_error *read_pair(const struct request *request,
				  const struct pm_read_options *options, void *out)
{
	struct run *first = out, *second = first + 1;
	first->options = second->options = *options;
	bool together = second->path && request->threads != 1;
	if (together) {
		second->options.progress = NULL;
		second->options.threads = options->threads / 2;
		first->options.threads -= second->options.threads;
	}
	pthread_t thread;
	together = together && pthread_create(&thread, NULL, read_run, second) == 0;
	read_run(first);
	if (together)
		pthread_join(thread, NULL);
	else if (second->path)
		read_run(second);
	return NULL; // each run has its own
}

static void keep_if_worse(struct run_report *worst, const struct run *run)
{
	struct run_report report = { 0 };
	size_t size;
	FILE *to = open_memstream(&report.text, &size);
	if (!to)
		return;
	put_text(to, run->path);
	fputs(": ", to);
	print_trust(to, "", run->profile, PM_TRUST_MAIN_EVENT, NULL);
	if (fclose(to) == 0)
		for (const char *at = report.text; (at = strchr(at, '\n')); at++)
			report.lines++;
	free(report.lines > worst->lines ? worst->text : report.text);
	if (report.lines > worst->lines)
		*worst = report;
}

static enum exit_status add_run(struct runs *runs, const struct request *request,
				struct pm_diff *diff, struct run *run)
{
	struct pm_error *error = run->error;
	run->error = NULL;
	if (error && request->read.keep_going && pm_error_code(error) != PM_ERROR_MEMORY &&
	    pm_error_code(error) != PM_ERROR_ARGUMENT) {
		put_line(stderr, "perfmill: warning: skipped %s", pm_error_message(error));
		pm_error_destroy(error);
		return DONE;
	}
	enum exit_status status =
		report_error(error ?: pm_diff_add(diff, run->side, run->profile, run->path));
	if (status)
		return status;
	runs->added[run->side]++;
	if (!request->quiet)
		keep_if_worse(&runs->worst[run->side], run);
	report_profile(&(struct request){ .quiet = true }, run->profile, true,
		       NULL); // its warnings
	if (!pm_profile_trust(run->profile, PM_TRUST_ALL_EVENTS)->samples &&
	    !pm_profile_warning(run->profile, 0))
		put_line(stderr,
			 "perfmill: warning: %s: has no samples, so it counts as costing nothing",
			 run->path);
	return DONE;
}

enum exit_status list_runs(struct runs *runs, const char **const sides[2])
{
	enum exit_status status = DONE;
	for (size_t side = 0; !status && side < COUNT(runs->paths); side++) {
		size_t count = 0;
		while (sides[side][count])
			count++;
		status = report_error(pm_list_inputs(sides[side], count, &runs->paths[side]));
	}
	return status;
}

// The base's runs come first.
static struct run take_run(const char **paths[2])
{
	enum pm_side side = *paths[PM_SIDE_BASE] ? PM_SIDE_BASE : PM_SIDE_NEW;
	return (struct run){ .path = *paths[side] ? *paths[side]++ : NULL, .side = side };
}

enum exit_status add_runs(struct runs *runs, const struct request *request, struct pm_diff *diff)
{
	const char **left[] = { runs->paths[PM_SIDE_BASE], runs->paths[PM_SIDE_NEW] };
	enum exit_status status = DONE;
	while (!status && *left[PM_SIDE_NEW]) {
		struct run pair[2];
		for (size_t i = 0; i < COUNT(pair); i++)
			pair[i] = take_run(left);
		status = load_with(request, read_pair, pair);
		for (size_t i = 0; i < COUNT(pair); i++) {
			if (!status && pair[i].path)
				status = add_run(runs, request, diff, &pair[i]);
			pm_profile_destroy(pair[i].profile);
			pm_error_destroy(pair[i].error);
		}
	}
	if (status || (runs->added[PM_SIDE_BASE] && runs->added[PM_SIDE_NEW]))
		return status;
	put_line(stderr, "perfmill: --%s: none of its runs can be read; give others",
		 runs->added[PM_SIDE_BASE] ? "new" : "base");
	return FAILED;
}

void print_run_reports(const struct runs *runs)
{
	for (size_t side = 0; side < COUNT(runs->worst); side++) {
		const char *text = runs->worst[side].text;
		for (const char *line = text, *end; line && (end = strchr(line, '\n'));
		     line = end + 1)
			fprintf(stderr, "perfmill: %s%.*s\n", line == text ? "" : "  ",
				(int)(end - line), line);
	}
}

void drop_runs(const struct runs *runs)
{
	for (size_t side = 0; side < COUNT(runs->worst); side++) {
		free(runs->paths[side]);
		free(runs->worst[side].text);
	}
}
