#include "object/symbolize.h"

#include "object/debug_info.h"
#include "object/embedded.h"
#include "object/perf_map.h"
#include "object/symtab.h"

// The locations of one image.
struct task {
	struct pm_image *image;
	struct pm_location *locations;
	size_t count;
};

struct work {
	struct pm_symbolizer symbolizer;
	struct pm_binaries *binaries;
	struct pm_kernels *kernels;
	struct pm_map_listing map_listings[2];
	PM_VECTOR(struct task) tasks;
};

static bool wants_lines(const struct work *work)
{
	return work->symbolizer.profile->symbols == PM_SYMBOLS_FULL;
}

static struct pm_text resolver_name(struct pm_binary *binary, uint64_t address)
{
	PM_CLEANUP(pm_matcher_deinit) struct pm_matcher matcher;
	if (!pm_matcher_init(&matcher, &address, 1))
		return (struct pm_text){ 0 };
	pm_binary_offer_symbols(binary, &matcher);
	pm_matcher_finish(&matcher);
	return matcher.holders->name;
}

struct pm_text pm_name_of_target(struct pm_binary *binary, struct pm_plt_target *target)
{
	if (target && !target->name.length && target->resolver)
		target->name = resolver_name(binary, target->resolver);
	return target ? target->name : (struct pm_text){ 0 };
}

static void name_stubs(struct pm_queries *queries, struct pm_binary *binary)
{
	PM_CLEANUP(pm_plt_deinit) struct pm_plt plt = { .elf = binary->code };
	for (size_t i = 0; i < queries->count; i++) {
		if (!pm_in_plt(binary->code, queries->addresses[i]))
			continue;
		struct pm_plt_target *target = pm_plt_target(&plt, queries->addresses[i]);
		if (!pm_name_of_target(binary, target).length)
			continue;
		struct pm_strings *strings = &queries->symbolizer->profile->strings;
		struct pm_line *line = queries->locations[i]->lines;
		pm_name_line(queries->symbolizer, line, target->name);
		line->symbol = pm_intern_format(strings, "%s@plt", line->symbol);
		line->function = pm_intern_format(strings, "%s@plt", line->function);
	}
}

bool pm_name_from_symbols(struct pm_queries *queries, struct pm_binary *binary)
{
	bool has_symbols = pm_binary_offer_symbols(binary, &queries->matcher);
	pm_queries_take_names(queries);
	name_stubs(queries, binary);
	return has_symbols;
}

static bool all_named(const struct task *task)
{
	for (size_t i = 0; i < task->count; i++)
		if (!*task->locations[i].lines->symbol)
			return false;
	return true;
}

bool pm_find_shift(const struct pm_image *image, const struct pm_elf *elf, uint64_t *shift)
{
	*shift = -image->key.anchor;
	uint64_t anchor = 0;
	if (image->key.kind != PM_IMAGE_KERNEL || !image->key.anchor)
		return true;
	bool found = pm_symtab_address(elf, image->anchor_symbol, &anchor);
	*shift += anchor;
	return found;
}

// perf lists no id for a library that only ever calls, but whoever reads our output needs one.
static void note_build_id(struct work *work, struct pm_image *image, const struct pm_binary *binary)
{
	char id[PM_BUILD_ID_TEXT_SIZE];
	if (!image->key.build_id.size && binary && binary->code)
		image->object.build_id = pm_intern(&work->symbolizer.profile->strings,
						   pm_build_id_text(&binary->code->build_id, id));
}

static enum pm_object_status answer_from_elf(struct work *work, const struct task *task,
					     struct pm_binary *binary)
{
	const struct pm_elf *debug = pm_binary_debug_file(binary);
	bool in_kernel = pm_image_in_kernel(task->image);
	uint64_t shift;
	PM_CLEANUP(pm_queries_deinit) struct pm_queries queries = { 0 };
	if (!pm_find_shift(task->image, debug, &shift) ||
	    !pm_queries_init(&queries, &work->symbolizer, task->locations, task->count,
			     in_kernel ? NULL : binary->code, shift))
		return PM_OBJECT_NO_SYMBOLS;
	task->image->object.file =
		pm_intern(&work->symbolizer.profile->strings, binary->code->path);
	note_build_id(work, task->image, binary);
	bool has_symbols = pm_name_from_symbols(&queries, binary);
	// A module's debug info would need relocating.
	if (pm_elf_debug_section(debug, "info") && debug->header.e_type != ET_REL &&
	    (!wants_lines(work) || pm_debug_info_answer(&queries, debug)))
		return PM_OBJECT_OK;
	if (in_kernel || task->image->key.kind == PM_IMAGE_VDSO)
		return PM_OBJECT_OK; // as good as they usually get
	return has_symbols || all_named(task) ? PM_OBJECT_NO_DEBUG_INFO : PM_OBJECT_NO_SYMBOLS;
}

static enum pm_object_status answer_from_binary(struct work *work, const struct task *task)
{
	if (task->image->embedded.excludes_binary)
		return PM_OBJECT_MISSING;
	struct pm_binary *binary = pm_binary_of(work->binaries, task->image);
	if (!binary || binary->status != PM_OBJECT_OK)
		return binary ? binary->status : PM_OBJECT_MISSING;
	if (binary->code)
		return answer_from_elf(work, task, binary);
	PM_CLEANUP(pm_queries_deinit) struct pm_queries queries;
	if (pm_queries_init(&queries, &work->symbolizer, task->locations, task->count, NULL, 0))
		pm_jitdump_answer(binary->jitdump, &queries, wants_lines(work));
	task->image->object.file = task->image->object.path;
	return PM_OBJECT_OK;
}

static bool answer_from_kallsyms(struct work *work, const struct task *task)
{
	struct pm_kernel_symbols symbols = pm_kernels_find(work->kernels, task->image);
	PM_CLEANUP(pm_queries_deinit) struct pm_queries queries = { 0 };
	if (!symbols.kallsyms || !pm_queries_init(&queries, &work->symbolizer, task->locations,
						  task->count, NULL, symbols.shift))
		return false;
	uint64_t end = task->image->text_end ?: task->image->end_offset;
	end += end < UINT64_MAX - PM_MIB ? symbols.shift : 0; // old perf gave the top of memory
	pm_kallsyms_offer(symbols.kallsyms, symbols.module, end, &queries.matcher);
	pm_queries_take_names(&queries);
	task->image->object.file = pm_intern(&work->symbolizer.profile->strings, symbols.path);
	return true;
}

// A vmlinux adds lines, but is slow to read for names alone.
static bool prefers_vmlinux(struct work *work, const struct pm_image *image)
{
	const struct pm_finder *finder = work->symbolizer.finder;
	if (image->key.kind != PM_IMAGE_KERNEL || !image->key.anchor ||
	    (!finder->vmlinux && (finder->kallsyms || !wants_lines(work))))
		return false;
	struct pm_binary *binary = pm_binary_of(work->binaries, image);
	if (binary && !binary->code && finder->vmlinux)
		pm_profile_warn(finder->profile,
				"%s: is not used, as it is not the recorded kernel's ELF image",
				finder->vmlinux);
	return binary && binary->code &&
	       (finder->vmlinux || pm_elf_debug_section(pm_binary_debug_file(binary), "info"));
}

static enum pm_object_status answer_from_perf_map(struct work *work, const struct task *task)
{
	PM_CLEANUP(pm_queries_deinit) struct pm_queries queries;
	if (!pm_queries_init(&queries, &work->symbolizer, task->locations, task->count, NULL, 0))
		return PM_OBJECT_MISSING;
	return pm_perf_map_answer(&queries, work->map_listings, &task->image->object.file);
}

static enum pm_object_status answer(struct work *work, const struct task *task)
{
	switch (task->image->key.kind) {
	case PM_IMAGE_KERNEL:
	case PM_IMAGE_MODULE:
		if (!prefers_vmlinux(work, task->image) && answer_from_kallsyms(work, task))
			return PM_OBJECT_OK;
		return answer_from_binary(work, task);
	case PM_IMAGE_FILE:
	case PM_IMAGE_VDSO:
	case PM_IMAGE_JITDUMP:
		return answer_from_binary(work, task);
	case PM_IMAGE_JIT:
		return answer_from_perf_map(work, task);
	default:
		return PM_OBJECT_OK;
	}
}

static enum pm_object_status only_identify(struct work *work, struct pm_image *image)
{
	bool is_elf = image->key.kind == PM_IMAGE_FILE || image->key.kind == PM_IMAGE_VDSO;
	if (is_elf && !*image->object.build_id && !image->embedded.excludes_binary &&
	    work->symbolizer.profile->layout != PM_AS_CONVERTER)
		note_build_id(work, image, pm_binary_of(work->binaries, image));
	return PM_OBJECT_NO_SYMBOLS;
}

static void run_task(void *context, size_t index)
{
	struct work *work = context;
	const struct task *task = &work->tasks.at[index];
	if (!pm_profile_show_image(work->symbolizer.profile, task->locations, task->count))
		return;
	task->image->symbolized = work->symbolizer.profile->symbols != PM_SYMBOLS_NONE;
	task->image->object.status =
		work->symbolizer.profile->symbols == PM_SYMBOLS_NONE
			? only_identify(work, task->image)
			: pm_embedded_answer(&work->symbolizer, task->locations, task->count,
					     answer(work, task));
	pm_binary_release(work->binaries, task->image);
}

// The longest tasks start first. The kernel's may have to wait for kallsyms.
static int by_urgency(const void *left, const void *right)
{
	const struct task *a = left, *b = right;
	return PM_COMPARE(b->image->key.kind == PM_IMAGE_KERNEL,
			  a->image->key.kind == PM_IMAGE_KERNEL)
		       ?: PM_COMPARE(b->count, a->count);
}

void pm_symbolize(struct pm_profile *profile, struct pm_pool *pool, struct pm_binaries *binaries,
		  struct pm_kernels *kernels)
{
	struct work work = {
		.symbolizer = { profile, pool, binaries->finder, { .strings = &profile->strings } },
		.binaries = binaries,
		.kernels = kernels,
	};
	PM_EACH(location, &profile->locations) {
		if (location->names)
			continue;
		struct task task = { profile->images.at[location->image->id].image, location, 0 };
		if ((!work.tasks.count || location->image != location[-1].image) &&
		    !pm_push(&work.tasks, task))
			break;
		work.tasks.at[work.tasks.count - 1].count++;
	}
	pm_sort(&work.tasks, by_urgency);
	pm_parallel(pool, work.tasks.count, run_task, &work);
	if (pm_debuginfod_lacks_library(&binaries->finder->debuginfod))
		pm_profile_warn(profile,
				"DEBUGINFOD_URLS is not used, as libdebuginfod.so.1 is not "
				"installed; install libdebuginfod1");
	pm_demangler_deinit(&work.symbolizer.demangler);
	for (size_t i = 0; i < PM_COUNT(work.map_listings); i++)
		globfree(&work.map_listings[i].maps);
	free(work.tasks.at);
}
