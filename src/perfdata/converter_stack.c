// A sample's stack by perf_data_converter's rules, which leave out the callers that no map covers.
#include "perfdata/stack.h"

// A branch stack that was filtered by kind is a history, unless the kind is the call stack.
#define PRIVILEGE_BITS (PERF_SAMPLE_BRANCH_PLM_ALL)
#define BRANCH_KINDS ((PERF_SAMPLE_BRANCH_NO_FLAGS - 1ULL) & ~(uint64_t)PRIVILEGE_BITS)

struct walk {
	struct pm_stack_builder *builder;
	const struct pm_context *context;
	uint64_t side; // a chain's marker, or 0 if unknown
};

static uint64_t side_of_mode(unsigned cpu_mode)
{
	switch (cpu_mode) {
	case PERF_RECORD_MISC_CPUMODE_UNKNOWN:
		return 0;
	case PERF_RECORD_MISC_KERNEL:
		return (uint64_t)PERF_CONTEXT_KERNEL;
	case PERF_RECORD_MISC_USER:
		return (uint64_t)PERF_CONTEXT_USER;
	default:
		return (uint64_t)PERF_CONTEXT_GUEST;
	}
}

// The space that covers the address, or else the empty one.
static pm_space space_of(const struct walk *walk, uint64_t address, const struct pm_piece **piece)
{
	const struct pm_spaces *spaces = walk->builder->resolver.spaces;
	bool in_user = walk->side == (uint64_t)PERF_CONTEXT_USER;
	*piece = NULL;
	// quipper marks the addresses that it could not map with these top bits.
	if (address >> 60 == 8 ||
	    (walk->side && !in_user && walk->side != (uint64_t)PERF_CONTEXT_KERNEL))
		return PM_EMPTY_SPACE;
	if ((*piece = pm_space_find(spaces, walk->context->user, address)))
		return walk->context->user;
	if (!in_user && (*piece = pm_space_find(spaces, walk->context->kernel, address)))
		return walk->context->kernel;
	return PM_EMPTY_SPACE;
}

static void add_caller(struct walk *walk, uint64_t address, unsigned use)
{
	const struct pm_piece *piece;
	pm_space space = space_of(walk, address, &piece);
	const struct pm_profile *profile = walk->builder->resolver.binaries->finder->profile;
	if (piece && piece->mapping &&
	    (use == PM_INTERRUPTED || address != profile->mappings.at[piece->mapping - 1].start))
		pm_stack_add(walk->builder, space, address, use);
}

static void add_chain(struct walk *walk, struct pm_cursor chain, bool stops_at_user)
{
	bool seen_first = false;
	while (pm_left(&chain)) {
		uint64_t entry = pm_take_u64(&chain);
		if (entry >= (uint64_t)PERF_CONTEXT_MAX) {
			if (stops_at_user && entry == (uint64_t)PERF_CONTEXT_USER)
				return;
			walk->side = entry;
			continue;
		}
		if (seen_first)
			add_caller(walk, entry, PM_RETURN_ADDRESS);
		seen_first = true;
	}
}

static bool has_calls(const struct pm_sample_record *sample)
{
	uint64_t kinds = sample->attr->branch_sample_type & BRANCH_KINDS;
	return pm_left(&sample->branches) && (!kinds || kinds & PERF_SAMPLE_BRANCH_CALL_STACK);
}

void pm_build_converter_stack(struct pm_stack_builder *builder,
			      const struct pm_sample_record *sample,
			      const struct pm_context *context)
{
	// The converter knows neither stack dumps nor deferred chains.
	if (sample->attr->sample_type & (PERF_SAMPLE_STACK_USER | PERF_SAMPLE_REGS_USER) ||
	    sample->attr->defers_chains) {
		pm_build_stack(builder, sample, context);
		return;
	}
	pm_stack_begin(builder, sample);
	struct walk walk = { builder, context, side_of_mode(sample->cpu_mode) };
	const struct pm_piece *piece;
	pm_stack_add(builder, space_of(&walk, sample->ip, &piece), sample->ip, PM_INTERRUPTED);
	walk.side = 0;
	add_chain(&walk, sample->chain, has_calls(sample));
	walk.side = 0;
	for (struct pm_cursor branches = sample->branches; has_calls(sample) && pm_left(&branches);
	     pm_take(&branches, 2, sizeof(uint64_t)))
		add_caller(&walk, pm_take_u64(&branches), PM_INTERRUPTED);
}
