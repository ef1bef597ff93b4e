#include "import/text_worker.h"

struct pm_text_worker pm_text_worker(struct pm_pieces *pieces)
{
	struct pm_reading *reading = pieces->reading;
	return (struct pm_text_worker){ .pieces = pieces,
					.reading = reading,
					.strings = &reading->profile->strings,
					.tally = &reading->tallies[pm_worker()] };
}

void pm_text_worker_deinit(struct pm_text_worker *worker)
{
	free(worker->buffer.at);
	pm_memo_deinit(&worker->frames);
	pm_memo_deinit(&worker->paths);
	pm_memo_deinit(&worker->comms);
	free(worker->names.at);
	free(worker->lines.at);
	free(worker->sites.at);
}

const char *pm_text_comm(struct pm_text_worker *worker, struct pm_text comm)
{
	bool is_new;
	struct pm_memo_entry *entry = pm_memo_get(&worker->comms, comm, &is_new);
	if (is_new) {
		entry->value = (uint32_t)worker->names.count;
		pm_push(&worker->names, pm_intern_text(worker->strings, comm.at, comm.length));
	}
	return entry && entry->value < worker->names.count ? worker->names.at[entry->value]
							   : pm_empty;
}

uint32_t pm_text_add_image(struct pm_reading *reading, struct pm_text path, enum pm_image_kind kind)
{
	struct pm_profile *profile = reading->profile;
	struct pm_image_key key = { .path = pm_intern_bytes(&profile->strings, path.at,
							    path.length),
				    .kind = kind,
				    .pid = PM_OF_TEXT };
	pthread_mutex_lock(&profile->images_lock);
	struct pm_image *image = pm_profile_image(profile, &key, reading->source, -1);
	// Only the outputs show it: the text's addresses need not be offsets in that binary.
	if (image && !*image->object.build_id)
		image->object.build_id =
			pm_given_id_text(&reading->given_ids, &profile->strings, key.path)
				?: pm_empty;
	pthread_mutex_unlock(&profile->images_lock);
	return image ? image->id : PM_UNKNOWN_IMAGE;
}

uint32_t pm_text_image(struct pm_text_worker *worker, struct pm_text path, enum pm_image_kind kind)
{
	if (kind == PM_IMAGE_UNKNOWN)
		return PM_UNKNOWN_IMAGE;
	bool is_new;
	struct pm_memo_entry *entry = pm_memo_get(&worker->paths, path, &is_new);
	if (is_new) {
		pm_wait_for_turn(worker->pieces);
		entry->value = pm_text_add_image(worker->reading, path, kind);
	}
	return entry ? entry->value : PM_UNKNOWN_IMAGE;
}

struct pm_line pm_text_line(const char *name)
{
	bool stands_in = *name == '[' && pm_ends_with(name, "]");
	return (struct pm_line){ .function = name,
				 .symbol = stands_in ? pm_empty : name,
				 .file = pm_empty };
}

uint32_t pm_text_site(struct pm_text_worker *worker, uint32_t image, uint64_t address)
{
	if (!worker->lines.count)
		return PM_UNKNOWN_SITE;
	const struct pm_line *lines = worker->lines.at;
	if (worker->lines.count == 1 && strcmp(lines->function, "[truncated]") == 0)
		return pm_tally_site(worker->tally, PM_TRUNCATED_IMAGE,
				     pm_stop_offset(PM_STOP_UNSTATED, 0));
	uint32_t names = pm_profile_names(worker->reading->profile, lines, worker->lines.count);
	return pm_table_id(&worker->tally->sites, (struct pm_site_key){ address, image, names });
}

void pm_text_span_images(struct pm_reading *reading)
{
	for (size_t i = 0; i < pm_pool_size(reading->pool); i++)
		PM_EACH(site, &reading->tallies[i].sites) {
			struct pm_image *image =
				site->key.image & PM_MAPPED
					? NULL
					: pm_image_with_id(reading->profile, site->key.image);
			uint64_t address = site->key.offset;
			if (site->key.names && image && image->key.pid == PM_OF_TEXT)
				pm_image_note_mapping(image, address, address + 1, address);
		}
}

struct pm_error *pm_text_check_ids(const struct pm_reading *reading, bool has_pid, bool has_tid)
{
	const char *field = !has_pid && reading->selection.pids.count	? "pid"
			    : !has_tid && reading->selection.tids.count ? "tid"
									: NULL;
	if (!field)
		return NULL;
	return pm_error_new(
		PM_ERROR_NOT_FOUND,
		"%s: --%s cannot apply, as its samples have no %s; use the text of `perf script -F +pid`",
		reading->source->name, field, field);
}
