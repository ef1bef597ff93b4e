// Names from the symbols that a recording carries for an image.
#ifndef PM_OBJECT_EMBEDDED_H
#define PM_OBJECT_EMBEDDED_H

#include "object/queries.h"

// Names those of one image's locations that its own files left nameless. status is what came of
// those files, and the result is the image's.
enum pm_object_status pm_embedded_answer(struct pm_symbolizer *symbolizer,
					 struct pm_location *locations, size_t count,
					 enum pm_object_status status);

#endif
