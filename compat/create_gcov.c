// Stands in for AutoFDO's tool, which makes a profile for gcc -fauto-profile.
#include "autofdo_flags.h"

// What the original writes unless told otherwise, and no GCC reads.
#define ORIGINAL_DEFAULT_VERSION 0x3430372a

int main(int argc, char **argv)
{
	static struct autofdo_tool tool = {
		.own = { .request.output = "fbdata.afdo",
			 .read.binary = "data.binary",
			 .write.format = "gcov" },
		.profile = "perf.data",
	};
	struct fdo_request *own = &tool.own;
	const char *version_text = NULL;
	const struct flag flags[] = {
		{ "gcov", "the profile to write", &own->request.output, VALUE },
		{ "gcov_version", "1, 2 or 3; by default as the binary's GCC reads", &version_text,
		  VALUE },
		{ "use_discriminator_encoding", NULL, NULL, SWITCH },
		{ "use_two_pass_aggregation", NULL, NULL, SWITCH },
		{ "suffix_elision_policy", NULL, NULL, VALUE },
		{ 0 },
	};
	parse_flags(&tool, flags, argc, argv);
	double version = 0;
	if (!parse_flag_number(version_text, &version))
		return refuse("gcov_version", version_text, "is no version; use 1, 2 or 3");
	own->write.gcov_version = version == ORIGINAL_DEFAULT_VERSION ? 0 : (unsigned)version;
	// GCC's own build makes an .fda file from every recording for every compiler, whether or
	// not that one ran.
	own->write.allow_empty = strcmp(strrchr(own->request.output, '.') ?: "", ".fda") == 0;
	return (int)run_tool(&tool);
}
