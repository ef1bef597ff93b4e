// What pm_fdo_read() makes, and what the formats are given to write it.
//
//	samples -> counter -> counts -> functions -> source profile -> llvm, gcov
//	count files ------------^  \          \-----> bolt
//	                            \---> count file
#ifndef PM_FDO_FDO_H
#define PM_FDO_FDO_H

#include "base/input.h"
#include "export/printer.h"
#include "fdo/counts.h"
#include "fdo/target.h"

struct pm_fdo {
	struct pm_profile *profile; // no samples: strings, events, images, inputs and warnings
	struct pm_finder finder;
	unsigned threads;
	const char *name; // of the inputs, for messages
	struct pm_target target;
	struct pm_counts counts;
	struct pm_fdo_counts maps;
	struct pm_fdo_written written;
};

// Makes them read no more than counting needs, and refuses those that need stacks.
struct pm_error *pm_fdo_settle_options(struct pm_read_options *options);

// Why the counts are empty.
PM_FAILS struct pm_error *pm_fdo_explain_absence(const struct pm_fdo *fdo);
// Warns of samples that the user may have expected to count, and that do not.
void pm_fdo_warn_of_other_builds(struct pm_fdo *fdo);

// Fills in fdo->written, whose from_branches is set already and says which counts to use.
typedef struct pm_error *pm_fdo_writer(struct pm_fdo *fdo,
				       const struct pm_fdo_write_options *options,
				       struct pm_printer *printer);

pm_fdo_writer pm_write_count_file, pm_write_llvm, pm_write_gcov, pm_write_bolt;

bool pm_is_count_file(struct pm_cursor start);
// Adds to counts. Sets *has_more if something follows the three sections.
struct pm_error *pm_read_count_file(struct pm_input *input, struct pm_counts *counts,
				    bool *has_more);

#endif
