// What the stages of making an annotation share.
//
// A subject is a chosen function in one image. A hit is a location whose frames include a subject.
// The profile never changes, so new strings and locations go into a scratch profile.
#ifndef PM_ANALYSIS_ANNOTATION_H
#define PM_ANALYSIS_ANNOTATION_H

#include "analysis/attribute.h"
#include "analysis/source.h"
#include "base/error.h"

struct pm_subject {
	struct {
		const char *name; // stable, unless one clone was asked for
		const struct pm_image *image;
	} key;
	struct pm_annotated_function shown;
	PM_VECTOR(uint32_t) hits; // in order of location
	PM_VECTOR(struct pm_annotated_line) lines;
	PM_VECTOR(struct pm_instruction) instructions;
	PM_VECTOR(const char *) notes;
};

struct pm_hit {
	uint32_t location, subject;
	uint32_t frames;      // how many of its lines, innermost first, end with the subject's
	uint32_t instruction; // among the subject's, or PM_NO_ID
	uint32_t line;	      // the innermost frame's node
	uint64_t self;
};

// A line of a subject, or of code that was inlined at its parent.
struct pm_line_node {
	struct pm_line_node_key {
		const char *function, *file;
		uint32_t line, parent; // PM_NO_ID for none
		uint64_t subject;
	} key;
	const struct pm_location *location; // one that has it
	uint32_t function_line;
	struct pm_share share;
};

struct pm_stable_entry {
	const char *key, *name;
};

struct pm_line_starts {
	const char *key; // a file's text
	PM_VECTOR(uint32_t) starts;
};

struct pm_annotator {
	struct pm_annotation shown; // first, as callers hold a pointer to it
	const struct pm_profile *profile;
	struct pm_profile *scratch;
	struct pm_annotation_options options;
	struct pm_measure measure;
	PM_TABLE(struct pm_stable_entry) stable_names;
	PM_TABLE(struct pm_subject) subjects; // those of one image are adjacent
	PM_VECTOR(struct pm_hit) hits;	      // in order of location
	PM_TABLE(struct pm_line_node) nodes;
	struct pm_source_files sources;
	PM_TABLE(struct pm_line_starts) texts;
	PM_VECTOR(struct pm_annotated_function) functions;
};

// annotation_subjects.c

// Finds the subjects and their hits.
struct pm_error *pm_choose_subjects(struct pm_annotator *annotator, const char *function);
// function is from either profile, and the result from the scratch one.
const char *pm_subject_name(struct pm_annotator *annotator, const char *function);
// How many of a location's lines end with the outermost of this subject, or 0.
uint32_t pm_subject_frames(struct pm_annotator *annotator, const struct pm_subject *subject,
			   const struct pm_location *location);
// note may be NULL, and is kept once.
void pm_subject_note(struct pm_subject *subject, const char *note);

// annotation_instructions.c

// Gives subjects their instructions, and hits their place among those.
struct pm_error *pm_list_instructions(struct pm_annotator *annotator);

// annotation_lines.c

// Adds nodes for a location's first frames, and returns that of the innermost.
uint32_t pm_add_line_nodes(struct pm_annotator *annotator, uint32_t subject,
			   const struct pm_location *location, uint32_t frames);
// The text of a line of a file that location names, or NULL.
const char *pm_line_text(struct pm_annotator *annotator, const struct pm_location *location,
			 const char *file, uint32_t line);
// Gives subjects their lines, from the weighed nodes.
void pm_list_lines(struct pm_annotator *annotator);

#endif
