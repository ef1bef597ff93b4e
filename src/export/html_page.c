#include "export/html_page.h"

// Where a stack of the profile last went. It has a place under each thread name that samples it.
struct place {
	const char *name;
	uint32_t node;
};

struct placer {
	struct pm_page *page;
	struct place *places; // by stack
	uint32_t *path;	      // room for the deepest stack
};

static uint32_t add_function(struct pm_page *page, const void *key, struct pm_shown_frame frame)
{
	struct pm_page_function *function = pm_table_get(&page->functions, key);
	if (!function)
		return 0;
	function->name = frame.key.name;
	function->object = pm_table_id(&page->paths, frame.key.object);
	function->file = pm_table_id(&page->paths, frame.file);
	function->kind = frame.kind;
	return (uint32_t)(function - page->functions.at);
}

static uint32_t site_of_name(struct pm_page *page, const char *name)
{
	struct pm_page_site *site = pm_table_get(&page->sites, name);
	if (!site)
		return 0;
	struct pm_shown_frame frame = { .key = { .name = name, .object = pm_empty },
					.file = pm_empty,
					.kind = PM_FRAME_THREAD };
	site->function = add_function(page, name, frame);
	return (uint32_t)(site - page->sites.at);
}

// index is among the ids of both kinds of frames.
static uint32_t site_of_frame(struct pm_page *page, uint32_t location, uint32_t index)
{
	const struct pm_shown_frame *line = &page->by_line.distinct.at[page->by_line.ids.at[index]];
	struct pm_page_site *site = pm_table_get(&page->sites, line);
	if (!site)
		return 0;
	if (!site->location) {
		const struct pm_shown_frame *function =
			&page->by_function.distinct.at[page->by_function.ids.at[index]];
		site->location = &page->profile->locations.at[location];
		site->function = add_function(page, function, *function);
		site->file = pm_table_id(&page->paths, line->key.file);
		site->line = line->key.line;
	}
	return (uint32_t)(site - page->sites.at);
}

// Stacks come in preorder, so most of the way has been gone before.
static uint32_t place_stack(struct placer *placer, uint32_t stack, const char *name)
{
	struct pm_page *page = placer->page;
	const struct pm_stack *stacks = page->profile->stacks.at;
	size_t depth = 0;
	for (; stack && placer->places[stack].name != name; stack = stacks[stack].parent)
		placer->path[depth++] = stack;
	uint32_t node = stack ? placer->places[stack].node
			      : pm_tree_child(&page->stacks, 0, 2 * site_of_name(page, name));
	while (depth--) {
		uint32_t location = stacks[placer->path[depth]].location;
		uint32_t end = page->by_line.starts[location + 1];
		for (uint32_t i = end; i-- > page->by_line.starts[location];)
			node = pm_tree_child(&page->stacks, node,
					     2 * site_of_frame(page, location, i) + (i + 1 < end));
		placer->places[placer->path[depth]] = (struct place){ name, node };
	}
	return node;
}

static void place_rows(struct pm_page *page)
{
	const struct pm_profile *profile = page->profile;
	PM_AUTO_FREE struct place *places = PM_NEW(struct place, profile->stacks.count);
	PM_AUTO_FREE uint32_t *path = PM_NEW(uint32_t, profile->max_depth);
	PM_AUTO_FREE bool *is_listed = PM_NEW(bool, profile->threads.count);
	struct placer placer = { page, places, path };
	for (size_t i = 0; !pm_starved && i < profile->rows.count; i++) {
		const struct pm_row_key *row = &profile->rows.at[i].key;
		const struct pm_thread *thread = &profile->threads.at[row->thread];
		if (!is_listed[row->thread])
			page->thread_ids[row->thread] = pm_table_id(
				&page->threads, (struct pm_page_thread_key){
							thread->comm, thread->pid, thread->tid });
		is_listed[row->thread] = true;
		page->row_stacks[i] = place_stack(&placer, row->stack, thread->comm);
		page->events[row->event].rows++;
		page->events[row->event].untimed += !row->time;
	}
}

bool pm_page_init(struct pm_page *page, const struct pm_profile *profile)
{
	*page = (struct pm_page){
		.profile = profile,
		.row_stacks = pm_alloc_raw(profile->rows.count, sizeof(uint32_t)),
		.thread_ids = PM_NEW(uint32_t, profile->threads.count),
		.events = PM_NEW(struct pm_page_event, profile->events.count),
	};
	if (pm_table_get(&page->paths, pm_empty) && pm_tree_init(&page->stacks) &&
	    pm_frames_init(&page->by_function, profile, 0) &&
	    pm_frames_init(&page->by_line, profile, PM_BY_LINE))
		place_rows(page);
	return !pm_starved;
}

void pm_page_deinit(struct pm_page *page)
{
	pm_frames_deinit(&page->by_function);
	pm_frames_deinit(&page->by_line);
	pm_table_deinit(&page->functions);
	pm_table_deinit(&page->sites);
	pm_table_deinit(&page->paths);
	pm_table_deinit(&page->threads);
	pm_tree_deinit(&page->stacks);
	free(page->row_stacks);
	free(page->thread_ids);
	free(page->events);
}
