// The menu of threads: all of them, each name that several share, and then each by itself.
#include "tui/page.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct choice {
	const char *comm; // NULL for all
	int32_t pid, tid; // 0 for all of the name
	size_t count;	  // of threads
	uint64_t weight;
};

struct threads {
	struct page page;
	struct choice *choices;
	size_t count;
};

static int by_name(const void *left, const void *right)
{
	const struct choice *a = left, *b = right;
	return strcmp(a->comm, b->comm) ?: (a->tid > b->tid) - (a->tid < b->tid);
}

// Whole names first.
static int by_weight(const void *left, const void *right)
{
	const struct choice *a = left, *b = right;
	double difference = magnitude((int64_t)b->weight) - magnitude((int64_t)a->weight);
	return !!a->tid - !!b->tid ?: (difference > 0) - (difference < 0) ?: by_name(a, b);
}

// Adds a choice for each name. A thread keeps its own only if it has an id and shares its name.
static size_t add_names(struct choice *choices, size_t thread_count)
{
	size_t count = thread_count, kept = 0;
	qsort(choices, thread_count, sizeof *choices, by_name);
	for (size_t first = 0, end = 0; first < thread_count; first = end) {
		struct choice *name = &choices[count++];
		*name = choices[first];
		for (end = first + 1;
		     end < thread_count && strcmp(choices[end].comm, name->comm) == 0; end++)
			name->weight += choices[end].weight;
		name->count = end - first;
		name->pid = name->tid = 0;
		for (size_t i = first; i < end; i++)
			if (name->count > 1 && choices[i].tid > 0)
				choices[kept++] = choices[i];
	}
	memmove(choices + kept, choices + thread_count, (count - thread_count) * sizeof *choices);
	return kept + count - thread_count;
}

static void list_choices(struct threads *threads, const struct viewer *viewer)
{
	const struct pm_top_options options = { sizeof options, PM_TOP_THREAD, viewer->scope.weight,
						.event = viewer->scope.event };
	struct pm_top *top;
	must_succeed(pm_top_create(viewer->profile, &options, &top));
	free(threads->choices);
	struct choice *choices = must_have(calloc(2 * top->row_count + 1, sizeof *choices));
	*choices = (struct choice){ .count = top->row_count, .weight = (uint64_t)top->total };
	for (size_t i = 0; i < top->row_count; i++) {
		const struct pm_top_row *row = pm_top_row(top, i);
		choices[i + 1] =
			(struct choice){ row->name, row->pid, row->tid, 1, (uint64_t)row->self };
	}
	threads->choices = choices;
	threads->count = 1 + add_names(choices + 1, top->row_count);
	qsort(choices + 1, threads->count - 1, sizeof *choices, by_weight);
	threads->page.figures = figures_for(top->total, top->unit);
	pm_top_destroy(top);
}

static void show(struct screen *screen)
{
	struct threads *threads = (struct threads *)screen;
	struct page *page = &threads->page;
	const struct scope *scope = &screen->viewer->scope;
	start_page(page, (struct columns){ "total", NULL }, "Choose a thread");
	list_choices(threads, screen->viewer);
	size_t current = 0;
	for (size_t i = 0; i < threads->count; i++) {
		const struct choice *choice = &threads->choices[i];
		struct line *line = add_line(page, "%s",
					     !choice->comm   ? "all threads"
					     : *choice->comm ? choice->comm
							     : "[no name]");
		line->total = (int64_t)choice->weight;
		line->item = choice;
		if (choice->tid)
			line->note = formatted("  %" PRId32 "/%" PRId32, choice->pid, choice->tid);
		else if (choice->count > 1)
			line->note = formatted("  %zu threads", choice->count);
		if (choice->comm && scope->comm && strcmp(choice->comm, scope->comm) == 0 &&
		    choice->tid == scope->tid)
			current = i;
	}
	jump_in_list(&page->list, current);
}

static bool act(struct screen *screen, enum action action)
{
	if (action != CHOOSE)
		return act_on_page(screen, action);
	const struct choice *choice = chosen_item((struct page *)screen);
	struct scope scope = screen->viewer->scope;
	scope.comm = choice->comm;
	scope.tid = choice->tid;
	change_scope(screen->viewer, scope);
	return true;
}

static void release(struct screen *screen)
{
	free(((struct threads *)screen)->choices);
	release_page(screen);
}

const struct screen_ops threads_screen = {
	"Threads", POPUP,      sizeof(struct threads), "choose",
	show,	   .act = act, .release = release,     PAGE_OPS,
};
