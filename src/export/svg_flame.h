// The boxes of a flame graph: a call tree, cut down to what a picture can carry.
#ifndef PM_EXPORT_SVG_FLAME_H
#define PM_EXPORT_SVG_FLAME_H

#include "profile/profile.h"

// No picture is taller, but zooming reaches what lies deeper.
#define PM_FLAME_ROWS 160

// Weights come in pairs, and a box's own width is the greater of its two. So code that has gone, or
// that has a negative weight, still takes up room.
enum pm_flame_kind {
	PM_FLAME_PLAIN,	     // nothing, and the weight
	PM_FLAME_SIGNED,     // the negative weights, and the positive
	PM_FLAME_COMPARISON, // the base, and the new side
};

struct pm_flame_weights {
	double before, after;
};

struct pm_flame_name {
	const char *key;
	// Of all stacks that have it, whether or not their boxes were kept.
	struct pm_flame_weights total;
	uint32_t on_path;
};

struct pm_flame_size {
	struct pm_flame_weights total;
	double width;
	double callees; // the width of those, whether or not their boxes were kept
};

struct pm_flame_box {
	struct pm_flame_size size;
	uint32_t name, depth;
	enum pm_frame_kind kind;
	bool inlined;
};

struct pm_flame {
	enum pm_flame_kind kind;
	const char *event, *unit;
	struct pm_strings strings;	      // for the names that the profile lacks
	PM_TABLE(struct pm_flame_name) names; // the first is the root's
	PM_VECTOR(struct pm_flame_box) boxes; // in preorder, the widest of siblings first
};

// Deinitialize it even after a failure.
bool pm_flame_init(struct pm_flame *flame, const struct pm_profile *profile, enum pm_weight weight);
void pm_flame_deinit(struct pm_flame *flame);

#endif
