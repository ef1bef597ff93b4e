#include "input/given_ids.h"

#include "base/error.h"

struct pm_error *pm_given_ids_init(struct pm_given_ids *ids, struct pm_strings *strings,
				   const char *const *pairs)
{
	for (; pairs && *pairs; pairs++) {
		const char *equals = strrchr(*pairs, '=');
		struct pm_text digits = { equals ? equals + 1 : "",
					  equals ? strlen(equals + 1) : 0 };
		struct pm_given_id given;
		if (!pm_build_id_parse(digits, &given.id) || !given.id.size)
			return pm_error_new(
				PM_ERROR_ARGUMENT,
				"--build-id %s: is not PATH=HEX; write it as in /bin/app=4fa2",
				*pairs);
		if (digits.length / 2 > PM_BUILD_ID_SIZE)
			return pm_error_new(
				PM_ERROR_ARGUMENT,
				"--build-id %s: is longer than perf's ids; give its first %d digits, which find the same binary",
				*pairs, 2 * PM_BUILD_ID_SIZE);
		given.path = pm_intern_bytes(strings, *pairs, (size_t)(equals - *pairs));
		pm_push(ids, given);
	}
	return NULL;
}

const char *pm_given_id_text(const struct pm_given_ids *ids, struct pm_strings *strings,
			     const char *path)
{
	char text[PM_BUILD_ID_TEXT_SIZE];
	for (size_t i = ids->count; i--;)
		if (ids->at[i].path == path)
			return pm_intern(strings, pm_build_id_text(&ids->at[i].id, text));
	return NULL;
}

void pm_warn_of_unused_id(struct pm_profile *profile, const char *input, const char *path)
{
	pm_profile_warn(profile,
			"%s: never maps %s, so its --build-id is not used; see perfmill info",
			input, path);
}

void pm_given_ids_check(const struct pm_given_ids *ids, struct pm_profile *profile,
			const char *input)
{
	PM_EACH(given, ids) {
		bool used = false;
		PM_EACH(entry, &profile->images)
			used |= entry->key.path == given->path;
		if (!used)
			pm_warn_of_unused_id(profile, input, given->path);
	}
}
