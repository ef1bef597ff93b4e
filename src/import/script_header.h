// What the start of perf script's text tells: the comments of --header, and how samples look.
#ifndef PM_IMPORT_SCRIPT_HEADER_H
#define PM_IMPORT_SCRIPT_HEADER_H

#include "base/text.h"
#include "profile/profile.h"

struct pm_script_event {
	const char *name;
	uint64_t period_or_rate;
	bool has_rate;
};

// Strings are interned. Numbers are 0 where the text does not say.
struct pm_script_header {
	struct pm_summary summary;
	int64_t end_unix_ns, clock_offset_ns;
	PM_VECTOR(struct pm_script_event) events;
	bool headless;	    // samples are call chains alone
	bool certain_heads; // see pm_script_head.certain
};

// The caller frees events.at.
struct pm_script_header pm_parse_script_header(struct pm_text start, struct pm_strings *strings);

#endif
