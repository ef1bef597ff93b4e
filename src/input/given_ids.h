// The build ids that --build-id gives to paths.
#ifndef PM_INPUT_GIVEN_IDS_H
#define PM_INPUT_GIVEN_IDS_H

#include "profile/profile.h"

struct pm_given_id {
	const char *path; // interned
	struct pm_build_id id;
};

// In the order given. Release it with free(at).
struct pm_given_ids {
	struct pm_given_id *at;
	size_t count, capacity;
};

// pairs is NULL, or "PATH=HEX" up to a NULL.
struct pm_error *pm_given_ids_init(struct pm_given_ids *ids, struct pm_strings *strings,
				   const char *const *pairs);
// The last one given for an interned path, as interned text, or NULL.
const char *pm_given_id_text(const struct pm_given_ids *ids, struct pm_strings *strings,
			     const char *path);
void pm_warn_of_unused_id(struct pm_profile *profile, const char *input, const char *path);
// Warns of each path that is none of the profile's images.
void pm_given_ids_check(const struct pm_given_ids *ids, struct pm_profile *profile,
			const char *input);

#endif
