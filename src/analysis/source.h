// Finds the text of the source files that a profile names.
//
// A file is sought in the user's folders, under ever shorter ends of its path; then in the sysroot;
// then at its path, which includes the compilation directory.
//
// The path is untrusted and could name a key or a password file. So only a regular text file is
// read that, once links are followed, is named like source code. Text that is to be shared must
// also lie in one of the user's folders or the current one, unless a binary's debug info named it.
#ifndef PM_ANALYSIS_SOURCE_H
#define PM_ANALYSIS_SOURCE_H

#include "profile/profile.h"

#define PM_MAX_SOURCE_SIZE (16 * PM_MIB)

// From worst to best.
enum pm_source_status {
	PM_SOURCE_MISSING,
	PM_SOURCE_NOT_SOURCE, // by its name or content, or it is too large
	PM_SOURCE_PRIVATE,    // it may not be shared
	PM_SOURCE_MISMATCH,   // it fails the checksum in the debug info
	PM_SOURCE_NEWER,      // than the binary, so its lines may have moved
	PM_SOURCE_OK,
};

struct pm_source_file {
	struct {
		const struct pm_image *image;
		const char *name;
	} key;
	enum pm_source_status status;
	const char *text; // interned valid UTF-8 if the file is newer or ok, else NULL
	const char *note; // unless it is ok: "file: cause; remedy"
};

// For one thread. Set the first three members and zero the rest.
struct pm_source_files {
	const struct pm_profile *profile;
	const char *const *folders; // NULL-terminated, or NULL
	bool to_share;		    // the text goes into an output file
	struct pm_strings strings;
	PM_TABLE(struct pm_source_file) known;
};

// Fails if one of the folders is none.
struct pm_error *pm_source_files_check(const struct pm_source_files *files);
// name is the file of one of location's lines, and is not empty. The strings last as long as files.
struct pm_source_file pm_source_file_find(struct pm_source_files *files,
					  const struct pm_location *location, const char *name);
void pm_source_files_deinit(struct pm_source_files *files);

#endif
