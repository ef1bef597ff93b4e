#include "fdo/hot_code.h"

#include "fdo/names.h"

#include <inttypes.h>

#define LOWEST_THRESHOLD 10

// The parts and clones of one function.
struct family {
	const char *key;
	uint64_t total;
};

static void add_range(struct pm_hot_code *hot, const struct pm_fdo *fdo,
		      const struct pm_fdo_count *range)
{
	uint64_t start, size = range->to - range->from + 1;
	const struct pm_function *function =
		pm_function_at(&hot->functions, &fdo->target, range->from, &start);
	if (!function)
		return;
	struct pm_heat *heat = &hot->heat[function - hot->functions.all.at];
	pm_count_add(&heat->total, pm_count_product(range->count, size));
	if (start == function->start)
		pm_count_add(&heat->entries, range->count);
	pm_push(&hot->steps, (struct pm_keyed){ start, range->count });
	pm_push(&hot->steps,
		(struct pm_keyed){ start + PM_MIN(size, function->end - start), -range->count });
}

// A function's time is that of its lowest sampled address.
static void note_times(struct pm_hot_code *hot, const struct pm_fdo *fdo)
{
	PM_EACH(sampled, &fdo->maps.addresses) {
		uint64_t address;
		const struct pm_function *function =
			pm_function_at(&hot->functions, &fdo->target, sampled->from, &address);
		struct pm_heat *heat =
			function ? &hot->heat[function - hot->functions.all.at] : NULL;
		const struct pm_hit *hit = heat && !heat->first_time
						   ? pm_table_find(&fdo->counts.hits, sampled->from)
						   : NULL;
		if (hit)
			heat->first_time = hit->first_time;
	}
}

// Returns the greatest total of a family.
static uint64_t choose_functions(struct pm_hot_code *hot, struct pm_strings *strings,
				 enum pm_fdo_suffixes suffixes, bool for_gcc)
{
	PM_TABLE(struct family) families = { 0 };
	uint64_t greatest = 0;
	for (size_t i = 0; i < hot->functions.all.count; i++) {
		const struct pm_function *function = &hot->functions.all.at[i];
		struct pm_heat *heat = &hot->heat[i];
		struct pm_text symbol = function->symbols->name;
		if (!heat->total && !pm_is_split_part(symbol))
			continue;
		for (size_t alias = 1; alias < function->symbol_count; alias++)
			if (pm_is_complete_variant(symbol, function->symbols[alias].name))
				symbol = function->symbols[alias].name;
		heat->name = pm_profile_name(strings, symbol, suffixes, for_gcc);
		struct family *family = pm_table_get(&families, heat->name);
		if (family) {
			pm_count_add(&family->total, heat->total);
			greatest = PM_MAX(greatest, family->total);
		}
	}
	for (size_t i = 0; i < hot->functions.all.count; i++) {
		const struct pm_function *function = &hot->functions.all.at[i];
		const struct family *family = pm_table_find(&families, hot->heat[i].name);
		if (!family || !*family->key || family->total <= hot->threshold)
			continue;
		hot->heat[i].is_hot = true;
		pm_push(&hot->positions, i);
		pm_push(&hot->code, (struct pm_spanned_code){
					    .start = function->start,
					    .size = (uint32_t)(function->end - function->start) });
	}
	pm_table_deinit(&families);
	return greatest;
}

struct pm_error *pm_error_no_debug_info(const struct pm_fdo *fdo, const struct pm_hot_code *hot)
{
	if (hot->trouble)
		return pm_error_new(PM_ERROR_NOT_FOUND, "%s", hot->trouble);
	return pm_error_new(PM_ERROR_NOT_FOUND,
			    "%s: has no debug info for its sampled functions; build it with -g, or "
			    "give its debug file's folder as --symbol-dir",
			    fdo->target.path);
}

static struct pm_error *find_spans(struct pm_hot_code *hot, struct pm_fdo *fdo)
{
	struct pm_symbolizer symbolizer = { .profile = fdo->profile,
					    .pool = pm_pool_create(fdo->threads),
					    .finder = &fdo->finder };
	const struct pm_queries queries = { .symbolizer = &symbolizer,
					    .image = &fdo->target.image };
	size_t warned = fdo->profile->warnings.count;
	bool found =
		symbolizer.pool && pm_debug_spans_find(&queries, pm_target_debug_file(&fdo->target),
						       hot->code.at, hot->code.count, &hot->arena);
	pm_pool_destroy(symbolizer.pool);
	hot->trouble = pm_profile_warning(fdo->profile, warned);
	return pm_error_settle(found ? NULL : pm_error_no_debug_info(fdo, hot));
}

static struct pm_error *check_debug_info(const struct pm_fdo *fdo, const struct pm_hot_code *hot)
{
	if (fdo->target.code->header.e_type == ET_REL)
		return pm_error_new(PM_ERROR_UNSUPPORTED,
				    "%s: is a module, whose debug info perfmill cannot read; build "
				    "it into the kernel, or use -f counts",
				    fdo->target.path);
	return pm_elf_debug_section(pm_target_debug_file(&fdo->target), "info")
		       ? NULL
		       : pm_error_no_debug_info(fdo, hot);
}

struct pm_error *pm_hot_code_init(struct pm_hot_code *hot, struct pm_fdo *fdo,
				  const struct pm_fdo_write_options *options, bool for_gcc)
{
	*hot = (struct pm_hot_code){ 0 };
	struct pm_error *err =
		check_debug_info(fdo, hot) ?: pm_functions_init(&hot->functions, &fdo->target);
	if (err || !(hot->heat = PM_NEW(struct pm_heat, hot->functions.all.count)))
		return err ?: pm_error_memory();
	bool from_branches = fdo->written.from_branches;
	PM_EACH(range, from_branches ? &fdo->maps.ranges : &fdo->maps.addresses)
		add_range(hot, fdo, range);
	pm_sort_keyed(hot->steps.at, hot->steps.count);
	note_times(hot, fdo);

	uint64_t total = from_branches ? fdo->maps.total_count : fdo->maps.matched_samples;
	double share = options->threshold > 0 ? PM_MIN(options->threshold, 1) : 0;
	hot->threshold = PM_MAX(LOWEST_THRESHOLD, (uint64_t)((double)total * share));
	uint64_t greatest =
		choose_functions(hot, &fdo->profile->strings,
				 for_gcc ? PM_FDO_ALL_SUFFIXES : options->suffixes, for_gcc);
	if (pm_starved || hot->code.count || options->allow_empty)
		return pm_error_settle(NULL) ?: find_spans(hot, fdo);
	if (!greatest)
		return pm_error_outside_functions(fdo);
	return pm_error_new(PM_ERROR_NOT_FOUND,
			    "%s: has too few samples in %s, as no function's count exceeds %" PRIu64
			    "; record for longer, or at a higher rate",
			    fdo->name, fdo->target.path, hot->threshold);
}

void pm_hot_code_deinit(struct pm_hot_code *hot)
{
	pm_functions_deinit(&hot->functions);
	free(hot->heat);
	free(hot->positions.at);
	free(hot->code.at);
	free(hot->steps.at);
	pm_arena_deinit(&hot->arena);
}
