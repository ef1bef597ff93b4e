// Turns the frames of perf script's text into sites.
#ifndef PM_IMPORT_SCRIPT_FRAMES_H
#define PM_IMPORT_SCRIPT_FRAMES_H

#include "import/text_worker.h"

// Takes the frames at one address: a function and those inlined into it. Adds their site to the
// worker's, or returns false and takes nothing.
bool pm_take_script_location(struct pm_text_worker *worker, struct pm_text *text);
// Takes a location as above, and those on the lines after it that start with a tab.
bool pm_take_script_chain(struct pm_text_worker *worker, struct pm_text *text);

#endif
