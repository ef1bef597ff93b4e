#include "object/symtab.h"

void pm_symtab_init(struct pm_symtab *symtab, const struct pm_elf *elf,
		    const struct pm_section *table)
{
	*symtab = (struct pm_symtab){ .elf = elf };
	if (!table || table->header.sh_link >= elf->sections.count)
		return;
	symtab->handle = pm_elf_handle(elf);
	symtab->symbols =
		elf_getdata(elf_getscn(symtab->handle, pm_section_index(elf, table)), NULL);
	symtab->names = pm_elf_content(elf, &elf->sections.at[table->header.sh_link]);
	symtab->complete = table->header.sh_type == SHT_SYMTAB;
}

void pm_symtab_deinit(struct pm_symtab *symtab)
{
	elf_end(symtab->handle);
}

bool pm_symtab_get(const struct pm_symtab *symtab, size_t index, GElf_Sym *symbol)
{
	return symtab->symbols && gelf_getsym(symtab->symbols, (int)index, symbol);
}

struct pm_text pm_symtab_name(const struct pm_symtab *symtab, const GElf_Sym *symbol)
{
	struct pm_cursor names = symtab->names;
	if (!names.at)
		return (struct pm_text){ "", 0 };
	pm_take(&names, symbol->st_name, 1);
	return pm_take_terminated(&names);
}

// Assemblers leave labels such as "$x" and ".L1", which are not functions.
static bool is_label_of_function(struct pm_text name)
{
	return name.length && name.at[0] != '$' && name.at[0] != '.';
}

bool pm_symtab_is_function(const struct pm_symtab *symtab, GElf_Sym *symbol)
{
	const struct pm_elf *elf = symtab->elf;
	unsigned type = GELF_ST_TYPE(symbol->st_info);
	if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
	    symbol->st_shndx == SHN_UNDEF || symbol->st_shndx >= elf->sections.count)
		return false;
	const struct pm_section *section = &elf->sections.at[symbol->st_shndx];
	// Each section of a kernel module starts at 0, and only the place of .text is known.
	if (elf->header.e_type == ET_REL && strcmp(section->name, ".text") != 0)
		return false;
	if (elf->header.e_machine == EM_ARM)
		symbol->st_value &= ~(GElf_Addr)1; // the mark of Thumb code
	return type != STT_NOTYPE || (section->header.sh_flags & SHF_EXECINSTR &&
				      is_label_of_function(pm_symtab_name(symtab, symbol)));
}

const struct pm_section *pm_best_symtab(const struct pm_elf *elf)
{
	return pm_elf_section_of_type(elf, SHT_SYMTAB) ?: pm_elf_section_of_type(elf, SHT_DYNSYM);
}

static struct pm_candidate candidate_for(const struct pm_symtab *symtab, const GElf_Sym *symbol)
{
	struct pm_text name = pm_symtab_name(symtab, symbol);
	// Of nested symbols the inner one wins.
	uint64_t tightness = UINT32_MAX - PM_MIN(symbol->st_size, UINT32_MAX);
	uint64_t rank = pm_alias_rank(name, GELF_ST_BIND(symbol->st_info) != STB_LOCAL);
	rank |= (uint64_t)(GELF_ST_TYPE(symbol->st_info) != STT_NOTYPE) << 31 | tightness << 32;
	const char *version = memchr(name.at, '@', name.length);
	if (version && !memmem(name.at, name.length, "@plt", strlen("@plt")))
		name.length = (size_t)(version - name.at);
	return (struct pm_candidate){ name, name.length ? rank : 0, symbol->st_value,
				      symbol->st_value + symbol->st_size };
}

static void offer_function(const struct pm_symtab *symtab, const GElf_Sym *symbol,
			   struct pm_matcher *matcher)
{
	uint64_t start = symbol->st_value;
	size_t position = pm_matcher_position(matcher, start);
	if (position == matcher->count)
		return;
	if (symbol->st_size) {
		// Names lie all over the file, so only those that are needed are touched.
		if (matcher->addresses[position] - start < symbol->st_size)
			pm_matcher_offer(matcher, position, candidate_for(symtab, symbol));
		pm_matcher_mark(matcher, position,
				(struct pm_candidate){ .rank = UINT64_MAX, .start = start });
	} else if (symtab->complete) {
		const GElf_Shdr *section = &symtab->elf->sections.at[symbol->st_shndx].header;
		struct pm_candidate label = candidate_for(symtab, symbol);
		label.limit = section->sh_addr + section->sh_size;
		pm_matcher_mark(matcher, position, label);
	}
}

void pm_symtab_offer(const struct pm_elf *elf, struct pm_matcher *matcher)
{
	PM_CLEANUP(pm_symtab_deinit) struct pm_symtab symtab;
	pm_symtab_init(&symtab, elf, pm_best_symtab(elf));
	GElf_Sym symbol;
	for (size_t i = 0; pm_symtab_get(&symtab, i, &symbol); i++)
		if (pm_symtab_is_function(&symtab, &symbol))
			offer_function(&symtab, &symbol, matcher);
}

bool pm_symtab_address(const struct pm_elf *elf, const char *name, uint64_t *address)
{
	PM_CLEANUP(pm_symtab_deinit) struct pm_symtab symtab;
	pm_symtab_init(&symtab, elf, pm_best_symtab(elf));
	GElf_Sym symbol;
	for (size_t i = 0; pm_symtab_get(&symtab, i, &symbol); i++)
		if (pm_text_is(pm_symtab_name(&symtab, &symbol), name)) {
			*address = symbol.st_value;
			return true;
		}
	return false;
}
