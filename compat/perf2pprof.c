// Stands in for the command of perf-tools.
#include "front_end.h"

int main(int argc, char **argv)
{
	static const struct option longs[] = { { "input", required_argument, NULL, 'i' },
					       { "output", required_argument, NULL, 'o' },
					       { "help", no_argument, NULL, 'h' },
					       { 0 } };
	struct request request = { .output = "cpu.pprof" };
	const char *input = "perf.data";
	int letter;
	while ((letter = getopt_long(argc, argv, "i:o:h", longs, NULL)) == 'i' || letter == 'o')
		*(letter == 'i' ? &input : &request.output) = optarg;
	if (letter == -1 && optind == argc)
		return (int)convert_to_pprof(input, &request, false);
	fputs("Usage: perf2pprof [-i perf.data] [-o cpu.pprof]\n", letter == 'h' ? stdout : stderr);
	return letter == 'h' ? DONE : WRONG_USAGE;
}
