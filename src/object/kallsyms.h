// The text symbols in /proc/kallsyms or a copy of it. Any thread may use one.
//
// The kernel takes longer to print this list than a small recording takes to convert, so it is
// read no further than needed, and can be read ahead on another thread.
#ifndef PM_OBJECT_KALLSYMS_H
#define PM_OBJECT_KALLSYMS_H

#include "object/matcher.h"

struct pm_kallsyms;

// NULL if the file cannot be opened. path may be NULL.
struct pm_kallsyms *pm_kallsyms_open(const char *path);
// Borrows text.
struct pm_kallsyms *pm_kallsyms_parse(struct pm_text text);
void pm_kallsyms_destroy(struct pm_kallsyms *kallsyms);
// Reads until the end, or until a call below or pm_kallsyms_stop() wants it to stop.
void pm_kallsyms_read_ahead(struct pm_kallsyms *kallsyms);
void pm_kallsyms_stop(struct pm_kallsyms *kallsyms);

bool pm_kallsyms_is_empty(struct pm_kallsyms *kallsyms);
// Both give 0 for what is not there, as does the kernel to those who may not know.
uint64_t pm_kallsyms_address(struct pm_kallsyms *kallsyms, const char *symbol);
uint64_t pm_kallsyms_module_start(struct pm_kallsyms *kallsyms, const char *module);
// Offers the symbols of a module, or of the kernel itself for "". The last of them reaches no
// further than end. The names last as long as kallsyms.
void pm_kallsyms_offer(struct pm_kallsyms *kallsyms, const char *module, uint64_t end,
		       struct pm_matcher *matcher);

#endif
