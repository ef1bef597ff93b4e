// Merges tallies without hashing: each is sorted on its own, and sorted runs merge in one sweep.
#include "base/sort.h"
#include "profile/tally.h"

// A tally on its way into the profile.
struct part {
	const struct pm_profile *profile;
	struct pm_tally *tally;
	uint32_t *sizes;		   // by node: how many nodes with samples its subtree has
	PM_VECTOR(struct pm_keyed) sites;  // those in use, in order; the values are their ids
	size_t merged_sites;		   // how many of those have a location
	uint32_t *location_of, *thread_of; // by the tally's ids
	PM_VECTOR(struct pm_stack) stacks; // in preorder; parent is not set
	PM_VECTOR(struct pm_row) rows;	   // in order; stack is a position in stacks
	size_t merged_stacks, merged_rows;
};

struct merge {
	struct pm_profile *profile;
	PM_VECTOR(struct part) parts;
};

static void measure_subtrees(struct part *part)
{
	const struct pm_tally *tally = part->tally;
	PM_EACH(row, &tally->rows)
		part->sizes[row->key.stack] = 1;
	for (size_t node = tally->stacks.nodes.count - 1; node; node--) {
		uint32_t *parent = &part->sizes[tally->stacks.nodes.at[node].key.parent];
		if (part->sizes[node])
			*parent += part->sizes[node] + !*parent;
	}
}

static int compare_lines(const struct pm_line *a, const struct pm_line *b)
{
	int order = strcmp(a->function, b->function) ?: strcmp(a->symbol, b->symbol) ?: strcmp(a->file, b->file);
	order = order ?: PM_COMPARE(a->line, b->line) ?: PM_COMPARE(a->column, b->column);
	return order ?: PM_COMPARE(a->function_line, b->function_line) ?: PM_COMPARE(a->folded, b->folded);
}

static const struct pm_line *lines_of(const struct pm_profile *profile, uint32_t names,
				      size_t *count)
{
	const char *bytes = pm_string_with_id(&profile->strings, names);
	*count = pm_string_length(bytes) / sizeof(struct pm_line);
	return (const void *)bytes;
}

static uint64_t group_of(const struct pm_profile *profile, struct pm_site_key site)
{
	return (uint64_t)(site.image & PM_MAPPED ? pm_site_image(profile, site)->id : site.image)
		       << 1 |
	       (site.names != 0);
}

static int compare_sites(const struct pm_profile *profile, struct pm_site_key a,
			 struct pm_site_key b)
{
	int order = PM_COMPARE(group_of(profile, a), group_of(profile, b)) ?: PM_COMPARE(a.offset, b.offset) ?: PM_COMPARE(a.image, b.image);
	if (order || a.names == b.names)
		return order;
	size_t a_count, b_count;
	const struct pm_line *a_lines = lines_of(profile, a.names, &a_count);
	const struct pm_line *b_lines = lines_of(profile, b.names, &b_count);
	for (size_t i = 0; !order && i < PM_MIN(a_count, b_count); i++)
		order = compare_lines(&a_lines[i], &b_lines[i]);
	return order ?: PM_COMPARE(a_count, b_count);
}

static int compare_listed_sites(const void *left, const void *right, void *context)
{
	const struct part *part = context;
	const struct pm_site *sites = part->tally->sites.at;
	return compare_sites(part->profile, sites[((const struct pm_keyed *)left)->value].key,
			     sites[((const struct pm_keyed *)right)->value].key);
}

// Sites at one place differ in their mapping, or in the names that the input gave them.
static void sort_namesakes(struct part *part)
{
	const struct pm_site *sites = part->tally->sites.at;
	struct pm_keyed *listed = part->sites.at;
	for (size_t start = 0, end = 0; start < part->sites.count; start = end) {
		while (++end < part->sites.count && listed[end].key == listed[start].key &&
		       sites[listed[end].value].key.offset == sites[listed[start].value].key.offset)
			;
		if (end - start > 1)
			qsort_r(listed + start, end - start, sizeof *listed, compare_listed_sites,
				part);
	}
}

static void sort_sites(void *context, size_t index)
{
	struct part *part = &((struct merge *)context)->parts.at[index];
	struct pm_tally *tally = part->tally;
	pm_table_seal(&tally->sites);
	pm_table_seal(&tally->stacks.nodes);
	pm_table_seal(&tally->rows);
	part->sizes = PM_NEW(uint32_t, tally->stacks.nodes.count);
	part->location_of = PM_NEW(uint32_t, tally->sites.count);
	part->thread_of = PM_NEW(uint32_t, tally->threads.count);
	if (!part->sizes || !part->location_of || !pm_reserve(&part->sites, tally->sites.count))
		return;
	measure_subtrees(part);

	uint32_t *used = part->location_of;
	for (size_t node = 1; node < tally->stacks.nodes.count; node++)
		used[tally->stacks.nodes.at[node].key.label] |= part->sizes[node];
	for (size_t site = 0; site < tally->sites.count; site++)
		if (used[site])
			pm_push(&part->sites,
				(struct pm_keyed){ tally->sites.at[site].key.offset, site });
	pm_sort_keyed(part->sites.at, part->sites.count);
	PM_EACH(site, &part->sites)
		site->key = group_of(part->profile, tally->sites.at[site->value].key);
	pm_sort_keyed(part->sites.at, part->sites.count);
	sort_namesakes(part);
}

static const struct pm_site_key *next_site(const struct part *part)
{
	if (part->merged_sites == part->sites.count)
		return NULL;
	return &part->tally->sites.at[part->sites.at[part->merged_sites].value].key;
}

static const struct pm_site_key *least_site(const struct merge *merge)
{
	const struct pm_site_key *least = NULL;
	PM_EACH(part, &merge->parts) {
		const struct pm_site_key *site = next_site(part);
		if (site && (!least || compare_sites(merge->profile, *site, *least) < 0))
			least = site;
	}
	return least;
}

static void copy_given_lines(struct pm_profile *profile, struct pm_location *location)
{
	size_t count;
	const struct pm_line *lines = lines_of(profile, location->names, &count);
	location->lines = pm_arena_copy(&profile->arena, lines, count * sizeof *lines);
	location->line_count = (uint32_t)count;
}

static void merge_locations(struct merge *merge)
{
	struct pm_profile *profile = merge->profile;
	PM_AUTO_FREE __auto_type old = profile->locations;
	memset(&profile->locations, 0, sizeof profile->locations);
	size_t passed = 0;
	for (const struct pm_site_key *site; (site = least_site(merge));) {
		struct pm_location location = { .image = pm_site_image(profile, *site),
						.mapping = pm_site_mapping(*site),
						.offset = site->offset,
						.names = site->names };
		for (; passed < old.count; passed++) {
			int order = compare_sites(profile, pm_site_of(&old.at[passed]), *site);
			if (order > 0)
				break;
			if (order == 0)
				location = old.at[passed];
		}
		if (location.names && !location.lines)
			copy_given_lines(profile, &location);
		PM_EACH(part, &merge->parts)
			if (next_site(part) && memcmp(next_site(part), site, sizeof *site) == 0)
				part->location_of[part->sites.at[part->merged_sites++].value] =
					(uint32_t)profile->locations.count;
		if (!pm_push(&profile->locations, location))
			return;
	}
}

static int compare_labels(const struct pm_thread *a, const struct pm_thread *b)
{
	size_t a_count, b_count;
	const struct pm_label *x = pm_labels_of(a, &a_count), *y = pm_labels_of(b, &b_count);
	int order = PM_COMPARE(a_count, b_count);
	for (size_t i = 0; !order && i < a_count; i++)
		order = strcmp(x[i].key, y[i].key) ?: strcmp(x[i].text, y[i].text) ?: strcmp(x[i].unit, y[i].unit) ?: PM_COMPARE(x[i].number, y[i].number);
	return order;
}

static int compare_threads(const void *left, const void *right)
{
	const struct pm_thread *a = left, *b = right;
	int order = strcmp(a->comm, b->comm) ?: PM_COMPARE(a->pid, b->pid) ?: PM_COMPARE(a->tid, b->tid);
	return order ?: PM_COMPARE(a->cpu, b->cpu) ?: memcmp(&a->run, &b->run, sizeof a->run) ?: compare_labels(a, b);
}

static void merge_threads(struct merge *merge)
{
	__auto_type threads = &merge->profile->threads;
	threads->count = 0;
	PM_EACH(part, &merge->parts)
		PM_EACH(thread, &part->tally->threads)
			if (!pm_push(threads, thread->key))
				return;
	pm_sort(threads, compare_threads);
	size_t distinct = 0;
	PM_EACH(thread, threads)
		if (!distinct || compare_threads(&threads->at[distinct - 1], thread) != 0)
			threads->at[distinct++] = *thread;
	threads->count = distinct;
	PM_EACH(part, &merge->parts)
		for (size_t i = 0; i < part->tally->threads.count; i++) {
			const struct pm_thread *thread =
				bsearch(&part->tally->threads.at[i].key, threads->at, distinct,
					sizeof *thread, compare_threads);
			part->thread_of[i] = (uint32_t)(thread - threads->at);
		}
}

// Returns each node's position in the preorder. Visiting all nodes by location visits the children
// of each parent in order, which gives each its place among them.
static uint32_t *order_stacks(struct part *part, size_t location_count)
{
	const struct pm_tree_node *nodes = part->tally->stacks.nodes.at;
	size_t count = part->tally->stacks.nodes.count, live = PM_MAX(part->sizes[0], 1);
	PM_AUTO_FREE uint32_t *starts = PM_NEW(uint32_t, location_count + 1);
	PM_AUTO_FREE uint32_t *by_location = pm_alloc_raw(live, sizeof(uint32_t));
	PM_AUTO_FREE uint32_t *filled = PM_NEW(uint32_t, count);
	PM_AUTO_FREE uint32_t *positions = PM_NEW(uint32_t, count);
	if (!starts || !by_location || !filled || !positions || !pm_extend(&part->stacks, live))
		return NULL;

	for (uint32_t node = 1; node < count; node++)
		if (part->sizes[node])
			starts[part->location_of[nodes[node].key.label] + 1]++;
	for (size_t i = 1; i < location_count; i++)
		starts[i] += starts[i - 1];
	for (uint32_t node = 1; node < count; node++)
		if (part->sizes[node])
			by_location[starts[part->location_of[nodes[node].key.label]]++] = node;
	for (size_t i = 0; i < live - 1; i++) {
		uint32_t node = by_location[i], parent = nodes[node].key.parent;
		positions[node] = 1 + filled[parent];
		filled[parent] += part->sizes[node];
	}
	uint32_t *depths = filled;
	depths[0] = 0;
	for (uint32_t node = 1; node < count; node++) {
		if (!part->sizes[node])
			continue;
		struct pm_edge edge = nodes[node].key;
		positions[node] += positions[edge.parent];
		depths[node] = depths[edge.parent] + 1;
		part->stacks.at[positions[node]] =
			(struct pm_stack){ .location = part->location_of[edge.label],
					   .depth = depths[node] };
	}
	return PM_TAKE(positions);
}

static int compare_rows(const void *left, const void *right)
{
	const struct pm_row_key *a = left, *b = right;
	return PM_COMPARE(a->thread, b->thread)
		       ?: PM_COMPARE(a->event, b->event) ?: PM_COMPARE(a->inferred, b->inferred) ?: PM_COMPARE(a->time, b->time) ?: PM_COMPARE(a->serial, b->serial);
}

static void order_rows(struct part *part, const uint32_t *positions)
{
	const struct pm_tally *tally = part->tally;
	PM_AUTO_FREE uint32_t *ends = PM_NEW(uint32_t, part->stacks.count + 1);
	if (!ends || !pm_reserve(&part->rows, tally->rows.count))
		return;
	PM_EACH(row, &tally->rows)
		ends[positions[row->key.stack] + 1]++;
	for (size_t i = 1; i < part->stacks.count; i++)
		ends[i] += ends[i - 1];
	PM_EACH(row, &tally->rows) {
		struct pm_row *placed = &part->rows.at[ends[positions[row->key.stack]]++];
		*placed = *row;
		placed->key.stack = positions[row->key.stack];
		placed->key.thread = part->thread_of[row->key.thread];
	}
	part->rows.count = tally->rows.count;
	for (size_t i = 0, start = 0; i < part->stacks.count; start = ends[i++])
		if (ends[i] - start > 1)
			qsort(part->rows.at + start, ends[i] - start, sizeof(struct pm_row),
			      compare_rows);
}

static void sort_part(void *context, size_t index)
{
	struct merge *merge = context;
	struct part *part = &merge->parts.at[index];
	PM_AUTO_FREE uint32_t *positions = order_stacks(part, merge->profile->locations.count);
	if (positions)
		order_rows(part, positions);
	pm_tally_deinit(part->tally);
}

// Each part's next stack hangs from the path merged so far, so the deepest comes first. 0 is last.
static uint64_t next_stack_rank(const struct part *part)
{
	if (part->merged_stacks + 1 == part->stacks.count)
		return 0;
	const struct pm_stack *stack = &part->stacks.at[part->merged_stacks + 1];
	return (uint64_t)stack->depth << 32 | (uint32_t)~stack->location;
}

// The part's next row, if it belongs to the last stack that the part gave.
static const struct pm_row *next_row(const struct part *part)
{
	if (part->merged_rows == part->rows.count)
		return NULL;
	const struct pm_row *row = &part->rows.at[part->merged_rows];
	return row->key.stack == part->merged_stacks ? row : NULL;
}

static void merge_rows(struct merge *merge, uint32_t stack)
{
	__auto_type rows = &merge->profile->rows;
	for (size_t first = rows->count;;) {
		struct part *least = NULL;
		PM_EACH(part, &merge->parts)
			if (next_row(part) &&
			    (!least || compare_rows(next_row(part), next_row(least)) < 0))
				least = part;
		if (!least)
			return;
		struct pm_row row = least->rows.at[least->merged_rows++];
		row.key.stack = stack;
		if (rows->count > first && compare_rows(&rows->at[rows->count - 1], &row) == 0) {
			rows->at[rows->count - 1].count += row.count;
			rows->at[rows->count - 1].period += row.period;
		} else {
			rows->at[rows->count++] = row;
		}
	}
}

static void merge_stacks(struct merge *merge)
{
	struct pm_profile *profile = merge->profile;
	size_t most_stacks = 0, most_rows = 0;
	PM_EACH(part, &merge->parts) {
		most_stacks += part->stacks.count;
		most_rows += part->rows.count;
	}
	profile->stacks.count = profile->rows.count = profile->max_depth = 0;
	if (!pm_reserve(&profile->stacks, most_stacks + 1) ||
	    !pm_reserve(&profile->rows, most_rows))
		return;
	struct pm_stack *stacks = profile->stacks.at;
	stacks[0] = (struct pm_stack){ 0 };
	for (uint32_t last = 0;; last++) {
		uint64_t rank = 0;
		PM_EACH(part, &merge->parts)
			rank = PM_MAX(rank, next_stack_rank(part));
		if (!rank) {
			profile->stacks.count = (size_t)last + 1;
			return;
		}
		struct pm_stack stack = { last, ~(uint32_t)rank, (uint32_t)(rank >> 32) };
		while (stacks[stack.parent].depth >= stack.depth)
			stack.parent = stacks[stack.parent].parent;
		stacks[last + 1] = stack;
		profile->max_depth = PM_MAX(profile->max_depth, stack.depth);
		PM_EACH(part, &merge->parts)
			part->merged_stacks += next_stack_rank(part) == rank;
		merge_rows(merge, last + 1);
	}
}

static void merge_deinit(struct merge *merge)
{
	PM_EACH(part, &merge->parts) {
		pm_free(part->sizes);
		pm_free(part->sites.at);
		pm_free(part->location_of);
		pm_free(part->thread_of);
		pm_free(part->stacks.at);
		pm_free(part->rows.at);
	}
	pm_free(merge->parts.at);
}

void pm_tallies_merge(struct pm_profile *profile, struct pm_pool *pool, struct pm_tally *tallies,
		      size_t count)
{
	PM_CLEANUP(merge_deinit) struct merge merge = { .profile = profile };
	for (size_t i = 0; i < count; i++)
		if (tallies[i].rows.count)
			pm_push(&merge.parts,
				(struct part){ .profile = profile, .tally = &tallies[i] });
	if (!pm_starved)
		pm_parallel(pool, merge.parts.count, sort_sites, &merge);
	if (!pm_starved) {
		merge_locations(&merge);
		merge_threads(&merge);
	}
	if (!pm_starved)
		pm_parallel(pool, merge.parts.count, sort_part, &merge);
	if (!pm_starved)
		merge_stacks(&merge);
}
