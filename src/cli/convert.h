// The steps of convert, which record takes too.
#ifndef PM_CLI_CONVERT_H
#define PM_CLI_CONVERT_H

#include "cli/options.h"

struct conversion {
	struct request request;
	int root;
	const char *title, **source_dirs;
	bool source, marks, addresses, event_names, group_by_pid;

	// From choose_output().
	const struct pm_format *format;
	const char *output;
	char usual[64]; // the output, unless it is named or is text
};

// --title, --source and --source-dir.
extern const struct option_group page_options;

// Settles the output and its format, without touching any file.
enum exit_status choose_output(struct conversion *own);
// Reads the inputs and writes that output. The profile is the caller's, even after a failure.
enum exit_status write_output(struct conversion *own, struct pm_profile **profile);

#endif
