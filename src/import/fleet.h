// Reads all inputs of a profile, several at a time.
#ifndef PM_IMPORT_FLEET_H
#define PM_IMPORT_FLEET_H

#include "import/input_list.h"
#include "input/reading.h"

// Passes over the inputs that have failed before, and leaves each new failure in the list. Unless
// the options say to keep going, none is started after one has failed.
void pm_import_all(const struct pm_reading *reading, struct pm_input_list *list);
// The same for one input that is in memory.
void pm_import_bytes(const struct pm_reading *reading, struct pm_listed_input *input,
		     struct pm_cursor bytes);

#endif
