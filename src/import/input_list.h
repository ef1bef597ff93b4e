// The inputs that a caller's paths stand for.
#ifndef PM_IMPORT_INPUT_LIST_H
#define PM_IMPORT_INPUT_LIST_H

#include "base/error.h"
#include "profile/profile.h"

struct pm_listed_input {
	char *path;
	struct pm_error *error; // why it failed
	bool left_traces;	// before it failed, it had added to the profile
};

// In order of path, so that the order of the caller's paths changes nothing.
struct pm_input_list {
	PM_VECTOR(struct pm_listed_input) inputs;
	PM_VECTOR(struct pm_file_id) list_files;
};

// A directory stands for the files below it, and "@FILE" for the paths that FILE lists.
// Deinitialize the list even after a failure.
struct pm_error *pm_input_list_init(struct pm_input_list *list, const char *const *paths,
				    size_t count);
void pm_input_list_deinit(struct pm_input_list *list);

#endif
