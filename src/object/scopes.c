#include "object/scopes.h"

#include "base/sort.h"
#include "object/line_table.h"

#include <dwarf.h>

// Far beyond what compilers nest, and well within a thread's stack.
#define MAX_NESTING 2000

#define EACH_CHILD(child, die)                             \
	for (int end_ = dwarf_child(die, &(child)); !end_; \
	     end_ = dwarf_siblingof(&(child), &(child)))

// Moves the addresses that die holds from scope from to scope to, and says how many there were.
static size_t claim(struct pm_scopes *scopes, Dwarf_Die *die, uint32_t from, uint32_t to)
{
	size_t claimed = 0;
	Dwarf_Addr base, start, end;
	for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
		if (pm_is_discarded_address(start))
			continue;
		size_t i =
			pm_count_below(scopes->addresses, scopes->count, sizeof(uint64_t), start);
		for (; i < scopes->count && scopes->addresses[i] < end; i++) {
			if (scopes->innermost[i] == from) {
				scopes->innermost[i] = to;
				claimed++;
			}
		}
	}
	return claimed;
}

// Returns how many addresses the new scope holds. It is the last in the list if there are any.
static size_t add_scope(struct pm_scopes *scopes, Dwarf_Die *die, uint32_t parent)
{
	if (!pm_reserve(&scopes->all, 1))
		return 0;
	size_t claimed = claim(scopes, die, parent, (uint32_t)scopes->all.count);
	if (claimed)
		pm_push(&scopes->all,
			(struct pm_scope){ *die, parent, scopes->all.at[parent].depth + 1 });
	return claimed;
}

// Returns how many of the scope's addresses, of which there were left, no inlined call holds.
static size_t find_inlined_calls(struct pm_scopes *scopes, Dwarf_Die *die, uint32_t scope,
				 size_t left, unsigned nesting)
{
	Dwarf_Die child;
	EACH_CHILD(child, die)
	{
		int tag = nesting < MAX_NESTING ? dwarf_tag(&child) : 0;
		if (tag == DW_TAG_inlined_subroutine) {
			size_t claimed = add_scope(scopes, &child, scope);
			if (claimed)
				find_inlined_calls(scopes, &child, (uint32_t)scopes->all.count - 1,
						   claimed, nesting + 1);
			left -= claimed;
		} else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
			   tag == DW_TAG_catch_block) {
			left = find_inlined_calls(scopes, &child, scope, left, nesting + 1);
		}
		if (!left)
			break;
	}
	return left;
}

static void find_functions(struct pm_scopes *scopes, Dwarf_Die *die, bool everywhere,
			   unsigned nesting)
{
	Dwarf_Die child;
	EACH_CHILD(child, die)
	{
		int tag = dwarf_tag(&child);
		size_t claimed = tag == DW_TAG_subprogram ? add_scope(scopes, &child, 0) : 0;
		if (claimed)
			find_inlined_calls(scopes, &child, (uint32_t)scopes->all.count - 1, claimed,
					   0);
		scopes->unclaimed -= claimed;
		if ((everywhere || tag == DW_TAG_namespace || tag == DW_TAG_module) &&
		    nesting < MAX_NESTING && scopes->unclaimed)
			find_functions(scopes, &child, everywhere, nesting + 1);
		if (!scopes->unclaimed)
			break;
	}
}

bool pm_scopes_find(struct pm_scopes *scopes, Dwarf_Die *unit, const uint64_t *addresses,
		    size_t count)
{
	*scopes = (struct pm_scopes){
		.addresses = addresses,
		.count = count,
		.unclaimed = count,
		.innermost = PM_NEW(uint32_t, count),
	};
	if (!scopes->innermost || !pm_extend(&scopes->all, 1))
		return false;
	// Types are most of a unit, and only lambdas and the like are defined inside them.
	if (unit)
		find_functions(scopes, unit, false, 0);
	if (unit && scopes->unclaimed)
		find_functions(scopes, unit, true, 0);
	return true;
}

void pm_scopes_deinit(struct pm_scopes *scopes)
{
	free(scopes->innermost);
	free(scopes->all.at);
}
