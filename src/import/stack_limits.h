// An input that names its own frames can use a long name or many inlined calls over and over, and
// so describe in a few bytes a stack that no output could hold.
#ifndef PM_IMPORT_STACK_LIMITS_H
#define PM_IMPORT_STACK_LIMITS_H

#include "base/error.h"
#include "profile/profile.h"

// For a symbolized profile. name is its first input's.
struct pm_error *pm_check_stack_limits(const struct pm_profile *profile, const char *name);

#endif
