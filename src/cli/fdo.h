// The fdo command's work, which the drop-ins for AutoFDO's tools share.
#ifndef PM_CLI_FDO_H
#define PM_CLI_FDO_H

#include "cli/cli.h"

struct fdo_request {
	struct request request;
	struct pm_fdo_options read;
	struct pm_fdo_write_options write;
	long gcc_version; // -1 if not given
	bool by_build_id;
	struct pm_fdo_written written;
};

// Reads, writes to request.output and reports. The sizes of the options need not be set.
enum exit_status make_compiler_profile(struct fdo_request *own);
// --by-build-id.
enum exit_status count_each_build(const struct fdo_request *own);

#endif
