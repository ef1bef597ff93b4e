#include "object/listing.h"

#include "object/debug_info.h"
#include "object/disassembler.h"
#include "object/symbolize.h"

#include <inttypes.h>

// A symbol of unknown or absurd size is listed to this far past its last sample.
#define LONGEST_TAIL (256 * PM_KIB)
#define STUB_SIZE 16

struct maker {
	struct pm_listing *listing;
	struct pm_strings *strings;
	struct pm_binary *binary;
	struct pm_disassembler disassembler;
	struct pm_plt plt;
	const struct pm_sampled_offset *sampled, *next_sampled, *sampled_end;
};

// The code of one symbol.
struct piece {
	const char *symbol;
	uint64_t offset, address;
	struct pm_cursor code;
};

static void give_up(struct maker *maker, const char *reason)
{
	maker->listing->note = pm_intern_format(maker->strings, "%s: no instructions, as %s",
						maker->listing->image->object.path, reason);
}

static const char *function_name(struct maker *maker, struct pm_text symbol)
{
	struct pm_line line;
	pm_name_line(maker->listing->symbolizer, &line, symbol);
	return line.function;
}

static const char *place_name(struct maker *maker, const char *function, uint64_t offset)
{
	return offset ? pm_intern_format(maker->strings, "%s+0x%" PRIx64, function, offset)
		      : function;
}

// How far it is from offset to the next instruction that a sample proves.
static uint64_t distance_to_sample(struct maker *maker, uint64_t offset)
{
	const struct pm_sampled_offset **next = &maker->next_sampled;
	while (*next < maker->sampled_end &&
	       ((*next)->offset <= offset || !(*next)->starts_instruction))
		++*next;
	return *next < maker->sampled_end ? (*next)->offset - offset : UINT64_MAX;
}

static void add_instruction(struct maker *maker, const struct piece *piece, uint64_t into,
			    const struct pm_decoded_instruction *decoded)
{
	struct pm_listing *listing = maker->listing;
	struct pm_instruction instruction = {
		.address = piece->address + into,
		.size = decoded->size,
		.symbol = piece->symbol,
		.offset = into,
		.mnemonic = pm_intern(maker->strings, decoded->mnemonic),
		.operands = pm_intern(maker->strings, decoded->operands),
		.target = pm_empty,
		.target_address = decoded->target,
	};
	const struct pm_elf *elf = maker->binary->code;
	// A module's calls lead to the next instruction until the kernel loads it.
	if (elf && elf->header.e_type == ET_REL &&
	    decoded->target - instruction.address <= decoded->size)
		instruction.target_address = 0;
	struct pm_text called = { 0 };
	if (elf && decoded->slot)
		called = pm_name_of_target(maker->binary, pm_plt_slot(&maker->plt, decoded->slot));
	if (called.length)
		instruction.target = function_name(maker, called);
	pm_push(&listing->instructions, instruction);
	pm_push(&listing->offsets, piece->offset + into);
	pm_push(&listing->locations,
		(struct pm_location){ .image = listing->image,
				      .offset = elf ? instruction.address : piece->offset + into });
}

// After bytes that it cannot decode, the sweep falls into step again at the next sample.
static void add_piece(struct maker *maker, const struct piece *piece)
{
	uint64_t resume = 0;
	for (struct pm_cursor code = piece->code; pm_left(&code) && !pm_starved;) {
		uint64_t into = (uint64_t)(code.at - piece->code.at);
		struct pm_cursor rest = code, bytes = code;
		if (into < resume)
			bytes = pm_take_part(&rest, resume - into);
		struct pm_decoded_instruction decoded =
			pm_disassemble(&maker->disassembler, bytes, piece->address + into);
		if (decoded.is_guess)
			resume = into + PM_MIN(distance_to_sample(maker, piece->offset + into),
					       pm_left(&code));
		add_instruction(maker, piece, into, &decoded);
		pm_take(&code, decoded.size, 1);
	}
}

static bool open_disassembler(struct maker *maker, unsigned machine)
{
	const char *obstacle =
		pm_disassembler_open(&maker->disassembler, machine, maker->listing->intel_syntax);
	if (obstacle)
		give_up(maker, obstacle);
	return !obstacle;
}

// Here a location's offset is the address to look up. Deinitialize queries even after a failure.
static bool start_queries(struct maker *maker, struct pm_queries *queries,
			  struct pm_location *locations, size_t count)
{
	struct pm_symbolizer *symbolizer = maker->listing->symbolizer;
	return count && !pm_starved &&
	       pm_profile_show_image(symbolizer->profile, locations, count) &&
	       pm_queries_init(queries, symbolizer, locations, count, NULL, 0);
}

static bool wants_lines(const struct maker *maker)
{
	return maker->listing->symbolizer->profile->symbols == PM_SYMBOLS_FULL;
}

static void name_generated_targets(struct maker *maker, size_t first,
				   const struct pm_jit_function *function)
{
	const struct pm_jitdump *dump = maker->binary->jitdump;
	for (size_t i = first; i < maker->listing->instructions.count; i++) {
		struct pm_instruction *instruction = &maker->listing->instructions.at[i];
		uint64_t address = instruction->target_address, into = address - function->address;
		uint64_t offset = into < pm_left(&function->code)
					  ? function->offset + into
					  : pm_jitdump_find(dump, address, function->time).offset;
		struct pm_jit_function target;
		if (address && pm_jitdump_function(dump, offset, &target))
			instruction->target = place_name(maker, function_name(maker, target.name),
							 offset - target.offset);
	}
}

static void list_generated_code(struct maker *maker)
{
	struct pm_listing *listing = maker->listing;
	uint64_t done = 0;
	for (const struct pm_sampled_offset *at = maker->sampled; at < maker->sampled_end; at++) {
		struct pm_jit_function function;
		if (at->offset < done ||
		    !pm_jitdump_function(maker->binary->jitdump, at->offset, &function))
			continue;
		if (!done && !open_disassembler(maker, function.machine))
			return;
		size_t first = listing->instructions.count;
		add_piece(maker,
			  &(struct piece){ function_name(maker, function.name), function.offset,
					   function.address, function.code });
		name_generated_targets(maker, first, &function);
		done = function.offset + pm_left(&function.code);
	}
	PM_CLEANUP(pm_queries_deinit) struct pm_queries queries = { 0 };
	if (start_queries(maker, &queries, listing->locations.at, listing->locations.count))
		pm_jitdump_answer(maker->binary->jitdump, &queries, wants_lines(maker));
}

static void name_targets(struct maker *maker)
{
	struct pm_listing *listing = maker->listing;
	PM_AUTO_FREE PM_VECTOR(struct pm_location) targets = { 0 };
	PM_AUTO_FREE PM_VECTOR(struct pm_instruction *) branches = { 0 };
	PM_EACH(instruction, &listing->instructions)
		if (instruction->target_address && pm_push(&branches, instruction))
			pm_push(&targets,
				(struct pm_location){ .image = listing->image,
						      .offset = instruction->target_address });
	PM_CLEANUP(pm_queries_deinit) struct pm_queries queries = { 0 };
	if (!start_queries(maker, &queries, targets.at, targets.count))
		return;
	pm_name_from_symbols(&queries, maker->binary);
	for (size_t i = 0; i < queries.count; i++) {
		const struct pm_line *line = queries.locations[i]->lines;
		uint64_t address = queries.addresses[i];
		uint64_t into = pm_in_plt(maker->binary->code, address)
					? 0
					: address - queries.matcher.holders[i].start;
		if (*line->symbol)
			branches.at[queries.locations[i] - targets.at]->target =
				place_name(maker, line->function, into);
	}
}

// A symbol without a size ends where another starts.
static uint64_t end_of(struct maker *maker, uint64_t address, uint64_t limit)
{
	limit = PM_MIN(limit, address + LONGEST_TAIL);
	struct pm_extent extent;
	if (pm_binary_function(maker->binary, address, &extent))
		return limit;
	size_t next = pm_count_up_to(&maker->binary->functions, key, address);
	return next < maker->binary->functions.count
		       ? PM_MIN(limit, maker->binary->functions.at[next].key)
		       : limit;
}

// queries has the sampled offsets.
static void add_sampled_symbols(struct maker *maker, const struct pm_queries *queries)
{
	const struct pm_elf *elf = maker->binary->code;
	const struct pm_candidate *holders = queries->matcher.holders;
	uint64_t done = 0;
	for (size_t i = 0; i < queries->count; i++) {
		const struct pm_location *location = queries->locations[i];
		uint64_t address = queries->addresses[i], start = holders[i].start;
		bool is_stub = pm_in_plt(elf, address);
		bool has_later_sample = i + 1 < queries->count && holders[i + 1].start == start &&
					holders[i + 1].name.at == holders[i].name.at;
		if (address < done || !*location->lines->symbol || (has_later_sample && !is_stub))
			continue;
		// A stub has no symbol, and is listed from its first sample on.
		start = is_stub ? address : start;
		uint64_t end = is_stub ? (address | (STUB_SIZE - 1)) + 1
				       : end_of(maker, address, holders[i].limit);
		start = PM_MAX(start, done);
		struct pm_cursor code = pm_elf_code(elf, start);
		add_piece(maker, &(struct piece){ location->lines->function,
						  location->offset - (address - start), start,
						  pm_take_part(&code, PM_MIN(end - start,
									     pm_left(&code))) });
		done = end;
	}
}

static void list_binary(struct maker *maker)
{
	struct pm_listing *listing = maker->listing;
	const struct pm_elf *elf = maker->binary->code,
			    *debug = pm_binary_debug_file(maker->binary);
	bool in_kernel = pm_image_in_kernel(listing->image);
	uint64_t shift;
	if (!pm_elf_has_code(elf) || (in_kernel && !listing->image->key.anchor) ||
	    !pm_find_shift(listing->image, debug, &shift))
		return give_up(maker, "the kernel's code or its place in memory is not known; "
				      "record as root, and add --vmlinux FILE");
	if (!open_disassembler(maker, elf->header.e_machine))
		return;
	PM_AUTO_FREE PM_VECTOR(struct pm_location) sampled = { 0 };
	for (const struct pm_sampled_offset *at = maker->sampled; at < maker->sampled_end; at++)
		pm_push(&sampled,
			(struct pm_location){ .image = listing->image, .offset = at->offset });
	PM_CLEANUP(pm_queries_deinit) struct pm_queries holders = { 0 }, queries = { 0 };
	if (!sampled.count ||
	    !pm_profile_show_image(listing->symbolizer->profile, sampled.at, sampled.count) ||
	    !pm_queries_init(&holders, listing->symbolizer, sampled.at, sampled.count,
			     in_kernel ? NULL : elf, shift))
		return;
	pm_name_from_symbols(&holders, maker->binary);
	maker->plt.elf = elf;
	add_sampled_symbols(maker, &holders);
	if (!start_queries(maker, &queries, listing->locations.at, listing->locations.count))
		return give_up(maker, "no symbol says where the function starts; install its debug "
				      "symbols, or add --symbol-dir DIR with an unstripped copy");
	pm_name_from_symbols(&queries, maker->binary);
	if (wants_lines(maker) && pm_elf_debug_section(debug, "info") &&
	    debug->header.e_type != ET_REL)
		pm_debug_info_answer(&queries, debug);
	name_targets(maker);
	if (in_kernel)
		listing->note =
			pm_intern_format(maker->strings,
					 "%s: the kernel patches its code, so some of these "
					 "instructions may not be those that ran",
					 elf->path);
}

static const char *remedy_for(const struct pm_image *image, enum pm_object_status status)
{
	if (image->key.kind == PM_IMAGE_KERNEL)
		return "the recorded kernel's image is not at hand; add --vmlinux FILE";
	if (image->key.kind == PM_IMAGE_KSYMBOL)
		return "a recording does not hold the kernel's generated code";
	if (image->key.kind == PM_IMAGE_JIT || image->key.kind == PM_IMAGE_DATA)
		return "only a jitdump holds generated code; have the runtime write one, as `node "
		       "--perf-prof` does";
	return status == PM_OBJECT_MISMATCH
		       ? "it is not the file that was recorded; add --symbol-dir DIR with that build"
		       : "it is missing; add --symbol-dir DIR with the recorded build";
}

static void maker_deinit(struct maker *maker)
{
	pm_disassembler_close(&maker->disassembler);
	pm_plt_deinit(&maker->plt);
	pm_binary_release(maker->listing->binaries, maker->listing->image);
}

void pm_listing_make(struct pm_listing *listing, const struct pm_sampled_offset *sampled,
		     size_t count)
{
	const struct pm_image *image = listing->image;
	PM_CLEANUP(maker_deinit)
	struct maker maker = { .listing = listing,
			       .strings = &listing->symbolizer->profile->strings,
			       .sampled = sampled,
			       .next_sampled = sampled,
			       .sampled_end = sampled + count };
	if (image->key.kind != PM_IMAGE_JIT && image->key.kind < PM_IMAGE_KSYMBOL &&
	    !image->embedded.excludes_binary)
		maker.binary = pm_binary_of(listing->binaries, image);
	enum pm_object_status status = maker.binary ? maker.binary->status : PM_OBJECT_MISSING;
	if (status != PM_OBJECT_OK)
		give_up(&maker, remedy_for(image, status));
	else if (maker.binary->jitdump)
		list_generated_code(&maker);
	else
		list_binary(&maker);
}

uint32_t pm_listing_find(const struct pm_listing *listing, uint64_t offset)
{
	size_t count = pm_count_below(listing->offsets.at, listing->offsets.count, sizeof(uint64_t),
				      offset + 1);
	return count && offset - listing->offsets.at[count - 1] <
				       listing->instructions.at[count - 1].size
		       ? (uint32_t)count - 1
		       : PM_NO_ID;
}

void pm_listing_deinit(struct pm_listing *listing)
{
	free(listing->offsets.at);
	free(listing->instructions.at);
	free(listing->locations.at);
}
