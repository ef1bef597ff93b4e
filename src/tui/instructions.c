// The selected function's instructions, under the source lines that they come from.
#include "tui/annotated.h"

#include <inttypes.h>
#include <string.h>

static bool is_from(const struct pm_frame *frame, const char *file, uint32_t line)
{
	return frame->line == line && strcmp(frame->file, file) == 0;
}

static void add_origin(struct page *page, const struct pm_instruction *instruction,
		       const struct pm_instruction *before)
{
	const struct pm_frame *frame = instruction->frames;
	if (!before || strcmp(before->symbol, instruction->symbol) != 0)
		add_line(page, "%s:", instruction->symbol)->ink = INK_STRONG;
	else if (before->frame_count && instruction->frame_count &&
		 is_from(before->frames, frame->file, frame->line))
		return;
	if (!instruction->frame_count || !frame->line)
		return;
	const char *text = instruction->text ?: "";
	struct line *line = add_line(page, "%s%s", text + strspn(text, " "), *text ? "  " : "");
	bool is_inlined = instruction->frame_count > 1;
	line->ink = INK_KERNEL;
	line->note = formatted("%s:%" PRIu32 "%s%s", basename(frame->file), frame->line,
			       is_inlined ? " inlined " : "", is_inlined ? frame->function : "");
}

static void add_instruction(struct page *page, const struct pm_instruction *instruction)
{
	struct line *line = add_line(page, "%-7s %s", instruction->mnemonic, instruction->operands);
	line->label = formatted("%8" PRIx64 "%s ", instruction->address,
				instruction->is_target ? ">" : " ");
	line->note = *instruction->target ? formatted("  <%s>", instruction->target) : NULL;
	line->self = instruction->self;
	line->total = instruction->total;
	line->item = instruction;
}

void find_instruction(struct screen *screen, const char *file, uint32_t line)
{
	struct page *page = (struct page *)screen;
	double best = -1;
	for (size_t i = 0; i < page->list.count; i++) {
		const struct pm_instruction *instruction = page->lines[i].item;
		for (size_t j = 0; instruction && j < instruction->frame_count; j++) {
			if (is_from(&instruction->frames[j], file, line) &&
			    magnitude(instruction->total) > best) {
				best = magnitude(instruction->total);
				jump_in_list(&page->list, i);
			}
		}
	}
}

static void show(struct screen *screen)
{
	struct annotated *own = (struct annotated *)screen;
	const struct pm_annotated_function *function = annotate_selection(own, false);
	for (size_t i = 0; function && i < function->instruction_count; i++) {
		const struct pm_instruction *instruction = &function->instructions[i];
		add_origin(&own->page, instruction, i ? instruction - 1 : NULL);
		add_instruction(&own->page, instruction);
	}
	if (function)
		find_hottest(&own->page);
	const struct pm_call_node *wanted = &screen->viewer->selected;
	if (wanted->line)
		find_instruction(screen, wanted->file, wanted->line);
}

static bool act(struct screen *screen, enum action action)
{
	struct page *page = (struct page *)screen;
	const struct pm_instruction *branch = chosen_item(page);
	if (action != CHOOSE || !branch || !branch->target_address)
		return act_on_page(screen, action);
	for (size_t i = 0; i < page->list.count; i++) {
		const struct pm_instruction *instruction = page->lines[i].item;
		if (instruction && instruction->address == branch->target_address)
			jump_in_list(&page->list, i);
	}
	return true;
}

const struct screen_ops instructions_screen = {
	"Instructions", TEXT_TAB,   sizeof(struct annotated),	  "follow a branch",
	show,		.act = act, .release = release_annotated, PAGE_OPS,
};
