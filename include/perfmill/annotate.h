// Part of perfmill.h: a function's samples by source line and by instruction.
//
// Making an annotation opens the function's binary and source files again, where the profile's read
// options said to look. What is missing or has changed lowers the detail, and leaves a note.
#ifndef PERFMILL_ANNOTATE_H
#define PERFMILL_ANNOTATE_H

struct pm_annotation_options {
	size_t size;
	const char *object;		// only functions in the object with this path or file name
	const char *const *source_dirs; // NULL-terminated; where to look first for source files
	bool lines_only;		// list no instructions
	bool intel_syntax;		// for x86; otherwise AT&T's, as perf has it
	// As in struct pm_top_options.
	enum pm_weight weight;
	const struct pm_event *event;
	const char *comm;
	int32_t tid;
};

// A line of the function or, below the line that calls it, a line of inlined code.
struct pm_annotated_line {
	uint32_t depth; // 0 in the function itself, and one more for each inlined call
	const char *function;
	const char *file; // or empty
	uint32_t line;	  // 0 for code that has none
	const char *text; // with tabs expanded; NULL if the file's text is not at hand
	// The weight as the innermost frame, and with all that the line calls, inlined or not.
	int64_t self, total;
};

struct pm_instruction {
	uint64_t address; // as objdump shows it; for generated code, where it was loaded
	uint32_t size;
	// What holds it: the function, a clone or cold part, or a caller that it was inlined into.
	const char *symbol;
	uint64_t offset; // from the start of that
	const char *mnemonic, *operands;
	const char *target;	 // of a branch or call, as "name" or "name+0x1c"; or empty
	uint64_t target_address; // of a direct branch or call, else 0
	bool is_target;		 // of a branch among these instructions
	// Innermost first, and ending with the annotated function.
	const struct pm_frame *frames;
	size_t frame_count;
	const char *text;    // of the innermost frame's line, or NULL
	int64_t self, total; // the weight here, and also in what it calls
};

// One function of one object, with its clones, cold parts and inlined copies that have samples.
struct pm_annotated_function {
	const char *name;
	const char *object;  // its path, or empty
	int64_t self, total; // as in struct pm_top_row
	int64_t inlined;     // the weight in code inlined into it, which self leaves out
	const struct pm_annotated_line *lines; // by file and line
	size_t line_count;
	const struct pm_instruction *instructions; // by address
	size_t instruction_count;
	const char *const *notes; // what is missing or doubtful, and the remedy; one line each
	size_t note_count;
};

struct pm_annotation {
	const char *event, *unit;
	int64_t total; // of all chosen samples
	const struct pm_annotated_function
		*functions; // at least one; in order of total, most first
	size_t function_count;
};

// function is a name as the profile has it, a mangled symbol, or a name without its arguments,
// template arguments or leading scopes. The closest kind of match is taken, with all overloads and
// objects that it fits. If no such function has samples, the error is PM_ERROR_NOT_FOUND and
// suggests close names. The result borrows from the profile: destroy it first.
struct pm_error *pm_annotation_create(const struct pm_profile *profile, const char *function,
				      const struct pm_annotation_options *options,
				      struct pm_annotation **out);
void pm_annotation_destroy(struct pm_annotation *annotation);

#endif
