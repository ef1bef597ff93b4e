#include "cli/text.h"

#include <time.h>
#include <unistd.h>

#define FIRST_PROGRESS_SECONDS 1.0
#define PROGRESS_SECONDS 0.1

struct progress {
	double due;
	bool shown;
};

static double seconds_now(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void show_progress(void *context, uint64_t done, uint64_t total)
{
	struct progress *progress = context;
	double now = seconds_now();
	if (now < progress->due)
		return;
	*progress = (struct progress){ now + PROGRESS_SECONDS, true };
	if (total)
		fprintf(stderr, "\rperfmill: reading, %.0f%%\033[K",
			100.0 * (double)done / (double)total);
	else
		fprintf(stderr, "\rperfmill: reading, %.0f MB\033[K", (double)done / 1e6);
	(void)fflush(stderr);
}

enum exit_status report_error(struct pm_error *error)
{
	if (!error)
		return DONE;
	enum exit_status status = pm_error_code(error) == PM_ERROR_ARGUMENT ? WRONG_USAGE : FAILED;
	put_line(stderr, "perfmill: %s", pm_error_message(error));
	pm_error_destroy(error);
	return status;
}

void drop_profile(struct pm_profile **slot)
{
	pm_profile_destroy(*slot);
}

enum exit_status load_with(const struct request *request, loader *load, void *out)
{
	struct progress progress = { .due = seconds_now() + FIRST_PROGRESS_SECONDS };
	struct pm_read_options options = request->read;
	options.size = sizeof options;
	options.threads = request->threads < 0 ? 0 : (unsigned)request->threads;
	options.symbols = request->symbols;
	if (!request->quiet && isatty(STDERR_FILENO)) {
		options.progress = show_progress;
		options.progress_context = &progress;
	}
	struct pm_error *error = load(request, &options, out);
	if (progress.shown)
		fputs("\r\033[K", stderr);
	return report_error(error);
}

static struct pm_error *read_profile(const struct request *request,
				     const struct pm_read_options *options, void *out)
{
	return pm_profile_read(request->inputs, request->input_count, options, out);
}

enum exit_status load_profile(struct request *request, struct pm_profile **profile)
{
	return load_with(request, read_profile, profile);
}
