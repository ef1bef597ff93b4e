#include "perfdata/stack.h"

// A record's addresses, a deferred chain's, the unwound ones, and a few of our own.
#define MAX_SITES (2 * PM_MAX_RECORD_SIZE / sizeof(uint64_t) + PM_MAX_UNWOUND + 5)

enum side {
	KERNEL,
	USER,
	ELSEWHERE
};

// A call chain, taken apart. Guests' and hypervisors' addresses match no map of ours.
struct chain {
	struct pm_cursor parts[ELSEWHERE + 1];
	size_t depth; // of all that the kernel walked at one time
};

bool pm_stack_builder_init(struct pm_stack_builder *builder, const struct pm_spaces *spaces,
			   struct pm_binaries *binaries, struct pm_tally *tally,
			   struct pm_known_rows *learnt)
{
	*builder = (struct pm_stack_builder){ .sites = pm_alloc_raw(MAX_SITES, sizeof(uint32_t)) };
	if (binaries->finder->profile->ledger)
		builder->addresses = pm_alloc_raw(MAX_SITES, sizeof(uint64_t));
	return pm_resolver_init(&builder->resolver, spaces, binaries, tally, learnt) &&
	       builder->sites;
}

void pm_stack_builder_deinit(struct pm_stack_builder *builder)
{
	pm_resolver_deinit(&builder->resolver);
	free(builder->sites);
	free(builder->addresses);
	free(builder->unwound.identities);
}

static enum side side_of_sample(const struct pm_stack_builder *builder,
				const struct pm_sample_record *sample,
				const struct pm_context *context)
{
	switch (sample->cpu_mode) {
	case PERF_RECORD_MISC_KERNEL:
		return KERNEL;
	case PERF_RECORD_MISC_USER:
		return USER;
	case PERF_RECORD_MISC_CPUMODE_UNKNOWN:
		return !pm_space_find(builder->resolver.spaces, context->user, sample->ip) &&
				       pm_space_find(builder->resolver.spaces, context->kernel,
						     sample->ip)
			       ? KERNEL
			       : USER;
	default:
		return ELSEWHERE;
	}
}

static bool is_marker(uint64_t address)
{
	return address >= (uint64_t)PERF_CONTEXT_MAX;
}

static size_t length_of(const struct pm_cursor *addresses)
{
	return pm_left(addresses) / sizeof(uint64_t);
}

// Takes the addresses up to the next marker.
static struct pm_cursor take_run(struct pm_cursor *c)
{
	struct pm_cursor run = *c;
	while (c->at < c->end && !is_marker(pm_load_u64(c->at, c->swap)))
		c->at += sizeof(uint64_t);
	run.end = c->at;
	return run;
}

static struct chain split_chain(const struct pm_stack_builder *builder,
				const struct pm_sample_record *sample, enum side side)
{
	struct pm_cursor c = sample->chain, none = { c.at, c.at, c.swap, false };
	struct chain chain = { { none, none, none }, 0 };
	for (bool marked = false;; marked = true) {
		// Nothing follows the user's part, so there a marker's value is just a stray
		// address.
		struct pm_cursor run =
			marked && side == USER ? pm_take_part(&c, pm_left(&c)) : take_run(&c);
		chain.depth += length_of(&run);
		if (!pm_left(&chain.parts[side]))
			chain.parts[side] = run;
		if (!pm_left(&c))
			return chain;
		uint64_t marker = pm_take_u64(&c);
		if (marker == PM_CONTEXT_USER_DEFERRED) {
			chain.parts[USER] = pm_deferred_find(builder->deferred, sample->tid,
							     pm_take_u64(&c), c.swap);
			chain.depth = length_of(&chain.parts[USER]);
			return chain;
		}
		side = marker == (uint64_t)PERF_CONTEXT_KERNEL ? KERNEL
		       : marker == (uint64_t)PERF_CONTEXT_USER ? USER
							       : ELSEWHERE;
	}
}

PM_INLINE void add(struct pm_stack_builder *builder, pm_space space, uint64_t address, unsigned use)
{
	if (PM_UNLIKELY(builder->addresses))
		builder->addresses[builder->count] = address;
	if (builder->count)
		builder->sites[builder->count] =
			pm_resolve(&builder->resolver, space, address, use)->site;
	else
		builder->leaf = pm_locate(&builder->resolver, space, address);
	builder->count++;
}

void pm_stack_add(struct pm_stack_builder *builder, pm_space space, uint64_t address, unsigned use)
{
	add(builder, space, address, use);
}

static void add_callers(struct pm_stack_builder *builder, pm_space space,
			struct pm_cursor addresses)
{
	for (size_t i = 0; PM_UNLIKELY(builder->addresses) && i < length_of(&addresses); i++)
		builder->addresses[builder->count + i] =
			pm_load_u64(addresses.at + i * sizeof(uint64_t), addresses.swap);
	uint32_t *site = builder->sites + builder->count;
	for (const uint8_t *at = addresses.at; at < addresses.end; at += sizeof(uint64_t))
		*site++ = pm_resolve(&builder->resolver, space, pm_load_u64(at, addresses.swap),
				     PM_RETURN_ADDRESS)
				  ->site;
	builder->count = (size_t)(site - builder->sites);
}

// Where a part of the stack was interrupted. On the sample's own side, the chain repeats its ip or,
// for a precise event, has a later address.
static bool take_leaf(const struct pm_sample_record *sample, bool own_side, struct pm_cursor *part,
		      uint64_t *leaf)
{
	*leaf = pm_take_u64(part);
	if (!own_side || !(sample->attr->sample_type & PERF_SAMPLE_IP))
		return !part->overrun;
	*leaf = sample->ip;
	return true;
}

static void add_part(struct pm_stack_builder *builder, const struct pm_sample_record *sample,
		     bool own_side, pm_space space, struct pm_cursor part)
{
	uint64_t leaf;
	if (take_leaf(sample, own_side, &part, &leaf)) {
		add(builder, space, leaf, PM_INTERRUPTED);
		add_callers(builder, space, part);
	}
}

static pm_space user_space(struct pm_stack_builder *builder, const struct pm_context *context,
			   enum side side, uint64_t leaf)
{
	if (side == KERNEL && context->before_exec &&
	    !pm_resolve(&builder->resolver, context->user, leaf, PM_INTERRUPTED)->site &&
	    pm_space_find(builder->resolver.spaces, context->before_exec, leaf))
		return context->before_exec;
	return context->user;
}

static void add_unwound(struct pm_stack_builder *builder, const struct pm_sample_record *sample,
			const struct pm_context *context, enum side side)
{
	const struct pm_arch *arch = builder->resolver.arch;
	bool has_leaf = side == USER && sample->attr->sample_type & PERF_SAMPLE_IP;
	size_t first = builder->count;
	uint64_t pc;
	builder->stop = arch ? PM_STOP_NO_DUMP : PM_STOP_UNKNOWN_CPU;
	if (arch && pm_user_register(&sample->user, arch->perf_pc, &pc)) {
		builder->unwound.sites = builder->sites + first;
		builder->unwound.addresses = builder->addresses ? builder->addresses + first : NULL;
		builder->stop =
			pm_unwind(&builder->resolver, user_space(builder, context, side, pc),
				  &sample->user, &builder->unwound);
		has_leaf &= pc != sample->ip || !builder->unwound.count;
	}
	if (has_leaf)
		add(builder, context->user, sample->ip, PM_INTERRUPTED);
	else if (!first && builder->unwound.count)
		builder->leaf = builder->resolver.tally->sites.at[builder->sites[0]].key;
	builder->count = PM_MAX(builder->count, first + builder->unwound.count);
}

// A branch is a call that has not returned, and its source is the call instruction itself.
static void add_calls(struct pm_stack_builder *builder, pm_space space, struct pm_cursor branches)
{
	while (pm_left(&branches)) {
		uint64_t from = pm_take_u64(&branches), to = pm_take_u64(&branches);
		pm_take_u64(&branches); // flags
		if (from || to)
			add(builder, space, from, PM_INTERRUPTED);
	}
}

static void add_user_chain(struct pm_stack_builder *builder, const struct pm_sample_record *sample,
			   const struct pm_context *context, enum side side, struct chain *chain)
{
	struct pm_cursor part = chain->parts[USER];
	bool has_calls = pm_left(&sample->branches) &&
			 pm_attr_call_graph(sample->attr) == PM_CALL_GRAPH_BRANCH_STACK;
	uint64_t leaf, caller;
	if (!take_leaf(sample, side == USER, &part, &leaf)) {
		if (!has_calls)
			return;
		leaf = pm_load_u64(sample->branches.at + sizeof leaf, sample->branches.swap);
	}
	pm_space space = user_space(builder, context, side, leaf);
	add(builder, space, leaf, PM_INTERRUPTED);
	if (has_calls) {
		add_calls(builder, space, sample->branches);
		chain->depth = 0;
		return;
	}
	// A frame pointer leads past the caller of a function that has no frame.
	if (sample->register_abi && builder->resolver.arch &&
	    sample->attr->sample_type & PERF_SAMPLE_CALLCHAIN &&
	    pm_unsaved_return_address(&builder->resolver, space, &sample->user, leaf, &caller) &&
	    (!pm_left(&part) || pm_load_u64(part.at, part.swap) != caller))
		add(builder, space, caller, PM_RETURN_ADDRESS);
	add_callers(builder, space, part);
}

void pm_stack_begin(struct pm_stack_builder *builder, const struct pm_sample_record *sample)
{
	builder->count = builder->unwound.count = 0;
	builder->stop = 0;
	builder->resolver.time = sample->time;
}

void pm_stack_add_data(struct pm_stack_builder *builder, const struct pm_context *context,
		       uint64_t address)
{
	struct pm_resolver *resolver = &builder->resolver;
	if (builder->addresses) {
		memmove(builder->addresses + 1, builder->addresses,
			builder->count * sizeof address);
		builder->addresses[0] = address;
	}
	memmove(builder->sites + 1, builder->sites, builder->count++ * sizeof *builder->sites);
	builder->sites[1] =
		pm_tally_site(resolver->tally, builder->leaf.image, builder->leaf.offset);
	bool in_user = pm_space_find(resolver->spaces, context->user, address);
	builder->leaf = pm_locate(resolver, in_user ? context->user : context->kernel, address);
}

void pm_build_stack(struct pm_stack_builder *builder, const struct pm_sample_record *sample,
		    const struct pm_context *context)
{
	enum side side = side_of_sample(builder, sample, context);
	struct chain chain = split_chain(builder, sample, side);
	pm_stack_begin(builder, sample);
	builder->resolver.arch = builder->arches[sample->register_abi == PERF_SAMPLE_REGS_ABI_64];

	if (side == ELSEWHERE)
		add_part(builder, sample, true, PM_EMPTY_SPACE, chain.parts[ELSEWHERE]);
	// A precise sample of user code may be written only after the kernel was entered.
	if (side != USER)
		add_part(builder, sample, side == KERNEL, context->kernel, chain.parts[KERNEL]);
	bool has_dump = sample->register_abi && sample->attr->sample_type & PERF_SAMPLE_STACK_USER;
	if (has_dump && (sample->user.stack_size || !pm_left(&chain.parts[USER]))) {
		add_unwound(builder, sample, context, side);
	} else {
		add_user_chain(builder, sample, context, side, &chain);
		if (chain.depth == sample->attr->max_stack)
			builder->stop = PM_STOP_DEPTH_LIMIT;
	}
	if (!builder->count)
		add(builder, PM_EMPTY_SPACE, 0, PM_INTERRUPTED);
}

struct pm_leaf pm_intern_callers(struct pm_stack_builder *builder)
{
	struct pm_tally *tally = builder->resolver.tally;
	size_t count = builder->count;
	if (builder->stop) {
		struct pm_site_key last =
			count > 1 ? tally->sites.at[builder->sites[count - 1]].key : builder->leaf;
		uint64_t image =
			pm_site_mapping(last)
				? pm_site_image(builder->resolver.binaries->finder->profile, last)
					  ->id
				: last.image;
		builder->sites[count++] = pm_tally_site(tally, PM_TRUNCATED_IMAGE,
							pm_stop_offset(builder->stop, image));
	}
	return (struct pm_leaf){ builder->leaf,
				 pm_tree_path(&tally->stacks, builder->sites + 1, count - 1) };
}
