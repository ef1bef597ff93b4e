// Gives the counts of bytes and branches to the lines that they came from.
#include "fdo/source.h"

#include "fdo/entry_block.h"
#include "fdo/names.h"

#define OFFSET_MASK 0xffff
// An estimated head is at least this part of the function's samples, as few land on any one
// instruction. It is also above 1, which to GCC means cold.
#define LEAST_HEAD_DIVISOR 100
#define LEAST_HEAD 2

// The hottest byte so far of one copy of a line, in the symbol at hand.
struct peak {
	struct {
		uint32_t line, copy;
	} key;
	uint64_t count;
};

// The node of a scope, if pass is the present one.
struct known_scope {
	uint32_t pass, node;
	bool complete; // otherwise the node is that of an outer scope
};

struct builder {
	struct pm_source_profile *source;
	const struct pm_hot_code *hot;
	struct pm_fdo *fdo;
	struct pm_source_rules rules;
	struct pm_count_list calls; // from an address to the position of a hot function
	uint64_t *heads;	    // by function

	struct pm_disassembler disassembler;
	bool can_disassemble;

	// One pass adds one function under one of its names.
	uint32_t pass, root;
	const struct pm_spanned_code *code;
	PM_VECTOR(struct known_scope) scopes;
	PM_TABLE(struct peak) peaks;
};

// Follows the counts along a function's bytes.
struct sweep {
	const struct pm_keyed *step, *end;
	uint64_t address, count;
};

struct span_counts {
	uint64_t sum, peak;
};

static struct span_counts sweep_span(struct sweep *sweep, uint32_t size)
{
	struct span_counts counts = { 0 };
	for (uint64_t end = sweep->address + size; sweep->address < end;) {
		for (; sweep->step < sweep->end && sweep->step->key <= sweep->address;
		     sweep->step++)
			sweep->count += sweep->step->value;
		uint64_t next = sweep->step < sweep->end ? PM_MIN(sweep->step->key, end) : end;
		pm_count_add(&counts.sum, pm_count_product(sweep->count, next - sweep->address));
		counts.peak = PM_MAX(counts.peak, sweep->count);
		sweep->address = next;
	}
	return counts;
}

static uint32_t node_of(struct builder *builder, uint32_t parent, pm_source_location location,
			const char *name)
{
	return pm_table_id(&builder->source->nodes,
			   (__typeof__(builder->source->nodes.at->key)){ parent, location, name });
}

// Returns false if the debug info does not say where in the scope's function the place is.
static bool locate(const struct builder *builder, uint32_t scope, struct pm_source_place place,
		   pm_source_location *location)
{
	uint32_t function_line = builder->code->scopes[scope].function_line;
	uint32_t base =
		pm_decode_discriminator(builder->rules.discriminators, place.discriminator).base;
	*location = (uint64_t)((place.line - function_line) & OFFSET_MASK) << 32 |
		    (base & builder->rules.discriminator_mask);
	// Clang looks up code that has no line, at the offset that line 0 wraps to.
	return function_line && (place.line || !builder->rules.for_gcc);
}

static struct known_scope find_scope(struct builder *builder, uint32_t id)
{
	if (builder->scopes.at[id].pass == builder->pass)
		return builder->scopes.at[id];
	const struct pm_span_scope *scope = &builder->code->scopes[id];
	struct known_scope known = { builder->pass, builder->root, true };
	if (scope->parent) {
		pm_source_location location;
		known = find_scope(builder, scope->parent);
		const char *name = pm_profile_name(
			&builder->fdo->profile->strings,
			(struct pm_text){ scope->symbol, pm_string_length(scope->symbol) },
			builder->rules.suffixes, builder->rules.for_gcc);
		known.complete &= locate(builder, scope->parent, scope->call, &location) && *name;
		if (known.complete)
			known.node = node_of(builder, known.node, location, name);
	}
	return builder->scopes.at[id] = known;
}

// Returns the span's line, or PM_NO_ID if it has none.
static uint32_t add_span(struct builder *builder, const struct pm_span *span,
			 struct span_counts counts)
{
	struct pm_source_profile *source = builder->source;
	struct pm_discriminator discriminator =
		pm_decode_discriminator(builder->rules.discriminators, span->place.discriminator);
	struct known_scope scope = find_scope(builder, span->scope);
	struct pm_source_node *node = &source->nodes.at[scope.node];
	pm_count_add(&node->total, pm_count_product(counts.sum, discriminator.factor));
	pm_source_location location;
	if (!scope.complete || !locate(builder, span->scope, span->place, &location))
		return PM_NO_ID;
	struct pm_line_count *line = pm_table_get(
		&source->lines, (__typeof__(source->lines.at->key)){ scope.node, location });
	if (!line)
		return PM_NO_ID;
	uint32_t id = (uint32_t)(line - source->lines.at);
	uint64_t count = pm_count_product(counts.peak, discriminator.factor);
	struct peak *peak = count ? pm_table_get(&builder->peaks,
						 (__typeof__(peak->key)){ id, discriminator.copy })
				  : NULL;
	if (peak && count > peak->count) {
		pm_count_add(&line->count, count - peak->count);
		peak->count = count;
		node->has_counts = true;
	}
	return id;
}

static void add_call(struct builder *builder, uint32_t line, const struct pm_fdo_count *call)
{
	const char *name = builder->hot->heat[call->to].name;
	struct pm_call_target *target =
		pm_table_get(&builder->source->targets, (__typeof__(target->key)){ line, name });
	if (target)
		pm_count_add(&target->count, call->count);
	struct pm_line_count *caller = &builder->source->lines.at[line];
	caller->has_several_calls |= caller->last_call && caller->last_call != call->from;
	caller->last_call = call->from;
}

static void add_spans(struct builder *builder, struct sweep *sweep)
{
	const struct pm_spanned_code *code = builder->code;
	size_t call = code->start ? pm_count_up_to(&builder->calls, from, code->start - 1) : 0;

	for (size_t i = 0; i < code->span_count; i++) {
		struct span_counts counts = sweep_span(sweep, code->spans[i].size);
		uint32_t line = add_span(builder, &code->spans[i], counts);
		for (; call < builder->calls.count && builder->calls.at[call].from < sweep->address;
		     call++)
			if (line != PM_NO_ID)
				add_call(builder, line, &builder->calls.at[call]);
	}
}

static uint64_t head_of(struct builder *builder, size_t position, struct sweep sweep)
{
	const struct pm_heat *heat = &builder->hot->heat[position];
	const struct pm_spanned_code *code = builder->code;
	if (pm_is_split_part(builder->hot->functions.all.at[position].symbols->name))
		return 0;
	// No branch is counted that enters from another object, but the range after it is.
	if (builder->fdo->written.from_branches)
		return PM_MAX(builder->heads[position], heat->entries);
	uint32_t size = builder->can_disassemble ? pm_entry_block_size(&builder->disassembler,
								       builder->fdo->target.code,
								       code->start, code->size)
						 : code->spans->size;
	uint64_t entry = sweep_span(&sweep, size).peak;
	return PM_MAX(entry, PM_MAX(heat->total / LEAST_HEAD_DIVISOR, LEAST_HEAD));
}

static void add_function(struct builder *builder, size_t position, const char *name,
			 struct sweep *sweep)
{
	const struct pm_heat *heat = &builder->hot->heat[position];
	builder->pass++;
	builder->root = node_of(builder, 0, 0, name);
	sweep->address = builder->code->start;
	uint64_t head = head_of(builder, position, *sweep);
	add_spans(builder, sweep);
	pm_table_deinit(&builder->peaks);

	struct pm_source_node *root = &builder->source->nodes.at[builder->root];
	if (heat->first_time && (!root->first_time || heat->first_time < root->first_time))
		root->first_time = heat->first_time;
	pm_count_add(&root->head, head);
}

struct alias {
	const char *key;
};

// Each of a function's names gets the same body, as the linker may have folded several into one.
static void add_aliases(struct builder *builder, size_t position, struct sweep start)
{
	const struct pm_function *function = &builder->hot->functions.all.at[position];
	const char *owner = builder->hot->heat[position].name;
	PM_TABLE(struct alias) names = { 0 };
	for (size_t i = 0; function->symbol_count > 1 && i < function->symbol_count; i++) {
		const char *name =
			pm_profile_name(&builder->fdo->profile->strings, function->symbols[i].name,
					builder->rules.suffixes, builder->rules.for_gcc);
		if (*name && name != owner &&
		    !pm_is_complete_variant((struct pm_text){ name, strlen(name) },
					    (struct pm_text){ owner, strlen(owner) }))
			pm_table_id(&names, name);
	}
	PM_EACH(name, &names) {
		struct sweep sweep = start;
		add_function(builder, position, name->key, &sweep);
	}
	pm_table_deinit(&names);
}

static void find_calls(struct builder *builder)
{
	const struct pm_functions *functions = &builder->hot->functions;
	const struct pm_target *target = &builder->fdo->target;
	PM_EACH(branch, &builder->fdo->maps.branches) {
		uint64_t from, to;
		const struct pm_function *callee =
			pm_function_at(functions, target, branch->to, &to);
		size_t position = callee ? (size_t)(callee - functions->all.at) : 0;
		if (!callee || to != callee->start || !builder->hot->heat[position].is_hot ||
		    pm_is_split_part(callee->symbols->name))
			continue;
		pm_count_add(&builder->heads[position], branch->count);
		if (pm_target_address(target, branch->from, &from))
			pm_push(&builder->calls,
				(struct pm_fdo_count){ from, position, branch->count });
	}
	pm_count_list_settle(&builder->calls);
}

static bool has_lines(const struct pm_spanned_code *code)
{
	for (size_t i = 0; i < code->span_count; i++)
		if (code->scopes[code->spans[i].scope].function_line)
			return true;
	return false;
}

static void add_functions(struct builder *builder)
{
	const struct pm_hot_code *hot = builder->hot;
	struct sweep sweep = { hot->steps.at,
			       hot->steps.at ? hot->steps.at + hot->steps.count : NULL, 0, 0 };
	for (size_t i = 0; i < hot->code.count && !pm_starved; i++) {
		size_t position = hot->positions.at[i];
		builder->code = &hot->code.at[i];
		if (!has_lines(builder->code)) {
			builder->fdo->written.undescribed += hot->heat[position].total > 0;
		} else if (pm_extend(&builder->scopes, builder->code->scope_count)) {
			add_aliases(builder, position, sweep);
			add_function(builder, position, hot->heat[position].name, &sweep);
		}
	}
}

struct pm_error *pm_source_profile_init(struct pm_source_profile *source, struct pm_fdo *fdo,
					const struct pm_hot_code *hot, struct pm_source_rules rules)
{
	*source = (struct pm_source_profile){ 0 };
	struct builder builder = { .source = source,
				   .hot = hot,
				   .fdo = fdo,
				   .rules = rules,
				   .heads = PM_NEW(uint64_t, hot->functions.all.count) };
	if (!builder.heads)
		return pm_error_memory();
	node_of(&builder, PM_NO_ID, 0, pm_empty);
	if (fdo->written.from_branches)
		find_calls(&builder);
	builder.can_disassemble = !fdo->written.from_branches &&
				  !pm_disassembler_open(&builder.disassembler,
							fdo->target.code->header.e_machine, false);
	add_functions(&builder);
	pm_disassembler_close(&builder.disassembler);
	free(builder.heads);
	free(builder.calls.at);
	free(builder.scopes.at);
	if (!pm_starved)
		pm_source_profile_arrange(source, hot->threshold);
	if (pm_starved)
		return pm_error_memory();
	fdo->written.functions = source->nodes.at->children.count;
	return fdo->written.functions || !hot->code.count ? NULL : pm_error_no_debug_info(fdo, hot);
}

void pm_source_profile_deinit(struct pm_source_profile *source)
{
	pm_table_deinit(&source->nodes);
	pm_table_deinit(&source->lines);
	pm_table_deinit(&source->targets);
	free(source->node_order);
	free(source->line_order);
}
