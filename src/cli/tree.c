#include "cli/json.h"
#include "cli/options.h"
#include "cli/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_MIN_PERCENT 0.5
#define MOST_GUIDES 64
#define FEWEST_GUIDES 2
#define NARROWEST_NAME 12

struct tree_request {
	struct request request;
	const char *search;
	double min_percent;
	long depth;
	bool invert, per_thread;
};

// The children of one node on the path being printed.
struct level {
	const struct pm_call_node *const *next; // to print, or the end
	size_t left_out;			// how many were too small
	uint64_t left_out_weight;
	bool is_link;	      // it has one row, in a chain of calls that does not branch
	size_t indent, outer; // in guides, and the level that has the guide before its own
};

struct walk {
	const struct tree_request *own;
	struct pm_call_tree *tree;
	double least; // weight to show
	struct level *levels;
	size_t depth, capacity;
	struct json json;
	struct figures figures;
};

// Moves on to the next child to print, if the present one is not.
static void settle(const struct walk *walk, struct level *level)
{
	for (; *level->next; level->next++) {
		if (walk->own->search && !pm_call_tree_match(walk->tree, *level->next))
			continue;
		if (fabs((double)(*level->next)->total) >= walk->least)
			return;
		level->left_out++;
		level->left_out_weight += (uint64_t)(*level->next)->total;
	}
}

static bool has_more(const struct walk *walk, const struct level *level)
{
	return *level->next ||
	       (level->left_out && fabs((double)(int64_t)level->left_out_weight) >= walk->least);
}

// A chain is indented only once, which is what lets deep stacks fit.
static void place_level(struct walk *walk, struct level *level)
{
	if (level == walk->levels)
		return;
	struct level rest = *level, *parent = level - 1;
	rest.next += !!*rest.next;
	settle(walk, &rest);
	level->is_link = *level->next && !has_more(walk, &rest);
	bool continues = level->is_link && parent->is_link;
	level->indent = parent->indent + !continues;
	level->outer = continues ? parent->outer : walk->depth - 2;
}

static enum exit_status descend(struct walk *walk, const struct pm_call_node *node)
{
	static const struct pm_call_node *const none[] = { NULL };
	if (walk->depth == walk->capacity) {
		walk->capacity = 2 * walk->capacity + 64;
		struct level *levels = reallocarray(walk->levels, walk->capacity, sizeof *levels);
		if (!levels) {
			perror("perfmill");
			return FAILED;
		}
		walk->levels = levels;
	}
	struct level *level = &walk->levels[walk->depth];
	*level = (struct level){ .next = none };
	bool too_deep = walk->own->depth > 0 && walk->depth == (size_t)walk->own->depth;
	walk->depth++;
	enum exit_status status =
		too_deep ? DONE
			 : report_error(pm_call_tree_children(walk->tree, node, &level->next));
	settle(walk, level);
	place_level(walk, level);
	return status;
}

// Returns the columns that are left, or 0 for any number. A deep row has a count in place of its
// first guides.
static size_t put_guides(const struct walk *walk, size_t room)
{
	const struct level *own = &walk->levels[walk->depth - 1], *level = own;
	size_t most = !room || room / 5 > MOST_GUIDES ? MOST_GUIDES
		      : room / 5 > FEWEST_GUIDES      ? room / 5
						      : FEWEST_GUIDES;
	size_t count = own->indent > most ? most - FEWEST_GUIDES + 1 : own->indent,
	       used = 2 * count;
	const char *guides[MOST_GUIDES];
	for (size_t i = count; i--; level = &walk->levels[level->outer]) {
		bool more = has_more(walk, level);
		guides[i] = level != own   ? more ? "│ " : "  "
			    : own->is_link ? "↳ "
			    : more	   ? "├ "
					   : "└ ";
	}
	put_style(DIM);
	if (count < own->indent)
		used += (size_t)printf("+%-3zu", own->indent - count);
	for (size_t i = 0; i < count; i++)
		fputs(guides[i], stdout);
	put_style(PLAIN);
	return !room ? 0 : room > used + NARROWEST_NAME ? room - used : NARROWEST_NAME;
}

static void print_row(const struct walk *walk, const struct pm_call_node *node)
{
	put_figure(&walk->figures, node->total);
	put_figure(&walk->figures, node->self);
	size_t room = put_guides(walk, room_after(&walk->figures, 2));
	const char *mark = node->inlined ? " (inlined)" : "";
	const char *path = *node->file ? node->file : *node->name == '[' ? "" : node->object;
	char place[320];
	snprintf(place, sizeof place, "%s%.300s%s%.0" PRIu32, *path ? "  " : "", basename(path),
		 node->line ? ":" : "", node->line);
	// The name comes first, but for a line, which tells rows of one name apart.
	size_t kept = strlen(mark);
	if (node->line && text_width(place) + kept + NARROWEST_NAME < room)
		kept += text_width(place);
	put_style(pm_call_tree_match(walk->tree, node) == PM_MATCH_HERE ? BOLD : PLAIN);
	size_t used = put_name(stdout, node->name, room ? room - kept : 0) + strlen(mark);
	put_style(DIM);
	fputs(mark, stdout);
	put_text(stdout, !room || used + text_width(place) <= room ? place : "");
	put_style(PLAIN);
	putchar('\n');
}

static void print_left_out(const struct walk *walk, struct level *level)
{
	size_t count = level->left_out;
	level->left_out = 0;
	put_figure(&walk->figures, (int64_t)level->left_out_weight);
	put_figure(&walk->figures, 0);
	put_guides(walk, room_after(&walk->figures, 2));
	put_style(DIM);
	printf("%zu smaller", count);
	put_style(PLAIN);
	putchar('\n');
}

static void open_json(struct walk *walk, const struct pm_call_node *node)
{
	struct json *json = &walk->json;
	json_open(json, NULL, '{');
	json_text(json, "name", node->name);
	json_text(json, "object", node->object);
	json_text(json, "file", node->file);
	if (walk->own->request.by)
		json_number(json, "line", node->line);
	json_flag(json, "inlined", node->inlined);
	json_number(json, "self", node->self);
	json_number(json, "total", node->total);
	json_open(json, "children", '[');
}

static void print_heading(struct walk *walk, const struct pm_profile *profile, int64_t found)
{
	const struct pm_call_node *root = pm_call_tree_root(walk->tree);
	const char *unit = pm_call_tree_unit(walk->tree);
	if (walk->own->request.json) {
		json_open(&walk->json, NULL, '{');
		json_text(&walk->json, "event", root->name);
		json_text(&walk->json, "unit", unit);
		json_number(&walk->json, "total", root->total);
		json_open(&walk->json, "children", '[');
		return;
	}
	walk->figures = figures_for(root->total, unit);
	put_total(profile, root->name, &walk->figures);
	if (walk->own->search)
		printf("; %.1f%% match", percent(found, root->total));
	putchar('\n');
	put_figure_heading(&walk->figures, "total");
	put_figure_heading(&walk->figures, "self");
	puts(walk->own->invert ? "function, then callers" : "function, then callees");
}

static enum exit_status print_tree(struct walk *walk, const struct pm_profile *profile)
{
	const struct tree_request *own = walk->own;
	const struct pm_call_node *root = pm_call_tree_root(walk->tree);
	bool json = own->request.json;
	int64_t whole = own->search ? pm_call_tree_search(walk->tree, own->search) : root->total;
	double min_percent = own->min_percent >= 0 ? own->min_percent
			     : json		   ? 0
						   : DEFAULT_MIN_PERCENT;
	walk->least = fabs((double)whole) * min_percent / 100;
	print_heading(walk, profile, whole);
	enum exit_status status = descend(walk, root);
	while (!status && walk->depth && !ferror(stdout)) {
		struct level *level = &walk->levels[walk->depth - 1];
		const struct pm_call_node *node = *level->next;
		if (node) {
			level->next++;
			settle(walk, level);
			json ? open_json(walk, node) : print_row(walk, node);
			status = descend(walk, node);
			continue;
		}
		if (json) {
			json_close(&walk->json, ']');
			json_close(&walk->json, '}');
		} else if (has_more(walk, level)) {
			print_left_out(walk, level);
		}
		walk->depth--;
	}
	return status;
}

static enum exit_status tree(struct request *request)
{
	const struct tree_request *own = (void *)request;
	const struct pm_call_tree_options options = { .size = sizeof options,
						      .by_line = request->by,
						      .invert = own->invert,
						      .threads = own->per_thread,
						      .weight = request->weight };
	OWNED_PROFILE profile = NULL;
	struct walk walk = { .own = own };
	enum exit_status status =
		load_profile(request, &profile)
			?: report_error(pm_call_tree_create(profile, &options, &walk.tree));
	if (!status && !(status = print_tree(&walk, profile)))
		report_profile(request, profile, true, NULL);
	pm_call_tree_destroy(walk.tree);
	free(walk.levels);
	return status;
}

#define OWN(member) offsetof(struct tree_request, member)

const struct command tree_command = {
	.name = "tree",
	.arguments = "[INPUT...] [--invert] [--json] [OPTION...]",
	.purpose = "print the call tree, from the callers down or from the hot functions up",
	.request_size = sizeof(struct tree_request),
	.options = READING_OPTIONS(
		{ "invert", 0, FLAG, OWN(invert), NULL, "start at the innermost frames" },
		{ "by", 0, CHOICE, IN_REQUEST(by), "function|line", "what a row stands for" },
		{ "per-thread", 0, FLAG, OWN(per_thread), NULL,
		  "make thread names the outermost frames" },
		{ "search", 0, TEXT, OWN(search), "TEXT",
		  "only the paths to names or files that have this" },
		{ "min-percent", 0, REAL, OWN(min_percent), "P",
		  "leave out smaller rows; 0.5, or 0 with --json" },
		{ "depth", 0, NUMBER, OWN(depth), "LEVELS", "how many to print; 0 is all" },
		{ "json", 0, FLAG, IN_REQUEST(json), NULL, "print JSON" }),
	.examples = "  perfmill tree\n"
		    "  perfmill tree --invert --depth 4 --min-percent 2\n"
		    "  perfmill tree heap.pb.gz --event inuse_space --by line --search json\n",
	.run = tree,
};
