// A source profile: for each function, a tree of the calls inlined into it, with counts by line.
#ifndef PM_FDO_SOURCE_H
#define PM_FDO_SOURCE_H

#include "fdo/discriminators.h"
#include "fdo/hot_code.h"

// A line's offset from that of its function's declaration, and below that its discriminator.
typedef uint64_t pm_source_location;

static inline uint32_t pm_location_offset(pm_source_location location)
{
	return (uint32_t)(location >> 32);
}

static inline uint32_t pm_location_discriminator(pm_source_location location)
{
	return (uint32_t)location;
}

struct pm_call_target {
	struct {
		uint64_t line;
		const char *name;
	} key;
	uint64_t count;
};

struct pm_line_count {
	struct {
		uint64_t node;
		pm_source_location location;
	} key;
	uint64_t count;	    // of its hottest byte
	uint64_t last_call; // the address of one of its calls
	bool has_several_calls;
	struct {
		const struct pm_call_target *at; // by count, most first
		size_t count;
	} targets;
};

// A function, or a call that is inlined at a location in its parent.
struct pm_source_node {
	struct {
		uint64_t parent;
		pm_source_location location;
		const char *name;
	} key;
	uint64_t total;		   // over all its bytes
	uint64_t head, first_time; // of a function
	bool has_counts;	   // on some line of it or below
	struct {
		const struct pm_line_count **at; // by location
		size_t count;
	} lines;
	struct {
		const struct pm_source_node **at; // by location, then name
		size_t count;
	} children;
};

struct pm_source_profile {
	PM_TABLE(struct pm_source_node) nodes; // the first has the functions as its children
	PM_TABLE(struct pm_line_count) lines;
	PM_TABLE(struct pm_call_target) targets;
	const struct pm_source_node **node_order;
	const struct pm_line_count **line_order;
};

// How the compiler that will read the profile sees the debug info.
struct pm_source_rules {
	enum pm_discriminator_code discriminators;
	uint32_t discriminator_mask;
	enum pm_fdo_suffixes suffixes;
	bool for_gcc;
};

// Sets the functions in fdo->written. Fails if hot code gives none. Deinitialize source either way.
struct pm_error *pm_source_profile_init(struct pm_source_profile *source, struct pm_fdo *fdo,
					const struct pm_hot_code *hot,
					struct pm_source_rules rules);
void pm_source_profile_deinit(struct pm_source_profile *source);

// source_order.c

// Adds up the totals, fills in the lists, and drops functions whose total is at most threshold.
// Nothing can be added afterwards.
void pm_source_profile_arrange(struct pm_source_profile *source, uint64_t threshold);

#endif
