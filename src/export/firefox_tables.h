// The tables that each thread of a Firefox profile has of its own, filled as its stacks are added.
//
// A frame is a line of a function rather than an address, which makes the stack table far smaller.
#ifndef PM_EXPORT_FIREFOX_TABLES_H
#define PM_EXPORT_FIREFOX_TABLES_H

#include "export/printer.h"
#include "profile/profile.h"

// In the order of the profile's meta.categories.
enum pm_firefox_category {
	PM_FIREFOX_OTHER,
	PM_FIREFOX_USER,
	PM_FIREFOX_KERNEL,
	PM_FIREFOX_GENERATED,
	PM_FIREFOX_CATEGORY_COUNT
};

struct pm_firefox_tables;

// NULL if memory ran out. The profile's libs must be its used_images.
struct pm_firefox_tables *pm_firefox_tables_create(const struct pm_profile *profile);
void pm_firefox_tables_drop(struct pm_firefox_tables **slot);

// The row of the stack table for a stack of the profile. Ascending stacks are quickest.
uint32_t pm_firefox_tables_add(struct pm_firefox_tables *tables, uint32_t stack);
// Prints them as members of a thread, each after a comma, and empties them for the next.
void pm_firefox_tables_flush(struct pm_firefox_tables *tables, struct pm_printer *printer);

// A number, or null for PM_NO_ID.
void pm_firefox_print_id(struct pm_printer *printer, uint32_t id);

#endif
