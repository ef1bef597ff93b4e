// Makes the maps and forks of HiPerf and simpleperf mean what perf's would.
#ifndef PM_PERFDATA_DIALECT_CHANGES_H
#define PM_PERFDATA_DIALECT_CHANGES_H

#include "perfdata/changes.h"

// change was decoded from record. Returns false if it is to be ignored.
bool pm_dialect_amend(struct pm_dialect *dialect, struct pm_files *files, struct pm_record record,
		      struct pm_change *change);

#endif
