// The perfmill command. It uses the library's public header and nothing else of it.
#ifndef PM_CLI_CLI_H
#define PM_CLI_CLI_H

#include "perfmill.h"

#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum exit_status {
	DONE,
	FAILED,
	WRONG_USAGE,
	REGRESSION,
};

// What the command line asks for. A command with options of its own puts this first in a struct.
struct request {
	const char **inputs; // ends with NULL
	size_t input_count;
	struct pm_read_options read;
	const char *output, *format;
	int symbols, weight, by; // as the library numbers them
	long threads, rows;	 // -1 if not given
	bool json, quiet, help;
};

struct command {
	const char *name, *arguments, *purpose;
	size_t request_size; // if it is more than a struct request
	const struct option_group *const *options;
	// Otherwise no input means perf.data.
	bool has_no_default_input;
	// If set, an option that is not exactly one of its own goes to the inputs, with the next
	// argument if this says so. So does everything from "--" or a plain argument on.
	bool (*passes_value_on)(const char *option);
	void (*print_more_help)(void); // may be NULL
	const char *examples;
	enum exit_status (*run)(struct request *request);
};

extern const struct command convert_command, info_command, top_command, tree_command, view_command,
	annotate_command, diff_command, sql_command, slice_command, fdo_command, record_command,
	archive_command;

// faults.c

// Call first. A file size limit, or a binary that shrinks while it is read, would kill the process.
void turn_faults_into_failures(void);

// load.c

#define OWNED_PROFILE __attribute__((cleanup(drop_profile))) struct pm_profile *
void drop_profile(struct pm_profile **slot);
// Reads the request's inputs, showing progress on a terminal.
enum exit_status load_profile(struct request *request, struct pm_profile **profile);
// The same through another call of the library.
typedef struct pm_error *loader(const struct request *request,
				const struct pm_read_options *options, void *out);
enum exit_status load_with(const struct request *request, loader *load, void *out);
// Prints and frees the error, if any, and returns the status that goes with it.
enum exit_status report_error(struct pm_error *error);

// report.c

// The trust report: one line if all is well. Each line starts with prefix. written is an output
// that the user did not name, or NULL.
void print_trust(FILE *to, const char *prefix, const struct pm_profile *profile,
		 enum pm_trust_scope scope, const char *written);
// What ends every run on standard error. shows_one_event says that other events were left out.
void report_profile(const struct request *request, const struct pm_profile *profile,
		    bool shows_one_event, const char *written);

#endif
