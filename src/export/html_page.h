// What a page holds: the profile's stacks line by line, under their threads' names, and only the
// functions and threads that have samples. web/profile.js reads it.
#ifndef PM_EXPORT_HTML_PAGE_H
#define PM_EXPORT_HTML_PAGE_H

#include "analysis/frames.h"
#include "export/printer.h"
#include "profile/tree.h"

// A function, or a thread's name.
struct pm_page_function {
	const void *key;
	const char *name;
	uint32_t object, file; // among the paths
	enum pm_frame_kind kind;
};

// A line of a function.
struct pm_page_site {
	const void *key;
	const struct pm_location *location; // one that has it; NULL for a thread's name
	uint32_t function, file, line;
};

struct pm_page_path {
	const char *key;
};

struct pm_page_thread {
	struct pm_page_thread_key {
		const char *name;
		int32_t pid, tid;
	} key;
};

struct pm_page_event {
	size_t rows, untimed;
};

struct pm_page {
	const struct pm_profile *profile;
	struct pm_frames by_function, by_line;
	PM_TABLE(struct pm_page_function) functions;
	PM_TABLE(struct pm_page_site) sites;
	PM_TABLE(struct pm_page_path) paths;
	PM_TABLE(struct pm_page_thread) threads;
	struct pm_tree stacks; // a label is twice a site, plus 1 if it is inlined
	uint32_t *row_stacks;  // by the profile's row
	uint32_t *thread_ids;  // by the profile's thread
	struct pm_page_event *events;
};

// Deinitialize it even after a failure.
bool pm_page_init(struct pm_page *page, const struct pm_profile *profile);
void pm_page_deinit(struct pm_page *page);

// All but the stacks and samples, as JSON.
void pm_page_print_facts(const struct pm_page *page, const struct pm_write_options *options,
			 struct pm_printer *printer);
// Those, as columns of numbers, deflated and in base 64.
void pm_page_print_samples(const struct pm_page *page, struct pm_printer *printer);

#endif
