#include "perfdata/dialect_stack.h"

// 0 and 1 stand where a frame pointer led to no address.
#define FIRST_ADDRESS 2

// A chain that is being read, from the sample or else from the table.
struct chain {
	const struct pm_dialect_sample *sample;
	const struct pm_context *context;
	struct pm_cursor entries;
	struct pm_stack_walk walk;
	// On HongMeng, the process of each run of addresses between markers.
	struct pm_cursor owners;
	bool has_return_addresses;

	// The current run.
	bool in_kernel, interrupted;
	pm_space user;
};

static bool is_from_hongmeng(const struct pm_sample_record *fields)
{
	return fields->attr->sample_type & PM_SAMPLE_SERVER_PIDS;
}

static bool take_entry(struct chain *chain, uint64_t *entry)
{
	if (!pm_left(&chain->entries))
		return pm_stack_walk_next(&chain->sample->dialect->stacks, &chain->walk, entry);
	*entry = pm_take_u64(&chain->entries);
	return true;
}

static void take_owner(struct chain *chain)
{
	const struct pm_dialect_sample *sample = chain->sample;
	int32_t own = sample->fields->pid;
	int32_t pid = pm_left(&chain->owners) ? (int32_t)pm_take_u64(&chain->owners) : own;
	pm_space user = pid == own ? chain->context->user
				   : pm_history_at(sample->history, pid, pid, sample->moment).user;
	chain->interrupted |= user != chain->user;
	chain->user = user;
}

static void follow_marker(struct chain *chain, uint64_t marker, bool is_first)
{
	bool in_kernel = marker == (uint64_t)PERF_CONTEXT_KERNEL;
	chain->interrupted |= in_kernel != chain->in_kernel;
	chain->in_kernel = in_kernel;
	if (!is_first)
		take_owner(chain);
}

static void add_frame(struct pm_stack_builder *builder, struct chain *chain, uint64_t address)
{
	// HongMeng's services run their own code on the kernel's side too.
	bool in_kernel = chain->in_kernel &&
			 !(is_from_hongmeng(chain->sample->fields) &&
			   pm_space_find(builder->resolver.spaces, chain->user, address));
	// The kernel's stored symbols are unsized and only those hit, so another address than the
	// recorder's own could get a distant one.
	bool after_call = chain->has_return_addresses && !chain->in_kernel && !chain->interrupted;
	pm_stack_add(builder, in_kernel ? chain->context->kernel : chain->user, address,
		     after_call ? PM_RETURN_ADDRESS : PM_INTERRUPTED);
	chain->interrupted = false;
}

// Returns how many addresses it had, with the gaps.
static size_t add_chain(struct pm_stack_builder *builder, struct chain *chain)
{
	size_t depth = 0;
	uint64_t entry;
	for (bool is_first = true; take_entry(chain, &entry); is_first = false) {
		bool is_marker = entry >= (uint64_t)PERF_CONTEXT_MAX;
		depth += !is_marker;
		if (is_marker)
			follow_marker(chain, entry, is_first);
		else if (entry >= FIRST_ADDRESS)
			add_frame(builder, chain, entry);
	}
	return depth;
}

static void add_stored_stack(struct pm_stack_builder *builder,
			     const struct pm_dialect_sample *sample,
			     const struct pm_context *context)
{
	const struct pm_sample_record *fields = sample->fields;
	bool by_kernel = pm_attr_call_graph(fields->attr) == PM_CALL_GRAPH_FRAME_POINTER;
	bool on_hongmeng = is_from_hongmeng(fields);
	struct chain chain = {
		.sample = sample,
		.context = context,
		.entries = fields->chain,
		.walk = pm_stack_walk_start(&sample->dialect->stacks, sample->record, fields),
		.owners = on_hongmeng ? fields->server_pids : pm_cursor(NULL, 0, false),
		// In all other cases the recorder has stepped back into the call.
		.has_return_addresses =
			by_kernel && !on_hongmeng && sample->dialect->kind == PM_DIALECT_HIPERF,
		.in_kernel = fields->cpu_mode == PERF_RECORD_MISC_KERNEL,
		.interrupted = true,
	};
	take_owner(&chain);
	struct chain start = chain;
	if (add_chain(builder, &chain) == fields->attr->max_stack && by_kernel)
		builder->stop = PM_STOP_DEPTH_LIMIT;
	if (chain.walk.broken)
		builder->stop = PM_STOP_UNSTATED;
	if (!builder->count)
		add_frame(builder, &start, fields->ip);
}

void pm_build_dialect_stack(struct pm_stack_builder *builder,
			    const struct pm_dialect_sample *sample,
			    const struct pm_context *context)
{
	if (sample->fields->register_abi && sample->fields->user.stack_size) {
		pm_build_stack(builder, sample->fields, context);
		return;
	}
	pm_stack_begin(builder, sample->fields);
	add_stored_stack(builder, sample, context);
}
