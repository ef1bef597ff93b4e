#include "perfdata/hiperf.h"

#include "base/sort.h"
#include "profile/ledger.h"

#include <fnmatch.h>

static struct pm_text take_text(struct pm_cursor *c)
{
	return pm_take_text(c, pm_take_u32(c));
}

static struct pm_build_id take_build_id(struct pm_cursor *c)
{
	struct pm_text hex = take_text(c);
	uint8_t bytes[PM_BUILD_ID_SIZE];
	size_t size = PM_MIN(hex.length / 2, sizeof bytes);
	for (size_t i = 0; i < size; i++)
		bytes[i] =
			(uint8_t)strtoul((char[]){ hex.at[2 * i], hex.at[2 * i + 1], 0 }, NULL, 16);
	return pm_build_id(bytes, size);
}

static bool matches(const char *path, const char *patterns)
{
	for (; *patterns; patterns += strlen(patterns) + 1)
		if (fnmatch(patterns, path, 0) == 0)
			return true;
	return false;
}

// The path tells what a file is, as the numbers of the types have changed between releases.
static bool is_script(const char *path)
{
	return matches(path, "*.hap\0*.hsp\0*.hqf\0*.abc\0?anon:ArkTS Code*\0?anon:JSVM_JIT*\0"
			     "?anon:v8*\0?anon:JS_V8*\0");
}

static struct pm_dialect_file place(const char *path, uint64_t text_address, uint64_t text_offset)
{
	// These are the services of the HongMeng kernel.
	bool is_service = matches(path, "sysmgr.elf\0/lib/libdh-linux.so*\0/liblinux/*\0");
	if (is_service || is_script(path) || strcmp(path, PM_KERNEL_PATH) == 0)
		return (struct pm_dialect_file){ .key = path,
						 .placement = PM_PLACED_BY_ADDRESS,
						 .embedded.starts_early = is_script(path) };
	if (pm_ends_with(path, ".ko"))
		return (struct pm_dialect_file){ .key = path, .placement = PM_PLACED_BY_MAP };
	return (struct pm_dialect_file){ .key = path,
					 .embedded.shift = text_address - text_offset };
}

static struct pm_embedded_symbol take_symbol(struct pm_metadata *metadata, struct pm_cursor *c,
					     bool in_script)
{
	uint64_t start = pm_take_u64(c), size = pm_take_u32(c);
	const char *name = pm_metadata_take_string(metadata, c);
	// A script has a symbol for each address hit, and a caller may be sought one byte earlier.
	if (in_script)
		return (struct pm_embedded_symbol){ start - 1, start + 1, name };
	return (struct pm_embedded_symbol){ start, size ? start + size : UINT64_MAX, name };
}

// In order, and one for each address.
static void enter_symbols(struct pm_ledger *ledger, const char *path,
			  const struct pm_symbol_list *symbols, bool in_script)
{
	struct pm_listed_symbol listed = { pm_ledger_next_file(ledger), path, NULL, 0 };
	PM_AUTO_FREE struct pm_keyed *order = PM_NEW(struct pm_keyed, symbols->count);
	if (!order)
		return;
	for (size_t i = 0; i < symbols->count; i++)
		order[i] = (struct pm_keyed){ symbols->at[i].start + in_script, i };
	pm_sort_keyed(order, symbols->count);
	for (size_t i = 0; i < symbols->count; i++) {
		listed.name = symbols->at[order[i].value].name;
		listed.start = order[i].key;
		if (!i || order[i].key != order[i - 1].key)
			pm_push(&ledger->symbols, listed);
	}
	if (!symbols->count)
		pm_push(&ledger->symbols, listed);
}

static void add_file(struct pm_metadata *metadata, struct pm_cursor *c)
{
	struct pm_text text = take_text(c);
	const char *path = pm_intern_bytes(metadata->strings, text.at, text.length);
	pm_take_u32(c); // type
	uint64_t text_address = pm_take_u64(c), text_offset = pm_take_u64(c);
	pm_metadata_list_build_id(metadata, path, take_build_id(c), false);
	PM_AUTO_FREE struct pm_symbol_list symbols = { 0 };
	bool in_script = is_script(path);
	for (uint32_t left = pm_take_u32(c); left && !c->overrun; left--)
		pm_push(&symbols, take_symbol(metadata, c, in_script));
	// An unsized symbol would reach over those that are lost.
	if (c->overrun)
		return;
	pm_dialect_list_file(&metadata->dialect, metadata->strings,
			     place(path, text_address, text_offset), &symbols);
	if (metadata->ledger)
		enter_symbols(metadata->ledger, pm_intern(metadata->strings, path), &symbols,
			      in_script);
}

static bool read_files(struct pm_metadata *metadata, struct pm_cursor c)
{
	for (uint32_t left = pm_take_u32(&c); left && !c.overrun; left--)
		add_file(metadata, &c);
	return !c.overrun;
}

static bool read_unique_stacks(struct pm_metadata *metadata, struct pm_cursor c)
{
	return pm_unique_stacks_add(&metadata->dialect.stacks, c);
}

// One string, where perf has a list.
static bool read_command(struct pm_metadata *metadata, struct pm_cursor c)
{
	metadata->command = pm_metadata_take_string(metadata, &c);
	return true;
}

static bool read_workload(struct pm_metadata *metadata, struct pm_cursor c)
{
	if (metadata->ledger && !*metadata->ledger->workload)
		metadata->ledger->workload = pm_metadata_take_string(metadata, &c);
	return true;
}

pm_feature_reader *pm_hiperf_feature_reader(unsigned feature)
{
	switch (feature) {
	case PM_FEATURE_COMMAND:
		return read_command;
	case PM_HIPERF_FILES:
		return read_files;
	case PM_HIPERF_WORKLOAD:
		return read_workload;
	case PM_HIPERF_UNIQUE_STACKS:
		return read_unique_stacks;
	default:
		return NULL;
	}
}
