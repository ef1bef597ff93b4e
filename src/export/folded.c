// Writes folded stacks.
//
// The text can be hundreds of times the size of the profile, so it is never held or sorted. Stacks
// go into a tree of names, whose sorted walk gives the lines in order.
#include "base/characters.h"
#include "base/sort.h"
#include "export/formats.h"
#include "export/printer.h"
#include "profile/names.h"
#include "profile/tree.h"

#include <inttypes.h>
#include <stdio.h>

enum mark {
	UNMARKED,
	KERNEL,
	GENERATED,
	INLINED,
	STITCHED,
	MARK_COUNT
};

// Lines that go on through a node, or the one that ends at it.
struct branch {
	const char *name;
	uint32_t node;
	bool ends;
};

struct total {
	uint64_t weight;
	bool sampled, has_children;
};

struct folder {
	const struct pm_profile *profile;
	const struct pm_write_options *options;
	struct pm_strings names; // as they are written; a label is an id here
	uint32_t *labels;	 // by the profile's string id, then mark; 0 if not made yet
	struct pm_buffer text;
	PM_VECTOR(uint32_t) path;
	struct pm_tree tree;
	PM_VECTOR(struct total) totals;	   // by node
	PM_VECTOR(struct branch) branches; // by parent, then text
	uint32_t *first_branch;		   // by node, and one more
};

static uint32_t make_label(struct folder *folder, const char *name, size_t length, char space,
			   const char *suffix)
{
	struct pm_buffer *text = &folder->text;
	text->count = 0;
	for (size_t i = 0; i < length; i++) {
		size_t control = pm_control_size(name + i);
		char shown = (char)(control	     ? '?'
				    : name[i] == ';' ? ':'
				    : name[i] == ' ' ? space
						     : name[i]);
		pm_append(text, &shown, 1);
		i += control == 2;
	}
	pm_append_text(text, suffix);
	return pm_string_id(pm_intern_bytes(&folder->names, text->at, text->count));
}

static bool shows_address(const struct pm_profile *profile, const struct pm_location *location,
			  const struct pm_line *line)
{
	// Only in script text is 0 an address, rather than the lack of one.
	bool known = location->offset ||
		     (location->names && strcmp(profile->summary.format, "script") == 0);
	return known && !*line->symbol && pm_ends_with(line->function, "]") &&
	       location->image->id != PM_TRUNCATED_IMAGE;
}

// "[libfoo.so]" becomes "[libfoo.so <1f40>]".
static uint32_t address_label(struct folder *folder, const char *name, uint64_t address,
			      const char *suffix)
{
	char ending[32];
	snprintf(ending, sizeof ending, " <%" PRIx64 ">]%s", address, suffix);
	return make_label(folder, name, strlen(name) - 1, ' ', ending);
}

static uint32_t frame_label(struct folder *folder, const struct pm_location *location,
			    const struct pm_line *line, enum mark mark)
{
	static const char *const suffixes[MARK_COUNT] = { "", "_[k]", "_[j]", "_[i]", "_[s]" };
	if (folder->options->addresses && shows_address(folder->profile, location, line))
		return address_label(folder, line->function, location->offset, suffixes[mark]);
	uint32_t *label = &folder->labels[(size_t)pm_string_id(line->function) * MARK_COUNT + mark];
	if (!*label) {
		const char *name = pm_without_java_prefix(line->function);
		*label = make_label(folder, name, pm_length_without_arguments(name), ' ',
				    suffixes[mark]);
	}
	return *label;
}

static uint32_t root_label(struct folder *folder, const struct pm_thread *thread)
{
	char pid[16] = "?", tid[16] = "?", ending[40] = "";
	if (thread->pid != -1)
		snprintf(pid, sizeof pid, "%d", thread->pid);
	if (thread->tid != -1)
		snprintf(tid, sizeof tid, "%d", thread->tid);
	if (folder->options->root == PM_ROOT_PID)
		snprintf(ending, sizeof ending, "-%s", pid);
	else if (folder->options->root == PM_ROOT_TID)
		snprintf(ending, sizeof ending, "-%s/%s", pid, tid);
	return make_label(folder, thread->comm, strlen(thread->comm), '_', ending);
}

static enum mark mark_of(const struct pm_location *location, uint32_t line, bool inferred)
{
	// The vDSO runs in the process, but it is the kernel's code, and other collapsers say so.
	bool kernel =
		pm_image_in_kernel(location->image) || location->image->key.kind == PM_IMAGE_VDSO;
	return inferred					? STITCHED
	       : line + 1 < location->line_count	? INLINED
	       : kernel					? KERNEL
	       : pm_image_is_generated(location->image) ? GENERATED
							: UNMARKED;
}

static void add_row(struct folder *folder, const struct pm_row *row, uint32_t thread_label)
{
	const struct pm_profile *profile = folder->profile;
	folder->path.count = 0;
	for (uint32_t stack = row->key.stack; stack; stack = profile->stacks.at[stack].parent) {
		const struct pm_location *location = pm_leaf(profile, stack);
		bool inferred = profile->stacks.at[stack].depth <= row->key.inferred;
		for (uint32_t i = 0; i < location->line_count; i++)
			pm_push(&folder->path,
				frame_label(folder, location, &location->lines[i],
					    folder->options->marks ? mark_of(location, i, inferred)
								   : UNMARKED));
	}
	if (thread_label)
		pm_push(&folder->path, thread_label);
	uint32_t node = pm_tree_path(&folder->tree, folder->path.at, folder->path.count);
	if (pm_extend(&folder->totals, folder->tree.nodes.count)) {
		folder->totals.at[node].weight += pm_row_weight(row, folder->options->weight);
		folder->totals.at[node].sampled = true;
	}
}

// A thread at a time, so that each stack shares most of its path with the one before.
static void add_rows(struct folder *folder)
{
	const struct pm_profile *profile = folder->profile;
	size_t event = pm_profile_main_event(profile);
	PM_AUTO_FREE PM_VECTOR(struct pm_keyed) order = { 0 };
	for (size_t i = 0; i < profile->rows.count; i++)
		if (profile->rows.at[i].key.event == event &&
		    pm_row_weight(&profile->rows.at[i], folder->options->weight))
			pm_push(&order, (struct pm_keyed){ profile->rows.at[i].key.thread, i });
	pm_sort_keyed(order.at, order.count);
	uint32_t label = 0;
	PM_EACH(item, &order) {
		if (item == order.at || item->key != item[-1].key)
			label = root_label(folder, &profile->threads.at[item->key]);
		add_row(folder, &profile->rows.at[item->value], label);
	}
}

// What follows a branch's name.
static const char *ending_of(const struct folder *folder, const struct branch *branch,
			     char text[32])
{
	if (!branch->ends)
		return ";";
	char *at = text + 32;
	*--at = 0;
	*--at = '\n';
	uint64_t weight = folder->totals.at[branch->node].weight;
	bool negative = (int64_t)weight < 0;
	weight = negative ? -weight : weight;
	do
		*--at = (char)('0' + weight % 10);
	while (weight /= 10);
	if (negative)
		*--at = '-';
	*--at = ' ';
	return at;
}

static int compare_branches(const void *left, const void *right, void *context)
{
	const struct branch *a = left, *b = right;
	size_t a_length = pm_string_length(a->name), b_length = pm_string_length(b->name);
	size_t common = PM_MIN(a_length, b_length);
	int order = memcmp(a->name, b->name, common);
	if (order)
		return order;
	// One name starts with the other, so what follows them decides.
	char a_text[32], b_text[32], a_rest[96], b_rest[96];
	snprintf(a_rest, sizeof a_rest, "%.48s%s", a->name + common, ending_of(context, a, a_text));
	snprintf(b_rest, sizeof b_rest, "%.48s%s", b->name + common, ending_of(context, b, b_text));
	return strcmp(a_rest, b_rest);
}

static bool sort_branches(struct folder *folder)
{
	const struct pm_tree_node *nodes = folder->tree.nodes.at;
	size_t count = folder->tree.nodes.count;
	uint32_t *first = folder->first_branch = PM_NEW(uint32_t, count + 2);
	if (!first || !pm_extend(&folder->totals, count))
		return false;
	// Counted two places on, and then filled one place on, first ends up as each node's start.
	for (size_t node = count - 1; node; node--) {
		const struct total *total = &folder->totals.at[node];
		first[nodes[node].key.parent + 2] += (uint32_t)total->sampled + total->has_children;
		folder->totals.at[nodes[node].key.parent].has_children = true;
	}
	for (size_t i = 1; i < count + 2; i++)
		first[i] += first[i - 1];
	if (!pm_extend(&folder->branches, first[count + 1]))
		return false;
	for (uint32_t node = 1; node < count; node++) {
		uint32_t label = nodes[node].key.label, *next = &first[nodes[node].key.parent + 1];
		const char *name = pm_string_with_id(&folder->names, label);
		if (folder->totals.at[node].sampled)
			folder->branches.at[(*next)++] = (struct branch){ name, node, true };
		if (folder->totals.at[node].has_children)
			folder->branches.at[(*next)++] = (struct branch){ name, node, false };
	}
	for (size_t node = 0; node < count; node++)
		if (first[node + 1] - first[node] > 1)
			qsort_r(folder->branches.at + first[node], first[node + 1] - first[node],
				sizeof(struct branch), compare_branches, folder);
	return true;
}

static void write_lines(struct folder *folder, struct pm_output *output)
{
	struct level {
		uint32_t next, end;
		size_t length; // of the line before these branches
	};
	const uint32_t *first = folder->first_branch;
	PM_AUTO_FREE PM_VECTOR(struct level) levels = { 0 };
	PM_CLEANUP(pm_printer_finish) struct pm_printer *printer = pm_printer_create(output);
	struct pm_buffer *line = &folder->text;
	pm_push(&levels, (struct level){ first[0], first[1], 0 });
	while (levels.count && printer && !pm_printer_failed(printer)) {
		struct level *level = &levels.at[levels.count - 1];
		if (level->next == level->end) {
			levels.count--;
			continue;
		}
		const struct branch *branch = &folder->branches.at[level->next++];
		char ending[32];
		line->count = level->length;
		pm_append(line, branch->name, pm_string_length(branch->name));
		pm_append_text(line, ending_of(folder, branch, ending));
		if (branch->ends)
			pm_print_bytes(printer, line->at, line->count);
		else
			pm_push(&levels, (struct level){ first[branch->node],
							 first[branch->node + 1], line->count });
	}
}

static void folder_deinit(struct folder *folder)
{
	pm_strings_deinit(&folder->names);
	pm_tree_deinit(&folder->tree);
	pm_free(folder->labels);
	pm_free(folder->text.at);
	pm_free(folder->path.at);
	pm_free(folder->totals.at);
	pm_free(folder->branches.at);
	pm_free(folder->first_branch);
}

void pm_export_folded(const struct pm_profile *profile, const struct pm_write_options *options,
		      struct pm_output *output)
{
	PM_CLEANUP(folder_deinit)
	struct folder folder = {
		.profile = profile,
		.options = options,
		.labels = PM_NEW(uint32_t, pm_strings_count(&profile->strings) * MARK_COUNT),
	};
	if (!folder.labels || !pm_tree_init(&folder.tree))
		return;
	add_rows(&folder);
	pm_table_seal(&folder.tree.nodes);
	if (!pm_starved && sort_branches(&folder))
		write_lines(&folder, output);
}
