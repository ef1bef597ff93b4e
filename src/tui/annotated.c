#include "tui/annotated.h"

#include <string.h>

static const struct pm_annotated_function *annotate(struct annotated *own, bool lines_only)
{
	const struct viewer *viewer = own->page.list.screen.viewer;
	const struct pm_call_node *frame = &own->frame;
	if (!frame->name || frame->kind >= PM_FRAME_OTHER) {
		add_prose(&own->page, INK_WARNING,
			  "this is not code; select a function on another screen");
		return NULL;
	}
	const struct pm_annotation_options options = {
		sizeof options,
		.object = *frame->object ? frame->object : NULL,
		.source_dirs = viewer->request->source_dirs,
		.lines_only = lines_only,
		.intel_syntax = viewer->request->intel_syntax,
		COUNTING(viewer->scope),
	};
	struct pm_error *error =
		pm_annotation_create(viewer->profile, frame->name, &options, &own->annotation);
	if (error) {
		add_prose(&own->page, INK_WARNING, pm_error_message(error));
		pm_error_destroy(error);
		return NULL;
	}
	// In a scope without this function, the library would settle for one with a similar name.
	for (size_t i = 0; i < own->annotation->function_count; i++)
		if (strcmp(own->annotation->functions[i].name, frame->name) == 0)
			return &own->annotation->functions[i];
	add_prose(&own->page, INK_WARNING, "it has no samples of this event and thread");
	return NULL;
}

const struct pm_annotated_function *annotate_selection(struct annotated *own, bool lines_only)
{
	const struct viewer *viewer = own->page.list.screen.viewer;
	if (own->turn == viewer->turn && same_function(&own->frame, &viewer->selected))
		return NULL;
	own->turn = viewer->turn;
	own->frame = viewer->selected;
	pm_annotation_destroy(own->annotation);
	own->annotation = NULL;
	start_page(&own->page, (struct columns){ "total", "self" }, "%s", own->frame.name ?: "");
	const struct pm_annotated_function *function = annotate(own, lines_only);
	for (size_t i = 0; function && i < function->note_count; i++)
		add_prose(&own->page, INK_WARNING, function->notes[i]);
	return function;
}

void release_annotated(struct screen *screen)
{
	pm_annotation_destroy(((struct annotated *)screen)->annotation);
	release_page(screen);
}
