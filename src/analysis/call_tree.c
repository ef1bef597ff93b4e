// A node stands for the places in the profile's stacks that share its path. Its children come from
// moving each place on by one frame and grouping the results.
#include "analysis/weighed_stacks.h"
#include "base/error.h"

// One frame of one stack, and the weight that passes through it on the node's path.
struct place {
	uint32_t stack;
	uint32_t at; // among the frames' ids
	uint64_t weight;
};

struct node {
	struct pm_call_node shown; // first, as callers hold a pointer to it
	uint32_t frame;
	struct place *places;
	size_t place_count;
	const struct pm_call_node **children; // NULL until asked for
};

struct pm_call_tree {
	const char *unit;
	bool invert;
	struct pm_weighed_stacks all;
	struct pm_arena arena;
	struct node root;
	uint32_t node_count;

	PM_VECTOR(struct place) moved;
	struct node **by_frame; // the children being made

	bool *frame_matches;
	bool *found_beyond; // by stack: a frame matches past it, in the tree's direction
};

static void enter_callees(struct pm_call_tree *tree, uint32_t parent)
{
	const struct pm_weighed_stack *stacks = tree->all.stacks.at;
	for (uint32_t i = parent + 1; i < stacks[parent].end; i = stacks[i].end)
		pm_push(&tree->moved, (struct place){ i, stacks[i].last, stacks[i].total });
}

static void enter_leaves(struct pm_call_tree *tree)
{
	const struct pm_weighed_stack *stacks = tree->all.stacks.at;
	for (uint32_t i = 1; i < tree->all.stacks.count; i++)
		if (stacks[i].self)
			pm_push(&tree->moved, (struct place){ i, stacks[i].first, stacks[i].self });
}

// Whether the place has the last frame of its stack, in the tree's direction.
static bool is_at_edge(const struct pm_call_tree *tree, struct place place)
{
	const struct pm_weighed_stack *stack = &tree->all.stacks.at[place.stack];
	return place.at == (tree->invert ? stack->last : stack->first);
}

static void move_on(struct pm_call_tree *tree, struct place place)
{
	const struct pm_weighed_stack *stacks = tree->all.stacks.at;
	uint32_t parent = stacks[place.stack].parent;
	if (!is_at_edge(tree, place))
		pm_push(&tree->moved,
			(struct place){ place.stack, tree->invert ? place.at + 1 : place.at - 1,
					place.weight });
	else if (!tree->invert)
		enter_callees(tree, place.stack);
	else if (parent)
		pm_push(&tree->moved, (struct place){ parent, stacks[parent].first, place.weight });
}

static struct node *new_node(struct pm_call_tree *tree, const struct node *parent, uint32_t id)
{
	const struct pm_shown_frame *frame = &tree->all.frames.distinct.at[id];
	struct node *node = pm_arena_alloc(&tree->arena, sizeof *node);
	if (node)
		*node = (struct node){
			.shown = { .name = frame->key.name,
				   .object = frame->key.object,
				   .file = frame->file,
				   .line = frame->kind == PM_FRAME_THREAD ? 0 : frame->key.line,
				   .inlined = frame->key.inlined,
				   .kind = frame->kind,
				   .id = tree->node_count++,
				   .parent = &parent->shown },
			.frame = id,
		};
	return node;
}

static void add_place(const struct pm_call_tree *tree, struct node *node, struct place place)
{
	const struct pm_weighed_stack *stack = &tree->all.stacks.at[place.stack];
	struct pm_call_node *shown = &node->shown;
	bool at_edge = is_at_edge(tree, place);
	bool ends_here = tree->invert ? !shown->parent->parent : at_edge;
	shown->total = (int64_t)((uint64_t)shown->total + place.weight);
	shown->self = (int64_t)((uint64_t)shown->self + (ends_here ? stack->self : 0));
	shown->has_children |=
		!at_edge || (tree->invert ? stack->parent : stack->end > place.stack + 1);
	// The callees of one caller are mostly neighbours, and go on from here as one.
	struct place *last = node->place_count ? &node->places[node->place_count - 1] : NULL;
	if (last && last->stack == place.stack && last->at == place.at)
		last->weight += place.weight;
	else
		node->places[node->place_count++] = place;
}

static int by_total(const void *left, const void *right)
{
	const struct pm_call_node *a = *(void *const *)left, *b = *(void *const *)right;
	int order = PM_COMPARE(pm_magnitude(b->total), pm_magnitude(a->total))
			    ?: strcmp(a->name, b->name);
	order = order ?: strcmp(a->object, b->object) ?: strcmp(a->file, b->file);
	return order ?: PM_COMPARE(a->line, b->line) ?: a->inlined - b->inlined;
}

// Makes a child for each frame among the moved places. Changes no older node if memory runs out.
static void make_children(struct pm_call_tree *tree, struct node *parent)
{
	const uint32_t *ids = tree->all.frames.ids.at;
	PM_AUTO_FREE PM_VECTOR(struct node *) made = { 0 };
	PM_EACH(place, &tree->moved) {
		struct node **child = &tree->by_frame[ids[place->at]];
		if (!*child && pm_reserve(&made, 1) &&
		    (*child = new_node(tree, parent, ids[place->at])))
			made.at[made.count++] = *child;
		if (*child)
			++(*child)->place_count;
	}
	PM_EACH(child, &made) {
		(*child)->places =
			pm_arena_alloc(&tree->arena, (*child)->place_count * sizeof(struct place));
		(*child)->place_count = 0;
	}
	const struct pm_call_node **children =
		pm_arena_alloc(&tree->arena, (made.count + 1) * sizeof(void *));
	PM_EACH(place, &tree->moved) {
		struct node *child = tree->by_frame[ids[place->at]];
		if (child && child->places)
			add_place(tree, child, *place);
	}
	PM_EACH(child, &made)
		tree->by_frame[(*child)->frame] = NULL;
	if (pm_starved)
		return;
	for (size_t i = 0; i < made.count; i++)
		children[i] = &made.at[i]->shown;
	qsort(children, made.count, sizeof(void *), by_total);
	parent->children = children;
}

struct pm_error *pm_call_tree_children(struct pm_call_tree *tree, const struct pm_call_node *node,
				       const struct pm_call_node *const **children)
{
	static const struct pm_call_node *const none[] = { NULL };
	struct node *parent = (struct node *)node;
	pm_starved = false;
	if (node->has_children && !parent->children) {
		tree->moved.count = 0;
		if (!node->parent)
			tree->invert ? enter_leaves(tree) : enter_callees(tree, 0);
		for (size_t i = 0; i < parent->place_count; i++)
			move_on(tree, parent->places[i]);
		make_children(tree, parent);
	}
	*children = parent->children ? parent->children : none;
	return pm_error_settle(NULL);
}

static void plant(struct pm_call_tree *tree, const struct pm_profile *profile,
		  const struct pm_call_tree_options *options)
{
	const struct pm_measure measure =
		pm_measure(profile, options->event, options->weight, options->comm, options->tid);
	unsigned detail = PM_INLINED_APART | (options->by_line ? PM_BY_LINE : 0);
	bool threads = options->threads || pm_threads_are_frames(profile);
	if (!pm_weighed_stacks_init(&tree->all, profile, &measure, detail, threads))
		return;
	tree->unit = pm_measure_unit(profile, &measure);
	tree->invert = options->invert;
	tree->node_count = 1;
	tree->root.shown = (struct pm_call_node){
		.name = profile->events.at[measure.event].name,
		.object = pm_empty,
		.file = pm_empty,
		.kind = PM_FRAME_OTHER,
		.self = (int64_t)tree->all.stacks.at->self,
		.total = (int64_t)tree->all.stacks.at->total,
		.has_children = tree->all.stacks.count > 1,
	};
	tree->by_frame = pm_alloc(tree->all.frames.distinct.count, sizeof(void *));
	tree->frame_matches = PM_NEW(bool, tree->all.frames.distinct.count);
	tree->found_beyond = PM_NEW(bool, tree->all.stacks.count);
}

struct pm_error *pm_call_tree_create(const struct pm_profile *profile,
				     const struct pm_call_tree_options *options,
				     struct pm_call_tree **out)
{
	pm_starved = false;
	struct pm_call_tree_options chosen;
	struct pm_error *err = pm_options_copy(&chosen, sizeof chosen, options);
	if ((*out = err ? NULL : PM_NEW(struct pm_call_tree, 1)))
		plant(*out, profile, &chosen);
	if ((err = pm_error_settle(err)))
		pm_call_tree_destroy(PM_TAKE(*out));
	return err;
}

void pm_call_tree_destroy(struct pm_call_tree *tree)
{
	if (!tree)
		return;
	pm_weighed_stacks_deinit(&tree->all);
	pm_arena_deinit(&tree->arena);
	free(tree->moved.at);
	free(tree->by_frame);
	free(tree->frame_matches);
	free(tree->found_beyond);
	free(tree);
}

const struct pm_call_node *pm_call_tree_root(const struct pm_call_tree *tree)
{
	return &tree->root.shown;
}

const char *pm_call_tree_unit(const struct pm_call_tree *tree)
{
	return tree->unit;
}

// ---- Search

static bool any_matches(const struct pm_call_tree *tree, uint32_t first, uint32_t end)
{
	while (first < end && !tree->frame_matches[tree->all.frames.ids.at[first]])
		first++;
	return first < end;
}

// Finds the stacks with the frames that match, and returns their weight.
static int64_t mark_stacks(struct pm_call_tree *tree)
{
	bool *beyond = tree->found_beyond;
	memset(beyond, 0, tree->all.stacks.count);
	const struct pm_weighed_stack *stacks = tree->all.stacks.at;
	uint64_t weight = 0;
	for (uint32_t i = 1, covered = 0; i < tree->all.stacks.count; i++) {
		beyond[i] = tree->invert && i < covered;
		if (!any_matches(tree, stacks[i].first, stacks[i].last + 1))
			continue;
		weight += i < covered ? 0 : stacks[i].total;
		covered = PM_MAX(covered, stacks[i].end);
		beyond[0] = true;
		for (uint32_t up = stacks[i].parent; !tree->invert && !beyond[up];
		     up = stacks[up].parent)
			beyond[up] = true;
	}
	return (int64_t)weight;
}

int64_t pm_call_tree_search(struct pm_call_tree *tree, const char *text)
{
	bool *matches = tree->frame_matches;
	PM_EACH(frame, &tree->all.frames.distinct)
		*matches++ = *text &&
			     (strcasestr(frame->key.name, text) || strcasestr(frame->file, text));
	return mark_stacks(tree);
}

int64_t pm_call_tree_search_function(struct pm_call_tree *tree, const char *name,
				     const char *object, uint32_t line)
{
	bool *matches = tree->frame_matches;
	PM_EACH(frame, &tree->all.frames.distinct)
		*matches++ = (!line || frame->key.line == line) &&
			     strcmp(frame->key.name, name) == 0 &&
			     strcmp(frame->key.object, object) == 0;
	return mark_stacks(tree);
}

enum pm_match pm_call_tree_match(const struct pm_call_tree *tree, const struct pm_call_node *node)
{
	const struct node *own = (const struct node *)node;
	if (!node->parent)
		return tree->found_beyond[0] ? PM_MATCH_BELOW : PM_MATCH_NONE;
	if (tree->frame_matches[own->frame])
		return PM_MATCH_HERE;
	for (const struct place *place = own->places; place < own->places + own->place_count;
	     place++) {
		const struct pm_weighed_stack *stack = &tree->all.stacks.at[place->stack];
		if (tree->found_beyond[place->stack] ||
		    (tree->invert ? any_matches(tree, place->at + 1, stack->last + 1)
				  : any_matches(tree, stack->first, place->at)))
			return PM_MATCH_BELOW;
	}
	return PM_MATCH_NONE;
}
