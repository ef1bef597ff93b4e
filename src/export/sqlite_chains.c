#include "export/sqlite_chains.h"

#include "profile/tree.h"

static const struct {
	const char *frame, *name;
} states[] = {
	{ NULL, "-" },
	{ "[running]", "running" },
	{ "[runnable]", "runnable" },
	{ "[blocked]", "blocked" },
};

static uint8_t state_at(const struct pm_location *location)
{
	uint8_t state = PM_COUNT(states) - 1;
	while (state && strcmp(location->lines->function, states[state].frame) != 0)
		state--;
	return state;
}

const char *pm_chains_state(const struct pm_chains *chains, uint32_t stack)
{
	return states[chains->states[stack]].name;
}

static bool is_remark(const struct pm_profile *profile, const struct pm_location *location)
{
	return location->image->id == PM_TRUNCATED_IMAGE ||
	       (profile->is_wall && location->image->id == PM_UNKNOWN_IMAGE &&
		(state_at(location) || pm_starts_with(location->lines->function, "[woken by ")));
}

bool pm_chains_init(struct pm_chains *chains)
{
	const struct pm_profile *profile = chains->writer->profile;
	PM_CLEANUP(pm_tree_deinit) struct pm_tree tree;
	if (!pm_tree_init(&tree) ||
	    !(chains->stacks = PM_NEW(struct pm_plain_stack, profile->stacks.count)) ||
	    (profile->is_wall && !(chains->states = PM_NEW(uint8_t, profile->stacks.count))))
		return false;
	for (uint32_t i = 1; i < profile->stacks.count && !pm_starved; i++) {
		const struct pm_stack *stack = &profile->stacks.at[i];
		const struct pm_location *location = pm_leaf(profile, i);
		const struct pm_plain_stack *parent = &chains->stacks[stack->parent];
		chains->stacks[i] =
			is_remark(profile, location)
				? *parent
				: (struct pm_plain_stack){ pm_tree_child(&tree, parent->id,
									 stack->location),
							   stack->location, stack->parent,
							   location->image->id, location->offset };
		if (chains->states)
			chains->states[i] =
				stack->parent ? chains->states[stack->parent] : state_at(location);
	}
	return !pm_starved;
}

void pm_chains_deinit(struct pm_chains *chains)
{
	pm_free(chains->stacks);
	pm_free(chains->states);
	pm_table_deinit(&chains->known);
	pm_address_runs_deinit(&chains->runs);
	pm_free(chains->frames.at);
	pm_strings_deinit(&chains->kept_frames);
}

// Where several inputs have one location, it keeps the image of only one of them.
static bool lies_in(const struct pm_chains *chains, const struct pm_plain_stack *frame,
		    const struct pm_address_run *run)
{
	const struct pm_image_entry *images = chains->writer->profile->images.at;
	return run->image == frame->image ||
	       images[run->image].image->object.path == images[frame->image].image->object.path;
}

// For a frame that no sample gave an address: one from stitching, or from an input without maps.
static uint64_t usual_address(const struct pm_chains *chains, const struct pm_plain_stack *frame,
			      int32_t pid)
{
	const struct pm_image *image = chains->writer->profile->images.at[frame->image].image;
	if (!pm_image_is_code(image))
		return image->id == PM_UNKNOWN_IMAGE ? frame->offset : 0;
	PM_EACH(run, &chains->runs)
		if (lies_in(chains, frame, run))
			return frame->offset + run->shift;
	return image->pid == -1 || image->pid == pid || pm_image_in_kernel(image)
		       ? frame->offset + image->bias
		       : 0;
}

// Gives the stack's frames their addresses. The runs also have those that were hidden since.
static void find_frames(struct pm_chains *chains, uint32_t stack, struct pm_chain_key key)
{
	const struct pm_address_runs *runs = &chains->runs;
	pm_ledger_load_runs(chains->writer->ledger, key.addresses, &chains->runs);
	size_t run = 0, taken = 0;
	chains->frames.count = 0;
	for (const struct pm_plain_stack *frame = &chains->stacks[stack]; frame->id;
	     frame = &chains->stacks[frame->callers], taken++) {
		for (; run < runs->count &&
		       (taken == runs->at[run].count || !lies_in(chains, frame, &runs->at[run]));
		     run++)
			taken = 0;
		uint64_t ip = run < runs->count ? frame->offset + runs->at[run].shift
						: usual_address(chains, frame, key.pid);
		pm_push(&chains->frames, (struct pm_chain_frame){ ip, frame->location });
	}
}

static struct pm_chain_key key_of(const struct pm_chains *chains, const struct pm_row *row)
{
	const struct pm_sqlite_writer *writer = chains->writer;
	return (struct pm_chain_key){ writer->profile->threads.at[row->key.thread].pid,
				      chains->stacks[row->key.stack].id,
				      pm_sqlite_entry(writer, row).addresses };
}

uint32_t pm_chains_put(struct pm_chains *chains, const struct pm_row *row)
{
	struct pm_sqlite_writer *writer = chains->writer;
	const struct pm_chain_key recorded = key_of(chains, row);
	struct pm_chain_key key = recorded;
	__auto_type frames = &chains->frames;
	if (!key.stack)
		return 0;
	if (writer->ledger->hides_frames) {
		find_frames(chains, row->key.stack, recorded);
		key.addresses = pm_string_id(pm_intern_bytes(&chains->kept_frames, frames->at,
							     frames->count * sizeof *frames->at));
	}
	size_t known = chains->known.count;
	uint32_t id = pm_table_id(&chains->known, key) + 1;
	if (id <= known || !(writer->tables[PM_FRAME_TABLE] || writer->tables[PM_CALLCHAIN_TABLE]))
		return id;
	find_frames(chains, row->key.stack, recorded);
	PM_PUT_ROW(writer, PM_CALLCHAIN_TABLE, pm_integer(id), pm_unless_unknown(key.pid),
		   pm_integer(frames->count));
	for (size_t depth = 0; depth < frames->count; depth++) {
		const struct pm_chain_frame *frame = &frames->at[frames->count - 1 - depth];
		PM_PUT_ROW(writer, PM_FRAME_TABLE, pm_integer(id), pm_integer(depth),
			   pm_integer(chains->frame_count++), pm_integer(frame->ip),
			   pm_integer(frame->location));
	}
	return id;
}

void pm_chains_prefetch(const struct pm_chains *chains, const struct pm_row *row, unsigned step)
{
	const struct pm_strings *blobs = &chains->writer->ledger->blobs;
	const struct pm_plain_stack *stack = &chains->stacks[row->key.stack];
	if (!step) {
		__builtin_prefetch(stack);
		__builtin_prefetch(&chains->writer->profile->threads.at[row->key.thread]);
		return;
	}
	struct pm_chain_key key = key_of(chains, row);
	pm_table_prefetch(&chains->known, step > 1, key);
	stack = &chains->stacks[stack->callers];
	__builtin_prefetch(step > 1 ? &chains->stacks[stack->callers] : stack);
	if (key.addresses)
		__builtin_prefetch(step > 1 ? (const void *)pm_string_with_id(blobs, key.addresses)
					    : &blobs->table.at[key.addresses - 1]);
}
