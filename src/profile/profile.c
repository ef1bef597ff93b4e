#include "profile/profile.h"

#include "base/sort.h"
#include "profile/ledger.h"

#include <xxhash.h>

struct pm_profile *pm_profile_create(void)
{
	static const struct {
		const char *name;
		enum pm_image_kind kind;
	} stand_ins[PM_FIRST_REAL_IMAGE] = {
		[PM_UNKNOWN_IMAGE] = { "unknown", PM_IMAGE_UNKNOWN },
		[PM_TRUNCATED_IMAGE] = { "truncated", PM_IMAGE_TRUNCATED },
		[PM_HIDDEN_IMAGE] = { "hidden", PM_IMAGE_HIDDEN },
	};
	PM_CLEANUP(pm_profile_drop) struct pm_profile *profile = PM_NEW(struct pm_profile, 1);
	if (!profile)
		return NULL;
	for (size_t i = 0; i < PM_COUNT(stand_ins); i++) {
		struct pm_image_key key = { .path = pm_intern(&profile->strings, stand_ins[i].name),
					    .kind = stand_ins[i].kind };
		if (!pm_profile_image(profile, &key, NULL, -1))
			return NULL;
	}
	return PM_TAKE(profile);
}

void pm_profile_destroy(struct pm_profile *profile)
{
	if (!profile)
		return;
	pm_strings_deinit(&profile->strings);
	pm_arena_deinit(&profile->arena);
	pm_free(profile->inputs.at);
	pm_table_deinit(&profile->origins);
	pm_table_deinit(&profile->warnings);
	pm_table_deinit(&profile->checksums);
	pm_ledger_destroy(profile->ledger);
	pm_free(profile->events.at);
	pm_free(profile->comments.at);
	pm_free(profile->mappings.at);
	pm_free(profile->runs.at);
	pm_table_deinit(&profile->images);
	pm_free(profile->kernels.at);
	pm_free(profile->locations.at);
	pm_free(profile->stacks.at);
	pm_free(profile->threads.at);
	pm_free(profile->rows.at);
	pm_free(profile->used_images.at);
	for (size_t i = 0; i < PM_COUNT(profile->assessments); i++) {
		pm_free(profile->assessments[i].stops.at);
		pm_free(profile->assessments[i].gaps.at);
	}
	pm_free(profile);
}

void *pm_profile_alloc(struct pm_profile *profile, size_t size)
{
	pthread_mutex_lock(&profile->lock);
	void *memory = pm_arena_alloc(&profile->arena, size);
	pthread_mutex_unlock(&profile->lock);
	return memory;
}

void pm_profile_warn(struct pm_profile *profile, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	PM_AUTO_FREE char *text = pm_vsprintf(format, arguments);
	va_end(arguments);
	const char *warning = pm_intern(&profile->strings, text);

	pthread_mutex_lock(&profile->lock);
	pm_table_get(&profile->warnings, warning);
	pthread_mutex_unlock(&profile->lock);
}

struct pm_checksum_key pm_checksum_key(const struct pm_image *image, const char *file,
				       const uint8_t *sum)
{
	struct pm_checksum_key key = { .image = image, .file = XXH3_64bits(file, strlen(file)) };
	if (sum)
		memcpy(key.sum, sum, sizeof key.sum);
	return key;
}

void pm_profile_add_checksum(struct pm_profile *profile, const struct pm_image *image,
			     const char *file, const uint8_t *sum)
{
	pthread_mutex_lock(&profile->lock);
	pm_table_get(&profile->checksums, pm_checksum_key(image, file, NULL));
	pm_table_get(&profile->checksums, pm_checksum_key(image, file, sum));
	pthread_mutex_unlock(&profile->lock);
}

struct pm_image *pm_profile_image(struct pm_profile *profile, const struct pm_image_key *key,
				  const struct pm_source *source, int32_t pid)
{
	struct pm_image_entry *entry = pm_table_find(&profile->images, *key);
	if (entry)
		return entry->image;
	size_t id = profile->images.count;
	if (id == (size_t)PM_IMAGE_PAGE_SIZE * PM_IMAGE_PAGE_SIZE)
		return pm_allocated(NULL);
	struct pm_image ***page = &profile->image_pages[id / PM_IMAGE_PAGE_SIZE];
	if (!*page)
		*page = pm_profile_alloc(profile, PM_IMAGE_PAGE_SIZE * sizeof(void *));
	struct pm_image *image = pm_profile_alloc(profile, sizeof *image);
	if (!image || !*page || !(entry = pm_table_get(&profile->images, *key)))
		return NULL;
	char build_id[PM_BUILD_ID_TEXT_SIZE];
	*image = (struct pm_image){
		.object.path = pm_intern(&profile->strings, key->path),
		.object.build_id =
			pm_intern(&profile->strings, pm_build_id_text(&key->build_id, build_id)),
		.object.file = pm_empty,
		.key = *key,
		.id = (uint32_t)id,
		.source = source,
		.pid = pid,
		.anchor_symbol = pm_empty,
	};
	if (key->kind == PM_IMAGE_KERNEL && key->anchor && !key->source)
		pm_push(&profile->kernels, image);
	return (*page)[id % PM_IMAGE_PAGE_SIZE] = entry->image = image;
}

uint64_t pm_profile_kernel_anchor(const struct pm_profile *profile, const struct pm_image_key *key,
				  const char *symbol)
{
	PM_EACH(kernel, &profile->kernels)
		if (key->anchor && !key->source && (*kernel)->anchor_symbol == symbol &&
		    pm_build_id_equal(&(*kernel)->key.build_id, &key->build_id))
			return (*kernel)->key.anchor;
	return key->anchor;
}

uint32_t pm_profile_names(struct pm_profile *profile, const struct pm_line *lines, size_t count)
{
	return pm_string_id(pm_intern_bytes(&profile->strings, lines, count * sizeof *lines));
}

bool pm_profile_show_image(struct pm_profile *profile, struct pm_location *locations, size_t count)
{
	struct pm_line *lines = pm_profile_alloc(profile, count * sizeof *lines);
	if (!lines)
		return false;
	const char *path = locations->image->object.path;
	struct pm_line line = { .symbol = pm_empty, .file = pm_empty };
	if (locations->image->key.kind == PM_IMAGE_KSYMBOL)
		line.function = line.symbol = path;
	else if (locations->image->key.kind == PM_IMAGE_DATA && *path == '[')
		line.function = path;
	else
		line.function = pm_intern_format(&profile->strings, "[%s]", pm_base_name(path));
	for (size_t i = 0; i < count; i++) {
		lines[i] = line;
		locations[i].lines = &lines[i];
		locations[i].line_count = 1;
	}
	return true;
}

static int by_samples(const void *left, const void *right)
{
	const struct pm_image *a = *(const struct pm_image *const *)left;
	const struct pm_image *b = *(const struct pm_image *const *)right;
	return PM_COMPARE(b->object.samples, a->object.samples) ?: PM_COMPARE(a->id, b->id);
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void pm_sort_warnings(struct pm_profile *profile)
{
	pm_table_seal(&profile->warnings);
	pm_sort(&profile->warnings, by_text);
}

void pm_profile_total(struct pm_profile *profile)
{
	PM_EACH(row, &profile->rows) {
		pm_event_add_row(&profile->events.at[row->key.event], row);
		uint32_t image = pm_leaf(profile, row->key.stack)->image->id;
		pm_add_wrapping(&profile->images.at[image].image->object.samples, row->count);
	}
	uint32_t previous = PM_NO_ID;
	PM_EACH(location, &profile->locations) {
		if (location->image->id != previous && pm_image_is_code(location->image))
			pm_push(&profile->used_images, location->image);
		profile->images.at[location->image->id].image->has_given_names |=
			location->names != 0;
		previous = location->image->id;
	}
	if (profile->runs.count)
		pm_profile_index_runs(profile);
	pm_sort(&profile->used_images, by_samples);
}
