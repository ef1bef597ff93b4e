// What can be settled only when all inputs have been read and symbolized, whatever their order.
#ifndef PM_IMPORT_RECONCILE_H
#define PM_IMPORT_RECONCILE_H

#include "input/reading.h"

// Gives the rows of unnamed events to the main one, and joins each location that came with names to
// the others that have its object, offset and lines.
void pm_reconcile(struct pm_reading *reading);

#endif
