// perfmill fdo --by-build-id.
#include "cli/fdo.h"
#include "cli/text.h"

#include <inttypes.h>
#include <string.h>

static struct pm_error *write_builds(const struct request *request,
				     const struct pm_read_options *options, void *out)
{
	return pm_fdo_write_builds(request->inputs, request->input_count, options, request->output,
				   out);
}

static const char *find_misuse(const struct fdo_request *own)
{
	if (!own->request.output || strcmp(own->request.output, "-") == 0)
		return "writes a directory; name a new one with -o";
	if (own->request.format && strcmp(own->request.format, "counts") != 0)
		return "writes only counts; make other formats from those, with --binary";
	if (own->read.binary || own->read.match || own->write.ignore_branches ||
	    own->gcc_version >= 0)
		return "counts all of every binary; leave out the options that concern one";
	return NULL;
}

enum exit_status count_each_build(const struct fdo_request *own)
{
	const char *misuse = find_misuse(own);
	if (misuse) {
		put_line(stderr, "perfmill: --by-build-id: %s", misuse);
		return WRONG_USAGE;
	}
	struct pm_fdo *fdo = NULL;
	enum exit_status status = load_with(&own->request, write_builds, &fdo);
	for (size_t i = 0; !status && pm_fdo_warning(fdo, i); i++)
		put_line(stderr, "perfmill: warning: %s", pm_fdo_warning(fdo, i));
	if (!status && !own->request.quiet)
		put_line(stderr, "perfmill: %" PRIu64 " of %" PRIu64 " samples counted in %s",
			 pm_fdo_counts(fdo)->matched_samples, pm_fdo_counts(fdo)->samples,
			 own->request.output);
	pm_fdo_destroy(fdo);
	return status;
}
