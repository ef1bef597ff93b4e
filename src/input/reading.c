#include "input/reading.h"

#define STEPS_PER_INPUT 1000

struct number {
	int32_t key;
};

struct pm_error *pm_open_input(struct pm_profile *profile, const char *path, struct pm_input *input)
{
	struct pm_error *err =
		pm_input_open(input, pm_intern_bytes(&profile->strings, path, strlen(path)));
	if (err)
		return err;
	pthread_mutex_lock(&profile->lock);
	pm_push(&profile->inputs,
		(struct pm_file_id){ input->status.st_dev, input->status.st_ino });
	pthread_mutex_unlock(&profile->lock);
	return NULL;
}

static bool is_directory(const char *path)
{
	struct stat status;
	return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

struct pm_error *pm_open_named_input(struct pm_profile *profile, const char *path,
				     struct pm_input *input, const char **directory)
{
	*input = (struct pm_input){ .fd = -1 };
	*directory = is_directory(path) ? pm_intern_bytes(&profile->strings, path, strlen(path))
					: pm_empty;
	PM_AUTO_FREE char *file = pm_sprintf("%s%s", path, **directory ? "/data" : "");
	if (!file)
		return pm_error_memory();
	if (**directory && !pm_is_regular_file(file))
		return pm_error_new(
			PM_ERROR_UNSUPPORTED,
			"%s: is a directory, but not one that perf record wrote; name the recordings in it",
			path);
	return pm_open_input(profile, file, input);
}

static const char *with_source_labels(const struct pm_reading *reading, const char *labels)
{
	struct pm_relabelled *known =
		pm_table_get(&reading->censuses[pm_worker()].labelled, labels);
	if (known && !known->labels)
		known->labels = pm_add_source_labels(&reading->labeller, labels, reading->source);
	return known ? known->labels : labels;
}

uint32_t pm_reading_thread(const struct pm_reading *reading, struct pm_thread thread)
{
	const struct pm_selection *selection = &reading->selection;
	if (!pm_ranges_pass(&selection->pids, (uint32_t)thread.pid) ||
	    !pm_ranges_pass(&selection->tids, (uint32_t)thread.tid) ||
	    !pm_selects_comm(selection, thread.comm))
		return PM_NO_ID;
	if (thread.pid != -1 || thread.tid != -1)
		pm_table_id(&reading->censuses[pm_worker()].threads,
			    (struct pm_thread_id){ thread.pid, thread.tid });
	if (!thread.labels && reading->labeller.wanted)
		thread.labels =
			pm_make_labels(&reading->labeller, &thread, &(struct pm_sample_facts){ 0 });
	thread.comm = reading->labeller.drops_comm ? pm_empty : thread.comm;
	if (!reading->options.timeline) {
		thread.cpu = -1;
		if (!reading->options.keep_threads)
			thread.pid = thread.tid = -1;
	}
	thread.labels = thread.labels ?: pm_empty;
	if (reading->labeller.wanted_of_source)
		thread.labels = with_source_labels(reading, thread.labels);
	return pm_tally_thread(&reading->tallies[pm_worker()], thread);
}

// Returns the samples' times, and leaves the censuses empty.
static struct pm_range take_census(struct pm_reading *reading, struct pm_summary *summary)
{
	struct pm_range times = { UINT64_MAX, 0 };
	PM_TABLE(struct number) pids = { 0 }, tids = { 0 };
	for (size_t i = 0; i < pm_pool_size(reading->pool); i++) {
		struct pm_census *census = &reading->censuses[i];
		PM_EACH(thread, &census->threads) {
			if (thread->key.pid != -1 || thread->key.tid == -1)
				pm_table_id(&pids, thread->key.pid);
			pm_table_id(&tids, thread->key.tid);
		}
		times.first = PM_MIN(times.first, census->times.first);
		times.last = PM_MAX(times.last, census->times.last);
		pm_table_deinit(&census->threads);
		census->times = (struct pm_range){ UINT64_MAX, 0 };
	}
	summary->pids = pids.count;
	summary->threads = tids.count;
	pm_table_deinit(&pids);
	pm_table_deinit(&tids);
	return times;
}

static void take_strings(struct pm_summary *all, const struct pm_summary *summary)
{
	all->format = summary->format;
	all->layout = summary->layout ?: pm_empty;
	all->hostname = summary->hostname ?: pm_empty;
	all->kernel_release = summary->kernel_release ?: pm_empty;
	all->arch = summary->arch ?: pm_empty;
	all->cpu = summary->cpu ?: pm_empty;
	all->perf_version = summary->perf_version ?: pm_empty;
	all->command = summary->command ?: pm_empty;
}

void pm_reading_describe(struct pm_reading *reading, struct pm_summary summary)
{
	struct pm_summary *all = &reading->profile->summary;
	struct pm_range times = take_census(reading, &summary);
	pthread_mutex_lock(&reading->profile->lock);
	if (times.first <= times.last) {
		uint64_t offset = (uint64_t)reading->source->clock_offset_ns;
		summary.start_unix_ns = summary.start_unix_ns
						?: offset ? (int64_t)(offset + times.first)
							  : 0;
		summary.duration_ns = summary.duration_ns ?: times.last - times.first;
		if (!all->last_sample_ns || times.first < all->first_sample_ns)
			all->first_sample_ns = times.first;
		all->last_sample_ns = PM_MAX(all->last_sample_ns, times.last);
	}
	if (summary.start_unix_ns > 0 &&
	    (!all->start_unix_ns || summary.start_unix_ns < all->start_unix_ns))
		all->start_unix_ns = summary.start_unix_ns;
	const char *name = pm_intern(&reading->profile->strings, pm_source_label(reading->source));
	struct pm_origin *origin = pm_table_get(&reading->profile->origins, name);
	if (origin)
		*origin = (struct pm_origin){
			name, pm_intern(&reading->profile->strings, reading->source->hostname),
			summary.start_unix_ns, times.first
		};
	all->duration_ns += summary.duration_ns;
	all->pids += summary.pids;
	all->threads += summary.threads;
	all->lost += summary.lost;
	all->throttled += summary.throttled;
	all->inputs++;
	summary.format = summary.format ?: reading->format;
	size_t *described_by = &reading->common->described_by;
	if (!*described_by || reading->input_number < *described_by) {
		*described_by = (size_t)reading->input_number + 1;
		take_strings(all, &summary);
	}
	pthread_mutex_unlock(&reading->profile->lock);
}

void pm_reading_progress(const struct pm_reading *reading, uint64_t done, uint64_t total)
{
	if (!reading->options.progress || pm_worker())
		return;
	done = total ? PM_MIN(done, total) : done;
	if (reading->input_count > 1) {
		done = (uint64_t)reading->input_number * STEPS_PER_INPUT +
		       (total ? done * STEPS_PER_INPUT / total : 0);
		total = reading->input_count * STEPS_PER_INPUT;
	}
	reading->options.progress(reading->options.progress_context, done, total);
}

struct pm_error *pm_reading_check_fields(const struct pm_reading *reading, bool has_time,
					 bool has_cpu)
{
	const char *name = reading->source->name;
	if (!has_cpu && reading->selection.cpus.count)
		return pm_error_new(
			PM_ERROR_NOT_FOUND,
			"%s: --cpu cannot apply, as its samples have no CPU; record with --sample-cpu",
			name);
	if (!has_time && pm_selects_by_time(&reading->selection))
		return pm_error_new(
			PM_ERROR_NOT_FOUND,
			"%s: --time cannot apply, as its samples have no time; use a recording made with -T",
			name);
	return NULL;
}
