#include "unwind/resolver.h"

#include "unwind/rows.h"

#define CACHE_SIZE ((size_t)1 << PM_RESOLVER_BITS)

bool pm_resolver_init(struct pm_resolver *resolver, const struct pm_spaces *spaces,
		      struct pm_binaries *binaries, struct pm_tally *tally,
		      struct pm_known_rows *learnt)
{
	*resolver = (struct pm_resolver){
		.spaces = spaces,
		.binaries = binaries,
		.tally = tally,
		.learnt = learnt,
		.cache = PM_NEW(struct pm_resolved, CACHE_SIZE),
		.spans = pm_alloc_raw(CACHE_SIZE, sizeof(struct pm_jit_code)),
	};
	return resolver->cache && resolver->spans;
}

void pm_resolver_deinit(struct pm_resolver *resolver)
{
	free(resolver->cache);
	free(resolver->spans);
}

void pm_known_rows_deinit(struct pm_known_rows *rows)
{
	PM_EACH(cfi, &rows->cfi)
		pm_cfi_deinit(cfi);
	free(rows->cfi.at);
	free(rows->known.at);
	pm_arena_deinit(&rows->rows);
	*rows = (struct pm_known_rows){ 0 };
}

static struct pm_cfi *cfi_of(struct pm_resolver *resolver, const struct pm_image *image)
{
	if (!pm_extend(&resolver->learnt->cfi, (size_t)image->id + 1))
		return NULL;
	struct pm_cfi *cfi = &resolver->learnt->cfi.at[image->id];
	if (!cfi->binary)
		cfi->binary = pm_binary_of(resolver->binaries, image);
	return cfi->binary ? cfi : NULL;
}

static const struct pm_image *image_of(const struct pm_resolver *resolver, uint32_t site)
{
	return pm_site_image(resolver->binaries->finder->profile,
			     resolver->tally->sites.at[site].key);
}

const struct pm_elf *pm_resolver_code(struct pm_resolver *resolver, uint32_t site,
				      uint64_t *address)
{
	const struct pm_image *image = image_of(resolver, site);
	const struct pm_cfi *cfi =
		image->key.kind == PM_IMAGE_FILE ? cfi_of(resolver, image) : NULL;
	const struct pm_elf *elf = cfi ? cfi->binary->code : NULL;
	return elf && pm_elf_address(elf, resolver->tally->sites.at[site].key.offset, address)
		       ? elf
		       : NULL;
}

// Returns why there is no row, or 0.
static enum pm_stop_reason find_row(struct pm_resolver *resolver, uint32_t site, bool interrupted,
				    struct pm_unwind_row *row)
{
	struct pm_site_key place = resolver->tally->sites.at[site].key;
	const struct pm_image *image = image_of(resolver, site);
	if (!pm_image_is_code(image) || image->key.kind == PM_IMAGE_DATA)
		return PM_STOP_BAD_ADDRESS;
	if (pm_image_is_generated(image)) {
		pm_frame_pointer_row(resolver->arch, row);
		row->generated = true;
		return 0;
	}
	struct pm_cfi *cfi = cfi_of(resolver, image);
	if (!cfi || !cfi->binary->code)
		return cfi && cfi->binary->status == PM_OBJECT_MISMATCH ? PM_STOP_BINARY_MISMATCH
									: PM_STOP_BINARY_MISSING;
	return pm_find_row(cfi, resolver->arch, place.offset, interrupted, row)
		       ? 0
		       : PM_STOP_NO_UNWIND_DATA;
}

static bool is_near_cfa(const struct pm_rule *rule)
{
	return rule->kind == PM_RULE_AT_CFA && rule->offset < 0 && rule->offset >= INT16_MIN;
}

static struct pm_step compact(const struct pm_arch *arch, const struct pm_unwind_row *row)
{
	const struct pm_step by_row = { .kind = PM_STEP_BY_ROW,
					.signal = row->signal,
					.guessed = row->guessed,
					.doubtful = row->doubtful,
					.generated = row->generated };
	if (row->pc.kind == PM_RULE_UNDEFINED)
		return (struct pm_step){ .kind = PM_STEP_ROOT };
	bool from_sp = row->cfa.source == arch->sp;
	bool pc_in_link = row->pc.kind == PM_RULE_REGISTER && row->pc.source == arch->link;
	// Only a frame pointer that lies next to the return address gives the stack pointer.
	bool plain_guess = !from_sp && arch->link == PM_NO_REGISTER;
	if (row->signal || row->cfa.kind != PM_RULE_REGISTER ||
	    (!from_sp && row->cfa.source != arch->fp) ||
	    row->cfa.offset != (int32_t)row->cfa.offset || !(is_near_cfa(&row->pc) || pc_in_link) ||
	    (row->guessed && !plain_guess))
		return by_row;
	struct pm_step step = by_row;
	step.kind = from_sp ? PM_STEP_FROM_SP : PM_STEP_FROM_FP;
	step.cfa_offset = (int32_t)row->cfa.offset;
	step.pc_offset = (int16_t)(pc_in_link ? 0 : row->pc.offset);
	for (const struct pm_rule *rule = row->rules; rule < row->rules + row->rule_count; rule++) {
		bool is_cfa = rule->kind == PM_RULE_CFA && !rule->offset;
		if ((rule->target == arch->sp && !is_cfa) ||
		    (rule->target == arch->fp && !is_near_cfa(rule)))
			return by_row;
		if (rule->target == arch->fp)
			step.fp_offset = (int16_t)rule->offset;
	}
	return step;
}

static void find_step(struct pm_resolver *resolver, struct pm_resolved *entry)
{
	bool interrupted = entry->key & PM_INTERRUPTED;
	entry->known = 2 * entry->site + interrupted;
	entry->step = (struct pm_step){ .kind = PM_STEP_STOP, .cfa_offset = PM_STOP_BAD_ADDRESS };
	if (!pm_extend(&resolver->learnt->known, (size_t)entry->known + 1))
		return;
	struct pm_step *step = &resolver->learnt->known.at[entry->known].step;
	if (!step->kind) {
		struct pm_unwind_row row;
		enum pm_stop_reason reason = find_row(resolver, entry->site, interrupted, &row);
		*step = reason ? (struct pm_step){ .kind = PM_STEP_STOP,
						   .cfa_offset = (int32_t)reason }
			       : compact(resolver->arch, &row);
	}
	entry->step = *step;
	// A signal handler returns to the start of a function, which no call precedes.
	struct pm_site_key place = resolver->tally->sites.at[entry->site].key;
	if (step->signal && !interrupted)
		entry->site =
			pm_tally_site(resolver->tally, (uint32_t)place.image, place.offset + 1);
}

static uint32_t find_site(struct pm_resolver *resolver, struct pm_resolved *entry, uint64_t address)
{
	const struct pm_piece *piece = pm_space_find(resolver->spaces, entry->key >> 2, address);
	if (!piece)
		return PM_UNKNOWN_SITE;
	const struct pm_image *dump = piece->image->jitdump;
	const struct pm_cfi *cfi = dump ? cfi_of(resolver, dump) : NULL;
	if (cfi && cfi->binary->jitdump) {
		struct pm_jit_code *code = &resolver->spans[entry - resolver->cache];
		*code = pm_jitdump_find(cfi->binary->jitdump, address, resolver->time);
		entry->timed = true;
		if (code->offset)
			return pm_tally_site(resolver->tally, dump->id, code->offset);
	}
	struct pm_site_key site = pm_site_in(piece, address);
	return pm_tally_site(resolver->tally, site.image, site.offset);
}

void pm_resolver_fill(struct pm_resolver *resolver, struct pm_resolved *entry, uint64_t address,
		      uint32_t key)
{
	const struct pm_jit_code *span = &resolver->spans[entry - resolver->cache];
	if (entry->address == address && entry->key == key && resolver->time >= span->since &&
	    resolver->time < span->until)
		return;
	*entry = (struct pm_resolved){ .address = address, .key = key };
	entry->site = find_site(resolver, entry, address - !(key & PM_INTERRUPTED));
	if (key & PM_UNWINDING)
		find_step(resolver, entry);
}

const struct pm_unwind_row *pm_resolver_row(struct pm_resolver *resolver, uint32_t place)
{
	struct pm_known_row *known = &resolver->learnt->known.at[place];
	struct pm_unwind_row row;
	if (!known->row && !find_row(resolver, place / 2, place % 2, &row))
		known->row = pm_arena_copy(&resolver->learnt->rows, &row,
					   offsetof(struct pm_unwind_row, rules) +
						   row.rule_count * sizeof *row.rules);
	return known->row;
}
