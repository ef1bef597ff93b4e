#include "analysis/weighed_stacks.h"

#include "base/sort.h"

struct copy {
	struct pm_weighed_stacks *tree;
	const struct pm_profile *profile;
	uint32_t *path, *copies; // by depth: the profile's stacks, and their copies
	uint32_t depth;
};

static uint32_t add_stack(struct pm_weighed_stacks *tree, uint32_t parent, uint32_t first,
			  uint32_t end)
{
	return pm_push(&tree->stacks, (struct pm_weighed_stack){ .parent = parent,
								 .first = first,
								 .last = end - 1 })
		       ? (uint32_t)tree->stacks.count - 1
		       : 0;
}

// Stacks come in preorder, so each needs only what the last one's path lacks.
static uint32_t copy_stack(struct copy *copy, uint32_t stack)
{
	const struct pm_stack *stacks = copy->profile->stacks.at;
	uint32_t depth = stacks[stack].depth, shared = depth;
	for (; shared && (shared > copy->depth || copy->path[shared] != stack); shared--) {
		copy->path[shared] = stack;
		stack = stacks[stack].parent;
	}
	copy->depth = depth;
	for (uint32_t at = shared + 1; at <= depth; at++) {
		const uint32_t *start = &copy->tree->frames.starts[stacks[copy->path[at]].location];
		copy->copies[at] =
			start[0] == start[1]
				? copy->copies[at - 1]
				: add_stack(copy->tree, copy->copies[at - 1], start[0], start[1]);
	}
	return copy->copies[depth];
}

static uint32_t add_thread(struct pm_weighed_stacks *tree, const struct pm_profile *profile,
			   const char *comm)
{
	struct pm_frames *frames = &tree->frames;
	struct pm_frame_key key = pm_key_of_first_field(comm);
	key.line = pm_threads_are_frames(profile) ? 0 : UINT32_MAX; // apart from any function
	struct pm_shown_frame *frame = pm_table_get(&frames->distinct, key);
	if (!frame || !pm_push(&frames->ids, (uint32_t)(frame - frames->distinct.at)))
		return 0;
	if (!frame->file)
		*frame = (struct pm_shown_frame){ key, pm_empty, PM_FRAME_THREAD };
	return add_stack(tree, 0, (uint32_t)frames->ids.count - 1, (uint32_t)frames->ids.count);
}

// Each row's position, keyed by the first thread of its name. Threads are sorted by name.
static struct pm_keyed *rows_by_name(const struct pm_profile *profile)
{
	PM_AUTO_FREE uint32_t *firsts = PM_NEW(uint32_t, profile->threads.count);
	struct pm_keyed *order = firsts ? PM_NEW(struct pm_keyed, profile->rows.count) : NULL;
	if (!order)
		return NULL;
	for (uint32_t i = 1; i < profile->threads.count; i++)
		firsts[i] = profile->threads.at[i].comm == profile->threads.at[i - 1].comm
				    ? firsts[i - 1]
				    : i;
	for (size_t i = 0; i < profile->rows.count; i++)
		order[i] = (struct pm_keyed){ firsts[profile->rows.at[i].key.thread], i };
	pm_sort_keyed(order, profile->rows.count);
	return order;
}

static void copy_stacks(struct pm_weighed_stacks *tree, const struct pm_profile *profile,
			const struct pm_measure *measure, bool threads)
{
	PM_AUTO_FREE uint32_t *path = PM_NEW(uint32_t, 2 * ((size_t)profile->max_depth + 1));
	PM_AUTO_FREE struct pm_keyed *order = threads ? rows_by_name(profile) : NULL;
	add_stack(tree, 0, 0, 0);
	if (!path)
		return;
	struct copy copy = { tree, profile, .path = path, .copies = path + profile->max_depth + 1 };
	const char *comm = NULL;
	for (size_t i = 0; i < profile->rows.count && !pm_starved; i++) {
		const struct pm_row *row = &profile->rows.at[order ? order[i].value : i];
		uint64_t weight = pm_measure_row(profile, measure, row);
		if (!weight)
			continue;
		if (order && profile->threads.at[row->key.thread].comm != comm) {
			comm = profile->threads.at[row->key.thread].comm;
			copy.copies[0] = *comm ? add_thread(tree, profile, comm) : 0;
			copy.depth = 0;
		}
		uint32_t stack = copy_stack(&copy, row->key.stack);
		tree->stacks.at[stack].self += weight;
	}
	for (size_t i = tree->stacks.count; i--;) {
		struct pm_weighed_stack *stack = &tree->stacks.at[i],
					*parent = &tree->stacks.at[stack->parent];
		stack->total += stack->self;
		stack->end = PM_MAX(stack->end, (uint32_t)i + 1);
		parent->total += i ? stack->total : 0;
		parent->end = PM_MAX(parent->end, stack->end);
	}
}

bool pm_weighed_stacks_init(struct pm_weighed_stacks *tree, const struct pm_profile *profile,
			    const struct pm_measure *measure, unsigned detail, bool threads)
{
	*tree = (struct pm_weighed_stacks){ 0 };
	if (pm_frames_init(&tree->frames, profile, detail))
		copy_stacks(tree, profile, measure, threads);
	return !pm_starved;
}

void pm_weighed_stacks_deinit(struct pm_weighed_stacks *tree)
{
	pm_frames_deinit(&tree->frames);
	free(tree->stacks.at);
}
