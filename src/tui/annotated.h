// What the screens of source lines and of instructions share: the selected function's annotation.
#ifndef PM_TUI_ANNOTATED_H
#define PM_TUI_ANNOTATED_H

#include "tui/page.h"

struct annotated {
	struct page page;
	struct pm_annotation *annotation; // or NULL
	struct pm_call_node frame;	  // what the page is about
	unsigned turn;			  // of the scope
};

// Starts the page again if the function or the scope has changed, and returns the function if its
// lines are then to be added.
const struct pm_annotated_function *annotate_selection(struct annotated *own, bool lines_only);
void release_annotated(struct screen *screen);
// On the screen of instructions, goes to the heaviest of a source line.
void find_instruction(struct screen *screen, const char *file, uint32_t line);

#endif
