// Part of perfmill.h: call trees.
//
// A node's children are worked out when they are first asked for, so the cost follows what is
// shown. A tree therefore changes as it is used, and belongs to one thread at a time.
#ifndef PERFMILL_TREE_H
#define PERFMILL_TREE_H

struct pm_call_tree;

struct pm_call_tree_options {
	size_t size;
	bool by_line; // a function has a node for each of its lines
	bool invert;  // the root's children are the innermost frames, and theirs are callers
	bool threads; // thread names are the outermost frames, as they always are for folded stacks
	// As in struct pm_top_options.
	enum pm_weight weight;
	const struct pm_event *event;
	const char *comm;
	int32_t tid;
};

enum pm_frame_kind {
	PM_FRAME_NATIVE,
	PM_FRAME_KERNEL,
	PM_FRAME_GENERATED,
	PM_FRAME_OTHER, // not code: the root, [truncated], [unknown]
	PM_FRAME_THREAD,
};

struct pm_call_node {
	const char *name;   // the event's, for the root
	const char *object; // its path, or empty
	const char *file;   // or empty
	uint32_t line;	    // with by_line
	bool inlined;
	enum pm_frame_kind kind;
	// The weight of the stacks that end with this path, and of all that begin with it. In an
	// inverted tree only the root's children have a self, which equals their total.
	int64_t self, total;
	bool has_children;
	uint32_t id; // counts from 0, the root, in the order that nodes were made
	const struct pm_call_node *parent;
};

enum pm_match {
	PM_MATCH_NONE,
	PM_MATCH_BELOW, // only a descendant matches
	PM_MATCH_HERE,
};

// The tree borrows from the profile: destroy it first. Nodes live as long as their tree, and their
// strings as long as the profile.
struct pm_error *pm_call_tree_create(const struct pm_profile *profile,
				     const struct pm_call_tree_options *options,
				     struct pm_call_tree **out);
void pm_call_tree_destroy(struct pm_call_tree *tree);

const struct pm_call_node *pm_call_tree_root(const struct pm_call_tree *tree);
// Of the weights: "nanoseconds", "bytes", "count", "samples" and so on.
const char *pm_call_tree_unit(const struct pm_call_tree *tree);
// Stores a NULL-terminated list in order of total, most first, and then by name.
struct pm_error *pm_call_tree_children(struct pm_call_tree *tree, const struct pm_call_node *node,
				       const struct pm_call_node *const **children);

// Looks for text in names and files, whatever its case, and returns the weight of the stacks that
// have it. Empty text matches nothing.
int64_t pm_call_tree_search(struct pm_call_tree *tree, const char *text);
// The same for exactly one function, and for only one of its lines unless line is 0.
int64_t pm_call_tree_search_function(struct pm_call_tree *tree, const char *name,
				     const char *object, uint32_t line);
enum pm_match pm_call_tree_match(const struct pm_call_tree *tree, const struct pm_call_node *node);

#endif
