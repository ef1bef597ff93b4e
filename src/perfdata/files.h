// The things that a recording maps, and the image that each one is.
#ifndef PM_PERFDATA_FILES_H
#define PM_PERFDATA_FILES_H

#include "object/evidence.h"
#include "perfdata/metadata.h"
#include "profile/profile.h"

struct pm_file_key {
	const char *path; // interned bytes
	struct pm_inode inode;
	struct pm_build_id build_id;
};

struct pm_mapped_file {
	struct pm_file_key key;
	bool anonymous;
	struct pm_image_key latest; // of what it held last; no path until it has been examined
	struct pm_image *image;	    // once a process has mapped it as code
	int64_t written_ns;	    // see struct pm_listed_file
};

struct pm_path_key {
	const char *path;
	uint32_t major, minor;
};

// The last file to be mapped under a path.
struct pm_path_holder {
	struct pm_path_key key;
	uint64_t moment;
	uint32_t file;
};

// Set the members above the tables, and zero the rest.
struct pm_files {
	struct pm_profile *profile;
	struct pm_finder *finder;
	const struct pm_metadata *metadata;
	bool keeps_data;   // mappings that hold no code have images too
	bool joins_inputs; // there are several, which should share images where they can
	PM_TABLE(struct pm_mapped_file) mapped;
	PM_TABLE(struct pm_path_holder) holders;
};

// Returns the file's place in files->mapped.
uint32_t pm_files_note(struct pm_files *files, const struct pm_file_key *key, uint64_t moment);
// Looks at the files on disk now, as that is slow and needs no turn. All must have been noted.
void pm_files_examine(struct pm_files *files);
void pm_files_deinit(struct pm_files *files);

// Each gives NULL only if memory ran out.

// For a file that pid maps up to end, at a time that is 0 if unknown.
struct pm_image *pm_file_image(struct pm_files *files, uint32_t file, int32_t pid, uint64_t end,
			       uint64_t time);
// The kernel, whose offset is the address of a symbol, or a module.
struct pm_image *pm_kernel_image(struct pm_files *files, uint32_t file, uint64_t start,
				 uint64_t offset);
struct pm_image *pm_ksymbol_image(struct pm_files *files, uint32_t file, uint64_t start);
struct pm_image *pm_data_image(struct pm_files *files, uint32_t file);
struct pm_image *pm_generated_image(struct pm_files *files, int32_t pid, uint64_t born);

static inline bool pm_is_kernel_path(const char *path)
{
	return pm_starts_with(path, PM_KERNEL_PATH);
}

// The symbol whose address the kernel's map gives follows its path.
static inline const char *pm_anchor_symbol(struct pm_strings *strings, const char *path)
{
	const char *symbol = path + strlen(PM_KERNEL_PATH);
	return pm_intern(strings, *symbol ? symbol : "_text");
}

static inline bool pm_is_jitdump_path(const char *path)
{
	return pm_starts_with(pm_base_name(path), "jit-") && pm_ends_with(path, ".dump");
}

#endif
