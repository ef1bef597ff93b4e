#include "fdo/functions.h"

#include "base/sort.h"
#include "object/symtab.h"

// No compiler makes a larger one, and each byte of a sampled function takes memory.
#define LARGEST_FUNCTION (16 * PM_MIB)

// Returns where a symbol's code ends, or 0 if it is no function's.
static uint64_t end_of(const struct pm_symtab *symtab, GElf_Sym *symbol)
{
	if (!symbol->st_size || GELF_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ||
	    !pm_symtab_is_function(symtab, symbol))
		return 0;
	uint64_t end = symbol->st_value + PM_MIN(symbol->st_size, LARGEST_FUNCTION);
	return end > symbol->st_value ? end : 0;
}

static void add_symbol(struct pm_functions *functions, const struct pm_function_symbol *symbol,
		       uint64_t start, uint64_t end)
{
	struct pm_function *last =
		functions->all.count ? &functions->all.at[functions->all.count - 1] : NULL;
	if (last && last->start == start) {
		last->symbol_count++;
		return;
	}
	if (last)
		last->end = PM_MIN(last->end, start);
	pm_push(&functions->all, (struct pm_function){ start, end, symbol, 1 });
}

struct pm_error *pm_functions_init(struct pm_functions *functions, const struct pm_target *target)
{
	*functions = (struct pm_functions){ 0 };
	const struct pm_elf *elf = pm_elf_section_of_type(target->debug_file, SHT_SYMTAB)
					   ? target->debug_file
					   : target->code;
	PM_CLEANUP(pm_symtab_deinit) struct pm_symtab symtab;
	pm_symtab_init(&symtab, elf, pm_best_symtab(elf));
	PM_AUTO_FREE PM_VECTOR(struct pm_keyed) order = { 0 };
	GElf_Sym symbol;
	for (size_t i = 0; pm_symtab_get(&symtab, i, &symbol); i++)
		if (end_of(&symtab, &symbol))
			pm_push(&order, (struct pm_keyed){ symbol.st_value, i });
	pm_sort_keyed(order.at, order.count);
	if (!(functions->symbols = PM_NEW(struct pm_function_symbol, order.count)))
		return pm_error_memory();
	for (size_t i = 0; i < order.count && pm_symtab_get(&symtab, order.at[i].value, &symbol);
	     i++) {
		functions->symbols[i] =
			(struct pm_function_symbol){ pm_symtab_name(&symtab, &symbol),
						     GELF_ST_BIND(symbol.st_info) == STB_LOCAL };
		add_symbol(functions, &functions->symbols[i], order.at[i].key,
			   end_of(&symtab, &symbol));
	}
	if (functions->all.count)
		return pm_error_settle(NULL);
	return pm_error_new(PM_ERROR_NOT_FOUND,
			    "%s: has no symbols; give the binary as it was before it was stripped",
			    target->path);
}

void pm_functions_deinit(struct pm_functions *functions)
{
	free(functions->all.at);
	free(functions->symbols);
}

const struct pm_function *pm_function_at(const struct pm_functions *functions,
					 const struct pm_target *target, uint64_t offset,
					 uint64_t *address)
{
	if (!pm_is_offset(offset) || !pm_target_address(target, offset, address))
		return NULL;
	size_t position = pm_count_up_to(&functions->all, start, *address);
	return position && *address < functions->all.at[position - 1].end
		       ? &functions->all.at[position - 1]
		       : NULL;
}

struct pm_error *pm_error_outside_functions(const struct pm_fdo *fdo)
{
	return pm_error_new(PM_ERROR_NOT_FOUND,
			    "%s: has no samples in any function of %s; give the binary that was "
			    "recorded, with its symbols",
			    fdo->name, fdo->target.path);
}
