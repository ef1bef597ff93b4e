// The stubs through which a binary calls into others. They have no symbols.
#ifndef PM_OBJECT_PLT_H
#define PM_OBJECT_PLT_H

#include "base/table.h"
#include "object/elf_file.h"

// What a stub leads to: a symbol, or else the resolver of an indirect function in the same file.
struct pm_plt_target {
	uint64_t key; // the address of the stub's slot in the global offset table
	struct pm_text name;
	uint64_t resolver;
};

// Set elf and zero the rest.
struct pm_plt {
	const struct pm_elf *elf;
	bool loaded;
	PM_TABLE(struct pm_plt_target) targets;
};

bool pm_in_plt(const struct pm_elf *elf, uint64_t address);
// How many words a stub at address has pushed on top of the return address, or -1 if unknown.
int pm_plt_pushed_words(const struct pm_elf *elf, uint64_t address);
// NULL unless address lies in a stub whose target is known.
struct pm_plt_target *pm_plt_target(struct pm_plt *plt, uint64_t address);
// The same for the address of a slot, which code may also call through directly.
struct pm_plt_target *pm_plt_slot(struct pm_plt *plt, uint64_t address);
void pm_plt_deinit(struct pm_plt *plt);

#endif
