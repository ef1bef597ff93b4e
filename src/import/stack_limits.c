#include "import/stack_limits.h"

#define MAX_FRAMES 1000000
#define MAX_TEXT (64 * PM_MIB)

struct size {
	uint64_t frames, text;
};

static bool has_given_names(const struct pm_profile *profile)
{
	PM_EACH(location, &profile->locations)
		if (location->names)
			return true;
	return false;
}

static struct size size_of(const struct pm_location *location)
{
	struct size size = { .frames = location->line_count };
	for (size_t i = 0; i < location->line_count; i++)
		size.text += pm_string_length(location->lines[i].function);
	return size;
}

struct pm_error *pm_check_stack_limits(const struct pm_profile *profile, const char *name)
{
	if (!has_given_names(profile))
		return NULL;
	PM_AUTO_FREE struct size *sizes = pm_alloc_raw(profile->locations.count, sizeof *sizes);
	for (size_t i = 0; sizes && i < profile->locations.count; i++)
		sizes[i] = size_of(&profile->locations.at[i]);
	// In preorder, the last stack of each depth is the parent of the next deeper one.
	PM_AUTO_FREE PM_VECTOR(struct size) by_depth = { 0 };
	for (size_t i = 1; i < profile->stacks.count; i++) {
		const struct pm_stack *stack = &profile->stacks.at[i];
		if (!sizes || !pm_extend(&by_depth, (size_t)stack->depth + 1))
			return pm_error_memory();
		struct size *size = &by_depth.at[stack->depth], own = sizes[stack->location];
		*size = (struct size){ size[-1].frames + own.frames, size[-1].text + own.text };
		if (size->frames > MAX_FRAMES || size->text > MAX_TEXT)
			return pm_error_new(
				PM_ERROR_UNSUPPORTED,
				"%s: has a stack of over %d frames or %zu MiB of names, "
				"the limit; remove it",
				name, MAX_FRAMES, MAX_TEXT / PM_MIB);
	}
	return NULL;
}
