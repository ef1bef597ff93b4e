#include "cli/annotate_text.h"

#include "cli/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

// A list of up to this many rows is printed whole.
#define SHORT_LIST 60
// Rows without samples that are kept beside one that has some.
#define CONTEXT_ROWS 4
#define MOST_NOTES 4
#define DEEPEST_INDENT 6
#define NARROWEST_TEXT 16
// A narrower terminal gets shares without their weights, to leave room for code.
#define WIDE_TERMINAL 120

struct printer {
	const struct pm_annotated_function *function;
	struct figures self, total;
	bool whole;
	size_t room; // left on this row; 0 for any amount
};

// Prints a row's next piece, cut in the middle if it does not fit.
static void put_middle_cut(struct printer *printer, enum style style, const char *text)
{
	// One column is held back, so that a full row is not taken for one without a limit.
	if (printer->room == 1)
		return;
	put_style(style);
	size_t used = put_fitted(stdout, text, printer->room ? printer->room - 1 : 0);
	printer->room -= printer->room ? used : 0;
	put_style(PLAIN);
}

// The same, cut at its end, which suits code.
PRINTF(3) static void put_piece(struct printer *printer, enum style style, const char *format, ...)
{
	char *text;
	va_list arguments;
	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);
	va_end(arguments);
	if (length < 0)
		return;
	bool is_cut = printer->room && text_width(text) >= printer->room;
	while (is_cut && length && text_width(text) + 1 >= printer->room) {
		while ((text[--length] & 0xc0) == 0x80 || (size_t)length > 4 * printer->room)
			;
		text[length] = 0;
	}
	put_middle_cut(printer, style, text);
	if (is_cut) {
		put_middle_cut(printer, DIM, "…");
		printer->room = 1;
	}
	free(text);
}

// A function's name, which loses its arguments before anything else.
static void put_function(struct printer *printer, enum style style, const char *before,
			 const char *name, const char *after)
{
	put_piece(printer, style, "%s", before);
	size_t around = strlen(after) + 1;
	char *shorter = printer->room > around ? pm_abbreviate(name, printer->room - around) : NULL;
	put_middle_cut(printer, style, shorter ?: name);
	put_piece(printer, style, "%s", after);
	free(shorter);
}

static bool has_room(const struct printer *printer, size_t width)
{
	return !printer->room || printer->room > width;
}

static void start_plain_row(struct printer *printer)
{
	printer->room = terminal_width() ? terminal_width() + 1 : 0;
}

static void take_room(struct printer *printer)
{
	printer->room = room_after(&printer->self, 2);
	printer->room += printer->room > 0;
}

static void start_row(struct printer *printer, int64_t self, int64_t total)
{
	put_figure(&printer->self, self);
	put_figure(&printer->total, total);
	take_room(printer);
}

static void start_table(struct printer *printer)
{
	putchar('\n');
	put_figure_heading(&printer->self, "self");
	put_figure_heading(&printer->total, "total");
	take_room(printer);
}

typedef bool is_sampled_function(const struct pm_annotated_function *function, size_t row);

static bool is_sampled_line(const struct pm_annotated_function *function, size_t row)
{
	return function->lines[row].self || function->lines[row].total;
}

static bool is_sampled_instruction(const struct pm_annotated_function *function, size_t row)
{
	return function->instructions[row].self || function->instructions[row].total;
}

// If a long stretch without samples starts at row, says so in its place. Returns its length, or 0.
static size_t skip_rows(struct printer *printer, is_sampled_function *is_sampled, size_t row,
			size_t count, const char *what)
{
	if (printer->whole || count <= SHORT_LIST)
		return 0;
	for (size_t before = 1; before <= CONTEXT_ROWS && before <= row; before++)
		if (is_sampled(printer->function, row - before))
			return 0;
	size_t end = row;
	while (end < count && !is_sampled(printer->function, end))
		end++;
	size_t kept = end < count ? CONTEXT_ROWS : 0;
	if (end - row <= kept + CONTEXT_ROWS)
		return 0;
	start_row(printer, 0, 0);
	put_piece(printer, DIM, "… %zu %s without samples", end - row - kept, what);
	putchar('\n');
	return end - row - kept;
}

static const char *unindented(const char *text)
{
	return text + strspn(text, " ");
}

static void print_inlined_line(struct printer *printer, const struct pm_annotated_line *line)
{
	int indent = line->depth < DEEPEST_INDENT ? (int)line->depth : DEEPEST_INDENT;
	put_piece(printer, DIM, "%*s↳ ", 5 + 2 * indent, "");
	if (line->depth > DEEPEST_INDENT)
		put_piece(printer, DIM, "(%" PRIu32 ") ", line->depth);
	if (*line->file)
		put_piece(printer, GREEN, "%s:%" PRIu32 "  ", basename(line->file), line->line);
	if (line->text)
		put_piece(printer, PLAIN, "%s", unindented(line->text));
	if (!line->text || has_room(printer, NARROWEST_TEXT))
		put_function(printer, DIM, line->text ? "  in " : "in ", line->function, "");
}

static void print_lines(struct printer *printer)
{
	const struct pm_annotated_function *function = printer->function;
	const char *file = NULL;
	for (size_t i = 0; i < function->line_count; i++) {
		const struct pm_annotated_line *line = &function->lines[i];
		if (!line->depth && (!file || strcmp(file, line->file) != 0)) {
			file = line->file;
			start_table(printer);
			put_middle_cut(printer, GREEN, *file ? file : "(no file)");
			putchar('\n');
		}
		size_t skipped =
			skip_rows(printer, is_sampled_line, i, function->line_count, "lines");
		if (skipped) {
			i += skipped - 1;
			continue;
		}
		start_row(printer, line->self, line->total);
		if (line->depth) {
			print_inlined_line(printer, line);
		} else if (line->line) {
			put_piece(printer, DIM, "%5" PRIu32, line->line);
			if (line->text && *line->text)
				put_piece(printer, line->total ? BOLD : PLAIN, "  %s", line->text);
		} else {
			put_piece(printer, DIM, "       (code without a line)");
		}
		putchar('\n');
	}
}

static bool is_same_place(const struct pm_instruction *a, const struct pm_instruction *b)
{
	bool same = a->frame_count == b->frame_count;
	for (size_t i = 0; same && i < a->frame_count; i++)
		same = a->frames[i].line == b->frames[i].line &&
		       strcmp(a->frames[i].file, b->frames[i].file) == 0;
	return same;
}

static void put_frame(struct printer *printer, enum style style, const char *before,
		      const struct pm_frame *frame)
{
	put_piece(printer, style, "%s%s%s%" PRIu32, before, basename(frame->file),
		  *frame->file ? ":" : "line ", frame->line);
}

// The source line, and the calls that it was inlined through.
static void print_place(struct printer *printer, const struct pm_instruction *instruction)
{
	start_row(printer, 0, 0);
	put_frame(printer, GREEN, "", instruction->frames);
	if (instruction->text)
		put_piece(printer, DIM, "  %s", unindented(instruction->text));
	if (instruction->frame_count > 1 && has_room(printer, NARROWEST_TEXT))
		put_function(printer, DIM, "  in ", instruction->frames->function, "");
	for (size_t i = 1; i < instruction->frame_count && has_room(printer, NARROWEST_TEXT); i++)
		put_frame(printer, DIM, " ← ", &instruction->frames[i]);
	putchar('\n');
}

static void print_instruction(struct printer *printer, const struct pm_instruction *instruction,
			      int address_width)
{
	start_row(printer, instruction->self, instruction->total);
	put_piece(printer, DIM, "%*" PRIx64 "%c ", address_width, instruction->address,
		  instruction->is_target ? '>' : ' ');
	put_piece(printer, instruction->total ? BOLD : PLAIN, "%-*s%s%s",
		  *instruction->operands ? 7 : 0, instruction->mnemonic,
		  *instruction->operands ? " " : "", instruction->operands);
	// A branch within the symbol needs no name, but its direction shows the loops.
	size_t length = strlen(instruction->symbol);
	if (strncmp(instruction->target, instruction->symbol, length) == 0 &&
	    instruction->target[length] == '+')
		put_piece(printer, YELLOW, " <%s> %s", instruction->target + length,
			  instruction->target_address <= instruction->address ? "↑" : "↓");
	else if (*instruction->target)
		put_function(printer, YELLOW, " <", instruction->target, ">");
	putchar('\n');
}

static uint64_t symbol_start(const struct pm_instruction *instruction)
{
	return instruction->address - instruction->offset;
}

// The end of the instructions that share a symbol with the first.
static size_t end_of_symbol(const struct pm_annotated_function *function, size_t first)
{
	const struct pm_instruction *all = function->instructions;
	size_t end = first + 1;
	while (end < function->instruction_count && all[end].offset > all[end - 1].offset &&
	       symbol_start(&all[end]) == symbol_start(&all[first]))
		end++;
	return end;
}

static void print_symbol(struct printer *printer)
{
	const struct pm_instruction *all = printer->function->instructions, *previous = NULL;
	size_t count = printer->function->instruction_count;
	int address_width = snprintf(NULL, 0, "  %" PRIx64, all[count - 1].address);
	start_table(printer);
	if (all->frames[all->frame_count - 1].inlined)
		put_piece(printer, PLAIN, "inlined into ");
	put_function(printer, GREEN, "", all->symbol, "");
	putchar('\n');
	for (size_t i = 0; i < count; i++) {
		size_t skipped =
			skip_rows(printer, is_sampled_instruction, i, count, "instructions");
		if (skipped) {
			i += skipped - 1;
			previous = NULL;
			continue;
		}
		if (all[i].frames->line && (!previous || !is_same_place(previous, &all[i])))
			print_place(printer, &all[i]);
		print_instruction(printer, previous = &all[i], address_width);
	}
}

static void print_instructions(const struct printer *printer)
{
	for (size_t first = 0, end; first < printer->function->instruction_count; first = end) {
		end = end_of_symbol(printer->function, first);
		struct pm_annotated_function symbol = {
			.instructions = &printer->function->instructions[first],
			.instruction_count = end - first
		};
		struct printer own = *printer;
		own.function = &symbol;
		print_symbol(&own);
	}
}

static void put_share(struct printer *printer, const char *label, int64_t weight, int64_t whole)
{
	char text[PM_WEIGHT_TEXT_SIZE];
	put_piece(printer, PLAIN, "%s %s (%.1f%%)", label,
		  pm_weight_text(weight, printer->self.unit, text), percent(weight, whole));
}

static void print_heading(struct printer *printer, int64_t whole)
{
	const struct pm_annotated_function *function = printer->function;
	putchar('\n');
	start_plain_row(printer);
	put_function(printer, BOLD, "", function->name, "");
	if (*function->object && has_room(printer, NARROWEST_TEXT))
		put_function(printer, DIM, "  ", function->object, "");
	putchar('\n');
	start_plain_row(printer);
	put_share(printer, "self", function->self, whole);
	if (function->inlined)
		put_share(printer, ", inlined code", function->inlined, whole);
	put_share(printer, ", total", function->total, whole);
	putchar('\n');
	// Notes wrap rather than lose their remedy.
	for (size_t i = 0; i < function->note_count; i++) {
		if (i == MOST_NOTES && !printer->whole) {
			printf("note: --all prints %zu more\n", function->note_count - i);
			break;
		}
		put_line(stdout, "note: %s", function->notes[i]);
	}
}

void print_annotation(const struct pm_profile *profile, const struct pm_annotation *annotation,
		      enum annotation_part part, bool whole)
{
	struct figures all = figures_for(annotation->total, annotation->unit);
	if (terminal_width() && terminal_width() < WIDE_TERMINAL)
		all.width = 0;
	put_total(profile, annotation->event, &all);
	if (annotation->function_count > 1)
		printf("; %zu functions match", annotation->function_count);
	putchar('\n');
	for (size_t i = 0; i < annotation->function_count && !ferror(stdout); i++) {
		const struct pm_annotated_function *function = &annotation->functions[i];
		struct printer printer = { function, all, all, whole, 0 };
		// As in perf annotate, each column's shares are of the function's own sum.
		printer.self.whole =
			(int64_t)((uint64_t)function->self + (uint64_t)function->inlined);
		printer.total.whole = function->total;
		print_heading(&printer, annotation->total);
		if (part != ONLY_INSTRUCTIONS)
			print_lines(&printer);
		print_instructions(&printer);
	}
}
