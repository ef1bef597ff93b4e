// Cuts a stretch of time out of a recording, as a recording that perf can read.
//
//	cc slice.c -lperfmill -o slice && ./slice perf.data 25%,75% middle.data
#include <perfmill.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	if (argc != 4) {
		fprintf(stderr, "Usage: %s INPUT FROM,TO OUT\n", argv[0]);
		return 2;
	}
	struct pm_slice_options options = { .size = sizeof options, .time = argv[2] };
	struct pm_slicer *slicer = NULL;
	struct pm_error *error = pm_slicer_create(&options, &slicer);
	if (!error)
		error = pm_slicer_write(slicer, argv[1], argv[3]);

	int status = error != NULL;
	if (error)
		fprintf(stderr, "%s\n", pm_error_message(error));
	else
		fprintf(stderr, "kept %llu samples\n",
			(unsigned long long)pm_slicer_summary(slicer)->samples);
	pm_slicer_destroy(slicer);
	pm_error_destroy(error);
	return status;
}
