// Prints an annotation for people.
#ifndef PM_CLI_ANNOTATE_TEXT_H
#define PM_CLI_ANNOTATE_TEXT_H

#include "cli/cli.h"

enum annotation_part {
	BOTH_PARTS,
	ONLY_LINES,
	ONLY_INSTRUCTIONS
};

// Unless whole is set, long stretches without samples are left out.
void print_annotation(const struct pm_profile *profile, const struct pm_annotation *annotation,
		      enum annotation_part part, bool whole);

#endif
