// Stands in for AutoFDO's tool, which adds a recording to a count file.
#include "autofdo_flags.h"

#include <sys/stat.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	static struct autofdo_tool tool = {
		.own = { .request.output = "data.txt",
			 .read.binary = "data.binary",
			 .write.format = "counts" },
		.profile = "data.profile",
	};
	struct fdo_request *own = &tool.own;
	const struct flag flags[] = {
		{ "output_file", "the count file to make or add to", &own->request.output, VALUE },
		{ 0 },
	};
	parse_flags(&tool, flags, argc, argv);
	struct stat status;
	if (stat(own->request.output, &status) == 0 && S_ISREG(status.st_mode))
		own->read.running_total = own->request.output;
	// Counts need nothing from the binary but its identity, for which the name has to do.
	if (access(own->read.binary, F_OK) != 0) {
		tool.recorded_name = tool.recorded_name ?: own->read.binary;
		own->read.binary = NULL;
	}
	return (int)run_tool(&tool);
}
