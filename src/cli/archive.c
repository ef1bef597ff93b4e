#include "cli/options.h"
#include "cli/text.h"

#include <inttypes.h>

static enum exit_status archive(struct request *request)
{
	if (!request->read.archive) {
		put_line(stderr, "perfmill: archive: needs a folder to fill; add -o DIR");
		return WRONG_USAGE;
	}
	OWNED_PROFILE profile = NULL;
	enum exit_status status = load_profile(request, &profile);
	if (status)
		return status;
	report_profile(request, profile, false, NULL);
	const struct pm_summary *summary = pm_profile_summary(profile);
	char size[PM_WEIGHT_TEXT_SIZE];
	if (!request->quiet)
		put_line(stderr,
			 "perfmill: added %" PRIu64 " files (%s) to %s; read it with --symbol-dir",
			 summary->archived_files,
			 pm_weight_text((int64_t)summary->archived_bytes, "bytes", size),
			 request->read.archive);
	return DONE;
}

const struct command archive_command = {
	.name = "archive",
	.arguments = "[INPUT...] -o DIR [OPTION...]",
	.purpose = "gather the binaries and symbols that recordings need into a store",
	.options = READING_OPTIONS({ "output", 'o', TEXT, IN_REQUEST(read.archive), "DIR",
				     "the store, which many hosts may share" }),
	.examples =
		"  perfmill archive perf.data -o /mnt/symbols\n"
		"  perfmill top perf.data --symbol-dir /mnt/symbols      later, on any machine\n",
	.run = archive,
};
