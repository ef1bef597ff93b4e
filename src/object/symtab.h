// Function names from ELF symbol tables. Names are borrowed from the file.
#ifndef PM_OBJECT_SYMTAB_H
#define PM_OBJECT_SYMTAB_H

#include "object/elf_file.h"
#include "object/matcher.h"

// The symbols of one table.
struct pm_symtab {
	const struct pm_elf *elf;
	Elf *handle;
	Elf_Data *symbols;
	struct pm_cursor names;
	bool complete; // not just the exported ones
};

// table may be NULL, which has no symbols.
void pm_symtab_init(struct pm_symtab *symtab, const struct pm_elf *elf,
		    const struct pm_section *table);
void pm_symtab_deinit(struct pm_symtab *symtab);
// False past the last symbol.
bool pm_symtab_get(const struct pm_symtab *symtab, size_t index, GElf_Sym *symbol);
struct pm_text pm_symtab_name(const struct pm_symtab *symtab, const GElf_Sym *symbol);
// Whether a symbol names code. If so, its value is made the address of its first instruction.
bool pm_symtab_is_function(const struct pm_symtab *symtab, GElf_Sym *symbol);

// The fullest table that a file has, or NULL. elf may be NULL.
const struct pm_section *pm_best_symtab(const struct pm_elf *elf);
// Offers the functions in that table.
void pm_symtab_offer(const struct pm_elf *elf, struct pm_matcher *matcher);
bool pm_symtab_address(const struct pm_elf *elf, const char *name, uint64_t *address);

#endif
