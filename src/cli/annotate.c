#include "cli/annotate_text.h"
#include "cli/json.h"
#include "cli/options.h"
#include "cli/text.h"

#include <inttypes.h>
#include <sys/stat.h>

struct annotate_request {
	struct request request;
	const char *object, **source_dirs;
	int part, intel_syntax;
	bool whole;
};

// As text, since JSON's numbers do not reach the kernel's addresses.
static void json_address(struct json *json, const char *key, uint64_t address)
{
	char text[sizeof "0xffffffffffffffff"];
	snprintf(text, sizeof text, "0x%" PRIx64, address);
	json_text(json, key, text);
}

static void json_place(struct json *json, const char *function, const char *file, uint32_t line)
{
	json_text(json, "function", function);
	json_text(json, "file", file);
	json_number(json, "line", line);
}

static void json_weights(struct json *json, int64_t self, int64_t total)
{
	json_number(json, "self", self);
	json_number(json, "total", total);
}

static void json_line(struct json *json, const struct pm_annotated_line *line)
{
	json_open(json, NULL, '{');
	json_number(json, "depth", line->depth);
	json_place(json, line->function, line->file, line->line);
	json_text(json, "text", line->text);
	json_weights(json, line->self, line->total);
	json_close(json, '}');
}

static void json_instruction(struct json *json, const struct pm_instruction *instruction)
{
	json_open(json, NULL, '{');
	json_address(json, "address", instruction->address);
	json_number(json, "size", instruction->size);
	json_text(json, "symbol", instruction->symbol);
	json_number(json, "offset", (int64_t)instruction->offset);
	json_text(json, "mnemonic", instruction->mnemonic);
	json_text(json, "operands", instruction->operands);
	json_text(json, "target", instruction->target);
	json_weights(json, instruction->self, instruction->total);
	json_open(json, "frames", '[');
	for (size_t i = 0; i < instruction->frame_count; i++) {
		const struct pm_frame *frame = &instruction->frames[i];
		json_open(json, NULL, '{');
		json_place(json, frame->function, frame->file, frame->line);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
}

static void json_function(struct json *json, const struct pm_annotated_function *function,
			  enum annotation_part part)
{
	json_open(json, NULL, '{');
	json_text(json, "name", function->name);
	json_text(json, "object", function->object);
	json_weights(json, function->self, function->total);
	json_number(json, "inlined", function->inlined);
	json_open(json, "notes", '[');
	for (size_t i = 0; i < function->note_count; i++)
		json_text(json, NULL, function->notes[i]);
	json_close(json, ']');
	json_open(json, "lines", '[');
	for (size_t i = 0; i < function->line_count && part != ONLY_INSTRUCTIONS; i++)
		json_line(json, &function->lines[i]);
	json_close(json, ']');
	json_open(json, "instructions", '[');
	for (size_t i = 0; i < function->instruction_count; i++)
		json_instruction(json, &function->instructions[i]);
	json_close(json, ']');
	json_close(json, '}');
}

static void print_json(const struct pm_annotation *annotation, enum annotation_part part)
{
	struct json json = { 0 };
	json_open(&json, NULL, '{');
	json_text(&json, "event", annotation->event);
	json_text(&json, "unit", annotation->unit);
	json_number(&json, "total", annotation->total);
	json_open(&json, "functions", '[');
	for (size_t i = 0; i < annotation->function_count; i++)
		json_function(&json, &annotation->functions[i], part);
	json_close(&json, ']');
	json_close(&json, '}');
}

// A program often has the name of one of its functions, but a recording has not.
static bool is_input(const char *argument)
{
	struct stat status;
	return stat(argument, &status) == 0 && S_ISREG(status.st_mode) &&
	       !(status.st_mode & S_IXUSR);
}

// Takes the last argument, and leaves the inputs. NULL if there is none.
static const char *take_function(struct request *request)
{
	if (!request->input_count || (request->input_count == 1 && is_input(*request->inputs)))
		return NULL;
	const char *function = request->inputs[--request->input_count];
	request->inputs[request->input_count] = NULL;
	if (!request->input_count)
		request->inputs[request->input_count++] = "perf.data";
	return *function ? function : NULL;
}

static enum exit_status annotate(struct request *request)
{
	const struct annotate_request *own = (void *)request;
	const char *function = take_function(request);
	if (!function) {
		put_line(stderr,
			 "perfmill: annotate: needs a function; add one that perfmill top lists");
		return WRONG_USAGE;
	}
	const struct pm_annotation_options options = { .size = sizeof options,
						       .object = own->object,
						       .source_dirs = own->source_dirs,
						       .lines_only = own->part == ONLY_LINES,
						       .intel_syntax = own->intel_syntax,
						       .weight = request->weight };
	OWNED_PROFILE profile = NULL;
	enum exit_status status = load_profile(request, &profile);
	if (status)
		return status;
	struct pm_annotation *annotation;
	if ((status = report_error(pm_annotation_create(profile, function, &options, &annotation))))
		return status;
	if (request->json)
		print_json(annotation, own->part);
	else
		print_annotation(profile, annotation, own->part, own->whole);
	pm_annotation_destroy(annotation);
	report_profile(request, profile, true, NULL);
	return DONE;
}

#define OWN(member) offsetof(struct annotate_request, member)

const struct command annotate_command = {
	.name = "annotate",
	.arguments = "[INPUT...] FUNCTION [--json] [OPTION...]",
	.purpose = "show a function's cost by source line and by instruction",
	.request_size = sizeof(struct annotate_request),
	.has_no_default_input = true,
	.options = READING_OPTIONS(
		{ "show", 0, CHOICE, OWN(part), "both|lines|instructions", "what to print" },
		{ "all", 0, FLAG, OWN(whole), NULL, "also print long stretches without samples" },
		{ "object", 0, TEXT, OWN(object), "FILE", "only the function in this binary" },
		{ "source-dir", 0, LIST, OWN(source_dirs), "DIR",
		  "also look here for source files; may be repeated" },
		{ "syntax", 0, CHOICE, OWN(intel_syntax), "att|intel", "of x86 instructions" },
		{ "json", 0, FLAG, IN_REQUEST(json), NULL, "print JSON" }),
	.examples = "  perfmill annotate parse_line                 from perf.data\n"
		    "  perfmill annotate app.data 'Parser::next(int)' --show lines\n"
		    "  perfmill annotate cpu.pb.gz main.walk --source-dir ~/src/app --json\n",
	.run = annotate,
};
