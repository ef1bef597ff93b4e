// Stands in for perf_data_converter's command, which `pprof perf.data` runs.
#include "front_end.h"

#include <unistd.h>

static int usage(FILE *to, int status)
{
	fputs("Usage: perf_to_profile -i PERF_DATA -o PROFILE [-f] [-j]\n"
	      "  -f  replace PROFILE if it exists\n"
	      "  -j  no effect, as unaligned JIT maps are always allowed\n",
	      to);
	return status;
}

int main(int argc, char **argv)
{
	struct request request = {
		.read = { .layout = PM_AS_CONVERTER, .labels = "none", .lost_frames = true },
		.symbols = PM_SYMBOLS_NONE,
		.quiet = true,
	};
	const char *input = NULL;
	bool replace = false;
	for (int letter; (letter = getopt(argc, argv, "i:o:fjh")) != -1;) {
		if (letter == 'i')
			input = optarg;
		else if (letter == 'o')
			request.output = optarg;
		else if (letter == 'f')
			replace = true;
		else if (letter != 'j')
			return letter == 'h' ? usage(stdout, DONE) : usage(stderr, FAILED);
	}
	if (!input || !request.output || optind < argc)
		return usage(stderr, FAILED);
	if (!replace && access(request.output, F_OK) == 0) {
		put_line(stderr, "perf_to_profile: %s: exists; use -f to replace it",
			 request.output);
		return FAILED;
	}
	return (int)convert_to_pprof(input, &request, true);
}
