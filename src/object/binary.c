#include "object/binary.h"

#include "base/file.h"
#include "base/text.h"
#include "object/inflate.h"
#include "object/store.h"
#include "object/symtab.h"

#include <dwarf.h>

// Older versions of lld sort .eh_frame_hdr as unsigned numbers, so a search misses code that lies
// before it. Marking the table as absent, in our private mapping, makes libdw read .eh_frame.
static void drop_missorted_index(struct pm_elf *elf)
{
	struct pm_cursor c = pm_elf_content(elf, pm_elf_section(elf, ".eh_frame_hdr"));
	const uint8_t *encodings = pm_take(&c, 4, 1);
	pm_take_u32(&c); // where .eh_frame is
	uint32_t count = pm_take_u32(&c);
	const uint8_t *table = pm_take(&c, count, 2 * sizeof(int32_t));
	if (!c.overrun && count && encodings[2] == DW_EH_PE_udata4 &&
	    encodings[3] == (DW_EH_PE_datarel | DW_EH_PE_sdata4) &&
	    (int32_t)pm_load_u32(table, c.swap) >
		    (int32_t)pm_load_u32(c.at - 2 * sizeof(int32_t), c.swap))
		elf->bytes[&encodings[2] - elf->bytes] = DW_EH_PE_omit;
}

static void open_binary(struct pm_binary *binary)
{
	pthread_mutex_t *lock = &binary->finder->profile->images_lock;
	pthread_mutex_lock(lock);
	const struct pm_image copy = *binary->image, *image = &copy;
	pthread_mutex_unlock(lock);
	if (image->key.kind != PM_IMAGE_JITDUMP) {
		binary->code = pm_find_code(binary->finder, image, &binary->status);
		binary->is_go = pm_is_go(binary->code);
		if (binary->code)
			drop_missorted_index(binary->code);
		return;
	}
	PM_AUTO_CLOSE int fd = pm_find_growing_file(binary->finder, image);
	binary->jitdump = fd < 0 ? NULL : pm_jitdump_open(fd, image->source->monotonic_clock);
	if (binary->jitdump)
		pm_store_file(binary->finder, image, fd, PM_STORED_CODE);
	binary->status = binary->jitdump ? PM_OBJECT_OK : PM_OBJECT_MISSING;
}

struct pm_binary *pm_binary_of(struct pm_binaries *binaries, const struct pm_image *image)
{
	struct pm_binary *binary = NULL;
	pthread_mutex_lock(&binaries->lock);
	if (pm_extend(&binaries->by_image, (size_t)image->id + 1)) {
		struct pm_binary **slot = &binaries->by_image.at[image->id];
		if (!*slot && (*slot = PM_NEW(struct pm_binary, 1)))
			**slot = (struct pm_binary){ .finder = binaries->finder, .image = image };
		binary = *slot;
	}
	pthread_mutex_unlock(&binaries->lock);
	if (!binary)
		return NULL;

	pthread_mutex_lock(&binary->lock);
	if (!binary->opened)
		open_binary(binary);
	binary->opened = true;
	pthread_mutex_unlock(&binary->lock);
	return binary;
}

static void destroy(struct pm_binary *binary)
{
	if (!binary)
		return;
	pm_dwarf_file_deinit(&binary->frames);
	pm_elf_destroy(binary->code);
	pm_elf_destroy(binary->debug_file);
	pm_elf_destroy(binary->mini_debug_info);
	pm_jitdump_destroy(binary->jitdump);
	free(binary->functions.at);
	free(binary->go_roots.at);
	free(binary);
}

void pm_binary_release(struct pm_binaries *binaries, const struct pm_image *image)
{
	pthread_mutex_lock(&binaries->lock);
	struct pm_binary *binary = image->id < binaries->by_image.count
					   ? PM_TAKE(binaries->by_image.at[image->id])
					   : NULL;
	pthread_mutex_unlock(&binaries->lock);
	if (binary)
		pm_finder_fail(binary->finder,
			       pm_elf_check_unchanged(binary->code)
				       ?: pm_elf_check_unchanged(binary->debug_file));
	destroy(binary);
}

void pm_binaries_deinit(struct pm_binaries *binaries)
{
	PM_EACH(binary, &binaries->by_image)
		destroy(*binary);
	free(binaries->by_image.at);
}

const struct pm_elf *pm_binary_debug_file(struct pm_binary *binary)
{
	pthread_mutex_lock(&binary->lock);
	if (!binary->sought_debug_file && !pm_elf_debug_section(binary->code, "info")) {
		binary->debug_file =
			pm_find_debug_file(binary->finder, binary->image, binary->code);
		if (!binary->debug_file)
			binary->mini_debug_info = pm_elf_mini_debug_info(binary->code);
	}
	binary->sought_debug_file = true;
	pthread_mutex_unlock(&binary->lock);
	return binary->debug_file ?: binary->code;
}

// The files whose symbols together are all that is known. The second may be NULL.
static void symbol_files(struct pm_binary *binary, const struct pm_elf *files[2])
{
	const struct pm_elf *debug = pm_binary_debug_file(binary);
	files[0] = pm_elf_section_of_type(debug, SHT_SYMTAB) ? debug : binary->code;
	files[1] = binary->mini_debug_info;
}

bool pm_binary_offer_symbols(struct pm_binary *binary, struct pm_matcher *matcher)
{
	const struct pm_elf *files[2];
	symbol_files(binary, files);
	pm_symtab_offer(files[0], matcher);
	pm_symtab_offer(files[1], matcher);
	return files[1] || pm_elf_section_of_type(files[0], SHT_SYMTAB);
}

const struct pm_dwarf_file *pm_binary_frames(struct pm_binary *binary)
{
	static const char *const sections[] = { "frame", NULL };
	const struct pm_elf *elf = pm_elf_debug_section(binary->code, "frame")
					   ? binary->code
					   : pm_binary_debug_file(binary);
	pthread_mutex_lock(&binary->lock);
	if (!binary->loaded_frames && pm_elf_debug_section(elf, "frame"))
		pm_dwarf_file_init(&binary->frames, elf, sections, NULL);
	binary->loaded_frames = true;
	pthread_mutex_unlock(&binary->lock);
	return &binary->frames;
}

static bool is_go_root(struct pm_text name)
{
	static const char *const roots[] = { "goexit", "mstart", "rt0_go" };
	for (size_t i = 0; i < PM_COUNT(roots); i++) {
		struct pm_text rest = name;
		if (pm_take_prefix(&rest, "runtime.") && pm_take_prefix(&rest, roots[i]) &&
		    (!rest.length || pm_text_is(rest, ".abi0")))
			return true;
	}
	return false;
}

static void list_functions_of(struct pm_binary *binary, const struct pm_elf *elf)
{
	PM_CLEANUP(pm_symtab_deinit) struct pm_symtab symtab;
	pm_symtab_init(&symtab, elf, pm_best_symtab(elf));
	GElf_Sym symbol;
	for (size_t i = 0; pm_symtab_get(&symtab, i, &symbol); i++) {
		if (!pm_symtab_is_function(&symtab, &symbol) || !symbol.st_size)
			continue;
		struct pm_extent extent = { symbol.st_value, symbol.st_value + symbol.st_size };
		pm_push(&binary->functions, (struct pm_keyed){ extent.start, extent.end });
		if (binary->is_go && is_go_root(pm_symtab_name(&symtab, &symbol)))
			pm_push(&binary->go_roots, extent);
	}
	pm_sort_keyed(binary->functions.at, binary->functions.count);
}

static void list_functions(struct pm_binary *binary)
{
	const struct pm_elf *files[2];
	symbol_files(binary, files);
	pthread_mutex_lock(&binary->lock);
	for (size_t i = 0; i < PM_COUNT(files) && !binary->listed_functions; i++)
		list_functions_of(binary, files[i]);
	binary->listed_functions = true;
	pthread_mutex_unlock(&binary->lock);
}

bool pm_binary_is_go_root(struct pm_binary *binary, uint64_t address)
{
	if (!binary->is_go)
		return false;
	list_functions(binary);
	PM_EACH(root, &binary->go_roots)
		if (root->start <= address && address < root->end)
			return true;
	return false;
}

bool pm_binary_function(struct pm_binary *binary, uint64_t address, struct pm_extent *extent)
{
	list_functions(binary);
	size_t position = pm_count_up_to(&binary->functions, key, address);
	if (!position)
		return false;
	const struct pm_keyed *function = &binary->functions.at[position - 1];
	*extent = (struct pm_extent){ function->key, function->value };
	return address < extent->end;
}
