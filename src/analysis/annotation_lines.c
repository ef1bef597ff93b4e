// Lays out a subject's source: its own lines in full, and under each the inlined lines with
// samples.
#include "analysis/annotation.h"
#include "base/sort.h"
#include "base/text.h"

#define TAB_WIDTH 8
#define LONGEST_TEXT 2000
// Lines with code that lie further apart than this are not shown as one stretch.
#define LONGEST_GAP 200
// Shown around a stretch whose true start or end is not known.
#define CONTEXT_LINES 3

// Nodes, sorted so that those of one parent are adjacent.
struct layout {
	struct pm_annotator *annotator;
	PM_VECTOR(const struct pm_line_node *) order;
	uint32_t *first_child; // by node: a position in order, or 0
	PM_VECTOR(uint32_t) path;
};

uint32_t pm_add_line_nodes(struct pm_annotator *annotator, uint32_t subject,
			   const struct pm_location *location, uint32_t frames)
{
	uint32_t parent = PM_NO_ID;
	while (frames--) {
		const struct pm_line *line = &location->lines[frames];
		struct pm_line_node *node = pm_table_get(
			&annotator->nodes,
			(struct pm_line_node_key){
				.function = parent == PM_NO_ID
						    ? annotator->subjects.at[subject].key.name
						    : pm_subject_name(annotator, line->function),
				.file = pm_intern(&annotator->scratch->strings, line->file),
				.line = line->line,
				.parent = parent,
				.subject = subject });
		if (!node)
			return PM_NO_ID;
		node->location = node->location ?: location;
		node->function_line = node->function_line ?: line->function_line;
		parent = (uint32_t)(node - annotator->nodes.at);
	}
	return parent;
}

static const char *expand_tabs(struct pm_strings *strings, struct pm_text line)
{
	PM_AUTO_FREE struct pm_buffer text = { 0 };
	while (line.length && pm_is_blank(line.at[line.length - 1]))
		line.length--;
	size_t i = 0;
	for (size_t column = 0; i < line.length; i++) {
		bool starts_character = (line.at[i] & 0xc0) != 0x80;
		if (starts_character && i >= LONGEST_TEXT)
			break;
		size_t width = line.at[i] == '\t' ? TAB_WIDTH - column % TAB_WIDTH : 1;
		pm_append(&text, line.at[i] == '\t' ? "        " : &line.at[i], width);
		column += starts_character ? width : 0;
	}
	pm_append_text(&text, i < line.length ? "…" : "");
	return pm_intern_bytes(strings, text.at, text.count);
}

const char *pm_line_text(struct pm_annotator *annotator, const struct pm_location *location,
			 const char *file, uint32_t line)
{
	const char *text = *file && line
				   ? pm_source_file_find(&annotator->sources, location, file).text
				   : NULL;
	struct pm_line_starts *lines = text ? pm_table_get(&annotator->texts, text) : NULL;
	if (!lines)
		return NULL;
	const struct pm_text whole = { text, pm_string_length(text) };
	if (!lines->starts.count)
		for (struct pm_text rest = whole; rest.length; pm_take_until(&rest, '\n'))
			pm_push(&lines->starts, (uint32_t)(rest.at - text));
	if (line > lines->starts.count)
		return NULL;
	struct pm_text rest = whole;
	pm_skip(&rest, lines->starts.at[line - 1]);
	return expand_tabs(&annotator->scratch->strings, pm_take_until(&rest, '\n'));
}

static bool has_samples(const struct pm_line_node *node)
{
	return node->share.self || node->share.total;
}

static struct pm_subject *subject_of(const struct layout *layout, const struct pm_line_node *node)
{
	return &layout->annotator->subjects.at[node->key.subject];
}

// Returns the line's text. One without samples is left out if it has none.
static const char *add_line(struct layout *layout, const struct pm_line_node *node, uint32_t number)
{
	struct pm_share share = number == node->key.line ? node->share : (struct pm_share){ 0 };
	struct pm_annotated_line line = {
		.depth = (uint32_t)layout->path.count,
		.function = node->key.function,
		.file = node->key.file,
		.line = number,
		.text = pm_line_text(layout->annotator, node->location, node->key.file, number),
		.self = (int64_t)share.self,
		.total = (int64_t)share.total,
	};
	if (line.text || line.self || line.total)
		pm_push(&subject_of(layout, node)->lines, line);
	return line.text;
}

static void add_node(struct layout *layout, const struct pm_line_node *node)
{
	struct pm_annotator *annotator = layout->annotator;
	if (!add_line(layout, node, node->key.line) && !has_samples(node))
		return;
	if (*node->key.file)
		pm_subject_note(
			subject_of(layout, node),
			pm_source_file_find(&annotator->sources, node->location, node->key.file)
				.note);
}

static uint32_t id_of(const struct layout *layout, const struct pm_line_node *node)
{
	return (uint32_t)(node - layout->annotator->nodes.at);
}

// The path has the next position to take at each depth, as inlining can go too deep to recurse.
static void add_tree(struct layout *layout, const struct pm_line_node *node)
{
	while (node) {
		add_node(layout, node);
		uint32_t child = layout->first_child[id_of(layout, node)];
		if (child && !pm_push(&layout->path, child))
			break;
		for (node = NULL; !node && layout->path.count;) {
			uint32_t *next = &layout->path.at[layout->path.count - 1];
			if (!*next) {
				layout->path.count--;
				continue;
			}
			node = layout->order.at[(*next)++];
			if (*next == layout->order.count ||
			    layout->order.at[*next]->key.parent != node->key.parent)
				*next = 0;
		}
	}
}

static bool is_same_stretch(const struct pm_line_node *node, const struct pm_line_node *next)
{
	return next->key.subject == node->key.subject && next->key.file == node->key.file &&
	       node->key.line && next->key.line - node->key.line <= LONGEST_GAP;
}

static void add_stretch(struct layout *layout, const struct pm_line_node *const *nodes,
			size_t count)
{
	const struct pm_line_node *first = *nodes, *last = nodes[count - 1];
	uint32_t number = first->key.line;
	if (first->function_line && number - first->function_line <= LONGEST_GAP)
		number = first->function_line;
	else
		number -= PM_MIN(number, CONTEXT_LINES);
	for (size_t i = 0; i < count; i++) {
		for (; number < nodes[i]->key.line; number++)
			add_line(layout, nodes[i], number);
		add_tree(layout, nodes[i]);
		number++;
	}
	// A closing brace or an empty line most likely ends the function.
	const char *text =
		pm_line_text(layout->annotator, last->location, last->key.file, last->key.line);
	if (text && last->key.line == last->function_line && pm_ends_with(text, "}"))
		return;
	for (uint32_t i = 0; i < CONTEXT_LINES && text && *text && *text != '}'; i++)
		text = add_line(layout, last, number + i);
}

// A subject's own lines come first, so that no child has the position 0.
static int by_place(const void *left, const void *right)
{
	const struct pm_line_node_key *a = *(const void *const *)left,
				      *b = *(const void *const *)right;
	int order = PM_COMPARE(a->parent + 1, b->parent + 1) ?: PM_COMPARE(a->subject, b->subject);
	order = order ?: strcmp(a->function, b->function) ?: strcmp(a->file, b->file);
	return order ?: PM_COMPARE(a->line, b->line);
}

static void layout_deinit(struct layout *layout)
{
	free(layout->order.at);
	free(layout->first_child);
	free(layout->path.at);
}

void pm_list_lines(struct pm_annotator *annotator)
{
	PM_CLEANUP(layout_deinit)
	struct layout layout = { .annotator = annotator,
				 .first_child = PM_NEW(uint32_t, annotator->nodes.count) };
	PM_EACH(node, &annotator->nodes)
		if (node->key.parent == PM_NO_ID || has_samples(node))
			pm_push(&layout.order, node);
	if (!layout.first_child || pm_starved)
		return;
	pm_sort(&layout.order, by_place);
	const struct pm_line_node **order = layout.order.at;
	size_t roots = layout.order.count;
	for (; roots && order[roots - 1]->key.parent != PM_NO_ID; roots--)
		layout.first_child[order[roots - 1]->key.parent] = (uint32_t)roots - 1;
	for (size_t first = 0, end; first < roots; first = end) {
		bool is_sampled = has_samples(order[first]);
		for (end = first + 1; end < roots && is_same_stretch(order[end - 1], order[end]);
		     end++)
			is_sampled |= has_samples(order[end]);
		if (is_sampled)
			add_stretch(&layout, &order[first], end - first);
	}
}
