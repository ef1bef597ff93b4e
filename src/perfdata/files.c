#include "perfdata/files.h"

#include "object/store.h"

static bool is_anonymous(const struct pm_file_key *key)
{
	static const char *const starts[] = { "//anon", "/dev/zero", "/anon_hugepage", "/SYSV",
					      "[stack", "[heap]",    "[anon",	       "/memfd:" };
	for (size_t i = 0; i < PM_COUNT(starts); i++)
		if (pm_starts_with(key->path, starts[i]))
			return !key->build_id.size;
	// Some tools that move text to huge pages name its copy so.
	return !*key->path || strstr(key->path, ".buildid_");
}

static struct pm_path_key path_key(const struct pm_file_key *key)
{
	return (struct pm_path_key){ key->path, key->inode.major, key->inode.minor };
}

uint32_t pm_files_note(struct pm_files *files, const struct pm_file_key *key, uint64_t moment)
{
	size_t known = files->mapped.count;
	uint32_t file = pm_table_id(&files->mapped, *key);
	if (files->mapped.count > known)
		files->mapped.at[file].anonymous = is_anonymous(key);
	struct pm_path_holder *holder = pm_table_get(&files->holders, path_key(key));
	if (holder && moment >= holder->moment) {
		holder->moment = moment;
		holder->file = file;
	}
	return file;
}

void pm_files_deinit(struct pm_files *files)
{
	pm_table_deinit(&files->mapped);
	pm_table_deinit(&files->holders);
}

// Maps that perf lists at its start have no generation.
static bool same_inode(const struct pm_inode *a, const struct pm_inode *b)
{
	return a->number == b->number &&
	       (a->generation == b->generation || !a->generation || !b->generation);
}

// perf lists the id of whatever has the path when it finishes, which says nothing about a file that
// was replaced while it recorded.
static struct pm_build_id build_id_of(const struct pm_files *files, const struct pm_file_key *key,
				      const char *listed_path)
{
	const struct pm_listed_id *listed = pm_table_find(&files->metadata->build_ids, listed_path);
	const struct pm_path_holder *holder = pm_table_find(&files->holders, path_key(key));
	if (listed && listed->given && !key->build_id.size)
		return listed->id;
	// The other recorders go by path, and HiPerf gives one file several inodes.
	if (listed && !listed->ambiguous && files->metadata->dialect.kind)
		return listed->id;
	if (key->build_id.size || !listed || listed->ambiguous || !holder ||
	    !same_inode(&files->mapped.at[holder->file].key.inode, &key->inode))
		return key->build_id;
	return listed->id;
}

static struct pm_image *image_for(struct pm_files *files, struct pm_image_key key, int32_t pid)
{
	const struct pm_source *source = files->metadata->source;
	struct pm_inode inode = key.inode;
	if (!key.build_id.size && key.kind <= PM_IMAGE_VDSO && !key.pid)
		pm_store_find_id(files->finder, source, &key);
	if (key.build_id.size)
		key.inode = (struct pm_inode){ 0 };
	else if (key.pid != PM_OF_OTHER_HOST)
		key.source = source;
	struct pm_embedded embedded =
		pm_dialect_symbols(&files->metadata->dialect, &files->profile->strings, &key);
	if (embedded.count) { // they are listed by path, and cover only this recording's samples
		key.source = source;
		key.inode = (struct pm_inode){ 0 };
	}
	struct pm_image *image = pm_profile_image(files->profile, &key, source, pid);
	if (image)
		image->embedded = embedded;
	if (image && !image->inode.number)
		image->inode = inode;
	return image;
}

static struct pm_image *vdso_image(struct pm_files *files, const struct pm_file_key *mapped,
				   int32_t pid, uint64_t end)
{
	struct pm_image_key key = { .path = mapped->path, .kind = PM_IMAGE_VDSO };
	// A 64-bit kernel has another for 32-bit processes, under the same name.
	if (end <= UINT32_MAX && strstr(files->metadata->arch, "64"))
		key.path = pm_intern(&files->profile->strings, "[vdso32]");
	key.build_id = build_id_of(files, mapped, key.path);
	return image_for(files, key, pid);
}

static struct pm_build_id examine(const struct pm_files *files, struct pm_mapped_file *mapped)
{
	const struct pm_file_key *key = &mapped->key;
	struct pm_build_id id = build_id_of(files, key, key->path);
	const struct pm_listed_id *entry = pm_table_find(&files->metadata->build_ids, key->path);
	if (entry && entry->given)
		return id;
	struct pm_listed_file listed = pm_examine_listed_file(
		files->finder, files->metadata->source, key->path, &key->inode, &id);
	mapped->written_ns = listed.written_ns;
	return listed.namesake ? pm_build_id(NULL, 0) : id;
}

// perf lists no id for a file without samples of its own, so each input would have an image of it.
static void share_without_id(struct pm_files *files, struct pm_image_key *key)
{
	const struct pm_source *source = files->metadata->source;
	PM_AUTO_FREE char *stored = pm_store_find(files->finder, source, key, PM_STORED_CODE);
	if (files->metadata->dialect.kind || source->processed || stored ||
	    pm_store_find_id(files->finder, source, key))
		return;
	if (!pm_identify_recorded_file(files->finder, source, key->path, &key->inode,
				       &key->build_id) &&
	    pm_is_other_host(files->finder, source))
		*key = (struct pm_image_key){ .path = key->path, .pid = PM_OF_OTHER_HOST };
}

static struct pm_image_key latest_key(struct pm_files *files, struct pm_mapped_file *mapped)
{
	struct pm_image_key *key = &mapped->latest;
	if (key->path)
		return *key;
	*key = (struct pm_image_key){ .path = mapped->key.path, .inode = mapped->key.inode };
	if (pm_is_jitdump_path(key->path))
		key->kind = PM_IMAGE_JITDUMP;
	else if (!(key->build_id = examine(files, mapped)).size && files->joins_inputs)
		share_without_id(files, key);
	return *key;
}

void pm_files_examine(struct pm_files *files)
{
	PM_EACH(mapped, &files->mapped)
		if (!mapped->anonymous && mapped->key.inode.number)
			latest_key(files, mapped);
}

struct pm_image *pm_file_image(struct pm_files *files, uint32_t file, int32_t pid, uint64_t end,
			       uint64_t time)
{
	struct pm_mapped_file *mapped = &files->mapped.at[file];
	struct pm_image_key key = { .path = mapped->key.path, .inode = mapped->key.inode };
	if (!mapped->image) {
		if (strcmp(key.path, "[vdso]") == 0)
			return vdso_image(files, &mapped->key, pid, end);
		mapped->image = image_for(files, latest_key(files, mapped), pid);
	}
	key.overwritten =
		mapped->written_ns && time &&
		pm_is_after(files->finder, files->metadata->source, mapped->written_ns, time);
	return key.overwritten ? image_for(files, key, pid) : mapped->image;
}

struct pm_image *pm_kernel_image(struct pm_files *files, uint32_t file, uint64_t start,
				 uint64_t offset)
{
	struct pm_strings *strings = &files->profile->strings;
	struct pm_source *source = files->metadata->source;
	const struct pm_file_key *mapped = &files->mapped.at[file].key;
	struct pm_image_key key = { .path = mapped->path, .source = source };
	PM_AUTO_FREE char *stored = pm_store_find(files->finder, source, &key, PM_STORED_SYMBOLS);
	bool has_own_symbols =
		*source->directory || source->kallsyms || stored || files->finder->archive;
	if (!pm_is_kernel_path(key.path)) {
		key.kind = PM_IMAGE_MODULE;
		key.anchor = start;
		key.build_id = build_id_of(files, mapped, key.path);
		key.source = has_own_symbols ? source : NULL;
		return image_for(files, key, -1);
	}
	if (mapped->build_id.size)
		source->kernel_build_id = mapped->build_id;
	key.kind = PM_IMAGE_KERNEL;
	key.path = pm_intern(strings, PM_KERNEL_PATH);
	key.anchor = offset;
	// A pipe lists no ids.
	if (files->joins_inputs && !has_own_symbols && !source->kernel_build_id.size &&
	    pm_is_running_kernel(files->finder, source))
		source->kernel_build_id = files->finder->running_kernel;
	key.build_id = source->kernel_build_id;
	if (key.build_id.size)
		key.source = NULL;
	const char *symbol = pm_anchor_symbol(strings, mapped->path);
	if (files->joins_inputs && !has_own_symbols && !files->profile->ledger)
		key.anchor = pm_profile_kernel_anchor(files->profile, &key, symbol);
	struct pm_image *image = image_for(files, key, -1);
	if (image)
		image->anchor_symbol = symbol;
	return image;
}

struct pm_image *pm_ksymbol_image(struct pm_files *files, uint32_t file, uint64_t start)
{
	struct pm_image_key key = { .path = files->mapped.at[file].key.path,
				    .anchor = start,
				    .kind = PM_IMAGE_KSYMBOL };
	return image_for(files, key, -1);
}

struct pm_image *pm_data_image(struct pm_files *files, uint32_t file)
{
	const struct pm_file_key *mapped = &files->mapped.at[file].key;
	struct pm_image_key key = { .path = mapped->path,
				    .build_id = build_id_of(files, mapped, mapped->path),
				    .kind = PM_IMAGE_DATA };
	return image_for(files, key, -1);
}

struct pm_image *pm_generated_image(struct pm_files *files, int32_t pid, uint64_t born)
{
	struct pm_image_key key = {
		.path = pm_intern_format(&files->profile->strings, "/tmp/perf-%d.map", pid),
		.born = born,
		.pid = pid,
		.kind = PM_IMAGE_JIT,
	};
	return image_for(files, key, pid);
}
