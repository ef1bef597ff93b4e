// Prints a long text on several threads: each makes a part, and the parts go out in order.
#ifndef PM_EXPORT_PARTS_H
#define PM_EXPORT_PARTS_H

#include "export/printer.h"

// Called on any thread, with a printer of that thread's own.
typedef void pm_part_function(const void *context, struct pm_printer *printer, size_t part);

void pm_print_parts(struct pm_printer *whole, unsigned threads, size_t count,
		    pm_part_function *print, const void *context);

#endif
