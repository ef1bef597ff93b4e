// Puts a sample's stack together from its call chain, branch stack and stack dump. One per worker.
#ifndef PM_PERFDATA_STACK_H
#define PM_PERFDATA_STACK_H

#include "perfdata/deferred.h"
#include "perfdata/history.h"
#include "perfdata/sample.h"

struct pm_stack_builder {
	struct pm_resolver resolver;
	const struct pm_deferred *deferred;
	const struct pm_arch *arches[2]; // for 32-bit and 64-bit tasks; NULL if not supported

	// The last stack: its sites, innermost first, and why it stops short or 0. The innermost
	// is only in leaf.
	struct pm_site_key leaf;
	uint32_t *sites;
	uint64_t *addresses; // at run time, of all of them; NULL without a ledger
	size_t count;
	enum pm_stop_reason stop;
	// The part of it that was unwound. The builder frees its identities, if given room for
	// them.
	struct pm_unwound unwound;
};

// Set the members above sites afterwards. Deinitialize it even after a failure.
bool pm_stack_builder_init(struct pm_stack_builder *builder, const struct pm_spaces *spaces,
			   struct pm_binaries *binaries, struct pm_tally *tally,
			   struct pm_known_rows *learnt);
void pm_stack_builder_deinit(struct pm_stack_builder *builder);

void pm_build_stack(struct pm_stack_builder *builder, const struct pm_sample_record *sample,
		    const struct pm_context *context);
// The same by perf_data_converter's rules, for a profile that is laid out by process.
void pm_build_converter_stack(struct pm_stack_builder *builder,
			      const struct pm_sample_record *sample,
			      const struct pm_context *context);
// Starts a stack with no frames.
void pm_stack_begin(struct pm_stack_builder *builder, const struct pm_sample_record *sample);
// Puts a data address inside the innermost frame.
void pm_stack_add_data(struct pm_stack_builder *builder, const struct pm_context *context,
		       uint64_t address);
// Adds the next frame towards the root.
void pm_stack_add(struct pm_stack_builder *builder, pm_space space, uint64_t address, unsigned use);
// Interns the last stack's callers, under a root that says why it stops if it does.
struct pm_leaf pm_intern_callers(struct pm_stack_builder *builder);

#endif
