// The reader of perf's own recordings.
#ifndef PM_PERFDATA_READ_H
#define PM_PERFDATA_READ_H

#include "input/reading.h"
#include "perfdata/container.h"

pm_reader pm_perfdata_read;

#endif
