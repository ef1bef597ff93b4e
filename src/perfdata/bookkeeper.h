// Enters a recording in the profile's ledger. None of this may be called without one.
#ifndef PM_PERFDATA_BOOKKEEPER_H
#define PM_PERFDATA_BOOKKEEPER_H

#include "perfdata/stack.h"
#include "perfdata/tracepoints.h"
#include "profile/ledger.h"

// What the workers share. All zeros is ready for use.
struct pm_book {
	size_t first_serial, first_clock;
	struct pm_tracepoints tracepoints;
};

// One worker's. All zeros is ready for use.
struct pm_bookkeeper {
	struct pm_address_runs runs;
	struct pm_buffer fields;
};

// Gets ready for the first sample_count samples, while no worker runs.
struct pm_error *pm_book_prepare(struct pm_book *book, struct pm_profile *profile,
				 const struct pm_metadata *metadata, uint64_t sample_count,
				 bool decodes_fields);
void pm_book_deinit(struct pm_book *book);

// Enters the sample at position, whose stack builder has just made.
void pm_bookkeeper_enter(struct pm_bookkeeper *keeper, const struct pm_book *book,
			 struct pm_profile *profile, const struct pm_stack_builder *builder,
			 const struct pm_sample_record *sample, uint64_t position);
void pm_bookkeeper_deinit(struct pm_bookkeeper *keeper);

#endif
