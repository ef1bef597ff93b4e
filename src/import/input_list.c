#include "import/input_list.h"

#include "base/file.h"
#include "base/input.h"
#include "base/sort.h"
#include "base/text.h"

#include <fts.h>

// Ten million paths.
#define MAX_LIST_SIZE (1024 * PM_MIB)

// Takes over error, which may be NULL.
static void add(struct pm_input_list *list, const char *path, struct pm_error *error)
{
	const struct pm_listed_input input = { .path = pm_sprintf("%s", path), .error = error };
	if (input.path && pm_push(&list->inputs, input))
		return;
	free(input.path);
	pm_error_destroy(error);
}

static bool is_one_recording(const char *folder)
{
	PM_AUTO_FREE char *data = pm_sprintf("%s/data", folder);
	return pm_is_regular_file(data);
}

// What cannot be read is listed too, so that it fails as any other input does.
static struct pm_error *add_folder(struct pm_input_list *list, const char *path)
{
	FTS *walk = fts_open((char *[]){ (char *)path, NULL }, FTS_LOGICAL | FTS_NOCHDIR, NULL);
	if (!walk)
		return pm_error_system(path, "search");
	size_t before = list->inputs.count;
	for (FTSENT *entry; (entry = fts_read(walk));) {
		bool is_hidden = entry->fts_level && *entry->fts_name == '.';
		bool is_whole = entry->fts_info == FTS_D && is_one_recording(entry->fts_path);
		if (is_hidden || is_whole)
			fts_set(walk, entry, FTS_SKIP);
		if (!is_hidden && (is_whole || entry->fts_info == FTS_F ||
				   entry->fts_info == FTS_NS || entry->fts_info == FTS_SLNONE ||
				   entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR))
			add(list, entry->fts_path, NULL);
	}
	fts_close(walk);
	if (list->inputs.count == before)
		add(list, path,
		    pm_error_new(PM_ERROR_NOT_FOUND,
				 "%s: is a directory without files; name one that holds recordings",
				 path));
	return NULL;
}

static struct pm_error *add_path(struct pm_input_list *list, const char *path)
{
	struct stat status;
	if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
		return add_folder(list, path);
	add(list, path, NULL);
	return NULL;
}

static struct pm_error *add_listed(struct pm_input_list *list, const char *name)
{
	PM_CLEANUP(pm_input_close) struct pm_input input;
	PM_AUTO_FREE struct pm_buffer content = { 0 };
	struct pm_cursor start;
	struct pm_error *err = pm_input_open(&input, name) ?: pm_input_peek(&input, &start) ?: pm_input_load(&input, MAX_LIST_SIZE, &content);
	if (err || !pm_push(&content, 0))
		return err;
	pm_push(&list->list_files, (struct pm_file_id){ input.status.st_dev, input.status.st_ino });
	char *at = (char *)content.at, *end = at + content.count - 1;
	if (memchr(at, 0, (size_t)(end - at)))
		return pm_error_new(
			PM_ERROR_UNSUPPORTED,
			"%s: is not a list of paths in UTF-8; save it so, with one path on each line",
			input.name);
	size_t before = list->inputs.count;
	at += pm_starts_with(at, "\uFEFF") ? strlen("\uFEFF") : 0;
	for (size_t length; !err && at < end; at += length + 1) {
		struct pm_text path = pm_trim((struct pm_text){ at, length = strcspn(at, "\r\n") });
		at[path.at - at + path.length] = 0;
		err = path.length ? add_path(list, path.at) : NULL;
	}
	if (err || list->inputs.count > before)
		return err;
	return pm_error_new(PM_ERROR_NOT_FOUND, "%s: lists no inputs; write one path on each line",
			    input.name);
}

static int by_path(const void *left, const void *right)
{
	const struct pm_listed_input *a = left, *b = right;
	return strcmp(a->path, b->path);
}

struct pm_error *pm_input_list_init(struct pm_input_list *list, const char *const *paths,
				    size_t count)
{
	*list = (struct pm_input_list){ 0 };
	struct pm_error *err =
		count ? NULL : pm_error_new(PM_ERROR_ARGUMENT, "no input; give at least one path");
	for (size_t i = 0; !err && i < count; i++)
		err = paths[i][0] == '@' && paths[i][1] ? add_listed(list, paths[i] + 1)
							: add_path(list, paths[i]);
	pm_sort(&list->inputs, by_path);
	return pm_error_settle(err);
}

void pm_input_list_deinit(struct pm_input_list *list)
{
	PM_EACH(input, &list->inputs) {
		free(input->path);
		pm_error_destroy(input->error);
	}
	free(list->inputs.at);
	free(list->list_files.at);
}

struct pm_error *pm_list_inputs(const char *const *paths, size_t count, const char ***out)
{
	pm_starved = false;
	PM_CLEANUP(pm_input_list_deinit) struct pm_input_list list;
	struct pm_error *err = pm_input_list_init(&list, paths, count);
	size_t pointers = (list.inputs.count + 1) * sizeof **out, size = pointers;
	PM_EACH(input, &list.inputs)
		size += strlen(input->path) + 1;
	if (!(*out = err ? NULL : pm_alloc(size, 1)))
		return pm_error_settle(err);
	char *text = (char *)*out + pointers;
	for (size_t i = 0; i < list.inputs.count; i++) {
		(*out)[i] = text;
		text = stpcpy(text, list.inputs.at[i].path) + 1;
	}
	return NULL;
}
