// Writes a file for each process. Most of the time goes into making them, so several threads do.
#include "base/pool.h"
#include "export/formats.h"

struct batch {
	const struct pm_profile *profile;
	const struct pm_write_options *options;
	const char *path, *ending;
	pthread_mutex_t lock;
	struct pm_error *error; // of the first process that failed
	size_t failed;
};

static const char *ending_of(const char *path, const struct pm_format *format)
{
	for (const char *const *ending = format->endings; *ending; ending++)
		if (strlen(path) > strlen(*ending) && pm_ends_with(path, *ending))
			return path + strlen(path) - strlen(*ending);
	return path + strlen(path);
}

static struct pm_error *write_file(const struct batch *batch, size_t index)
{
	struct pm_write_options options = *batch->options;
	options.process = pm_profile_process(batch->profile, index);
	size_t turn = options.process->turn > 1 ? options.process->turn : 0;
	PM_AUTO_FREE char *path =
		pm_sprintf("%.*s.%d%s%.0zu%s", (int)(batch->ending - batch->path), batch->path,
			   options.process->pid, turn ? "-" : "", turn, batch->ending);
	return path ? pm_profile_write(batch->profile, path, &options) : pm_error_memory();
}

static void write_process(void *context, size_t index)
{
	struct batch *batch = context;
	pthread_mutex_lock(&batch->lock);
	bool in_vain = batch->failed < index;
	pthread_mutex_unlock(&batch->lock);
	struct pm_error *error = in_vain ? NULL : write_file(batch, index);
	pthread_mutex_lock(&batch->lock);
	if (error && index < batch->failed) {
		pm_error_destroy(batch->error);
		batch->error = PM_TAKE(error);
		batch->failed = index;
	}
	pthread_mutex_unlock(&batch->lock);
	pm_error_destroy(error);
}

struct pm_error *pm_profile_write_processes(const struct pm_profile *profile, const char *path,
					    const struct pm_write_options *options)
{
	pm_starved = false;
	struct pm_write_options chosen;
	const struct pm_format *format;
	struct pm_error *err;
	if ((err = pm_options_copy(&chosen, sizeof chosen, options)) ||
	    (err = pm_format_find(chosen.format, path, &format)))
		return err;
	if (profile->layout == PM_BY_OBJECT)
		return pm_error_new(
			PM_ERROR_ARGUMENT,
			"%s: the profile has no processes of its own; read it with PM_BY_PROCESS",
			path);
	chosen.size = sizeof chosen;
	chosen.format = format->name;
	struct batch batch = { profile,
			       &chosen,
			       path,
			       ending_of(path, format),
			       PTHREAD_MUTEX_INITIALIZER,
			       .failed = SIZE_MAX };
	struct pm_pool *pool = pm_pool_create(profile->workers);
	if (!pool)
		return pm_error_memory();
	pm_parallel(pool, profile->runs.count, write_process, &batch);
	pm_pool_destroy(pool);
	return batch.error;
}
