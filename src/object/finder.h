// Finds the files that belong to a recording. Any thread may use a finder.
//
// A file with the recorded build id belongs. Without a recorded id, a file at the recorded path
// must be the recorded inode and unchanged since; a file that the user points to is believed.
#ifndef PM_OBJECT_FINDER_H
#define PM_OBJECT_FINDER_H

#include "base/error.h"
#include "object/debuginfod.h"
#include "object/elf_file.h"
#include "object/perf_clock.h"
#include "profile/profile.h"

#include <sys/utsname.h>

struct pm_identified_file {
	struct pm_file_id key;
	struct pm_build_id id;
};

// Strings are NULL where not given, and borrowed from the options or interned.
struct pm_finder {
	struct pm_profile *profile;
	const char *const *symbol_dirs; // never NULL
	const char *sysroot, *cache, *kallsyms, *vmlinux;
	const char *archive;	// see store.h
	struct pm_error *error; // the first; under the profile's lock
	struct utsname host;
	struct pm_boot_time boot;
	struct pm_build_id running_kernel;
	struct pm_debuginfod debuginfod;
	pthread_mutex_t identified_lock;
	PM_TABLE(struct pm_identified_file) identified;
};

struct pm_error *pm_finder_init(struct pm_finder *finder, struct pm_profile *profile,
				const struct pm_read_options *options);
void pm_finder_deinit(struct pm_finder *finder);
// Takes over error, which may be NULL, and makes the reading fail with it.
void pm_finder_fail(struct pm_finder *finder, struct pm_error *error);

// A mistyped option must not look like a missing file. path may be NULL.
struct pm_error *pm_check_folder(const char *path);

bool pm_is_other_host(const struct pm_finder *finder, const struct pm_source *source);
bool pm_is_running_kernel(const struct pm_finder *finder, const struct pm_source *source);
// From a file of ELF notes, as /sys has them for the kernel and its modules.
struct pm_build_id pm_build_id_in_notes(const char *path);
// Where a tree like perf's cache keeps an id. Free the result.
char *pm_build_id_path(const char *root, const struct pm_build_id *id, const char *ending);

// The code of any image that has an ELF file. Returns NULL with the reason in *status.
struct pm_elf *pm_find_code(struct pm_finder *finder, const struct pm_image *image,
			    enum pm_object_status *status);
// The separate debug file of an image's code.
struct pm_elf *pm_find_debug_file(struct pm_finder *finder, const struct pm_image *image,
				  const struct pm_elf *code);
// The file that dwz moved a debug file's shared parts to.
struct pm_elf *pm_find_supplement(struct pm_finder *finder, const struct pm_elf *debug,
				  const char *path, const struct pm_build_id *id);
// Opens an image's file that is not ELF and that grew during the recording, or returns -1.
int pm_find_growing_file(struct pm_finder *finder, const struct pm_image *image);

#endif
