// Tells what kind of code an object holds, for the inputs that give only its path.
#ifndef PM_IMPORT_IMAGE_KIND_H
#define PM_IMPORT_IMAGE_KIND_H

#include "profile/image.h"

enum pm_image_kind pm_kind_by_path(const char *path);

#endif
