// The libFuzzer target for every parser.
//
// It runs in a folder that seeds.py has filled with a recording and the files that it needs. Each
// input replaces the one named by FUZZ_FILE, and then the whole recording is read and written.
#include "perfmill.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Returns the input to read.
static const char *replace_file(const uint8_t *data, size_t size)
{
	const char *name = getenv("FUZZ_FILE");
	FILE *file = name ? fopen(name, "wb") : NULL;
	if (!file)
		abort();
	// The paths of a list must not lead out of the folder.
	bool is_list = strcmp(name, "list") == 0;
	for (size_t i = 0; is_list && i < size; i++)
		putc(data[i] == '/' || data[i] == '.' ? '_' : data[i], file);
	if ((!is_list && fwrite(data, 1, size, file) != size) || fclose(file) != 0)
		abort();
	return is_list ? "@list" : "perf.data";
}

static void compare_with_itself(const struct pm_profile *profile)
{
	struct pm_diff *diff;
	const struct pm_diff_result *result;
	pm_error_destroy(pm_diff_create(NULL, &diff) ?: pm_diff_add(diff, PM_SIDE_BASE, profile, "base") ?: pm_diff_add(diff, PM_SIDE_NEW, profile, "new") ?: pm_diff_finish(diff, &result));
	pm_diff_destroy(diff);
}

static void open_call_tree(const struct pm_profile *profile)
{
	struct pm_call_tree *tree;
	const struct pm_call_node *const *children;
	if (pm_call_tree_create(profile, NULL, &tree) ||
	    pm_call_tree_children(tree, pm_call_tree_root(tree), &children))
		abort();
	pm_call_tree_destroy(tree);
}

static void annotate_hottest(const struct pm_profile *profile)
{
	struct pm_top *top;
	if (pm_top_create(profile, NULL, &top))
		abort();
	struct pm_annotation *annotation = NULL;
	if (top->row_count)
		pm_error_destroy(
			pm_annotation_create(profile, pm_top_row(top, 0)->name, NULL, &annotation));
	pm_annotation_destroy(annotation);
	pm_top_destroy(top);
}

// One use for each input, as all of them would take far longer than its parser.
static void use(const struct pm_profile *profile, size_t choice)
{
	static void (*const views[])(const struct pm_profile *) = { annotate_hottest,
								    open_call_tree,
								    compare_with_itself };
	size_t formats = 0;
	while (pm_format(formats))
		formats++;
	choice %= formats + sizeof views / sizeof *views;
	if (choice >= formats) {
		views[choice - formats](profile);
		return;
	}
	const struct pm_write_options options = { .size = sizeof options,
						  .format = pm_format(choice)->name,
						  .marks = true };
	if (pm_profile_write(profile, "/dev/null", &options))
		abort();
}

static void read_and_use(const char *const *input, const struct pm_read_options *options,
			 size_t choice)
{
	struct pm_profile *profile;
	struct pm_error *error = pm_profile_read(input, 1, options, &profile);
	if (!error)
		use(profile, choice);
	pm_error_destroy(error);
	pm_profile_destroy(profile);
}

// Returns the slicer if it has made a slice.
static struct pm_slicer *slice(const void *data, size_t size, struct pm_slice_options options,
			       struct pm_slice_piece *first)
{
	struct pm_slicer *slicer;
	options.size = sizeof options;
	struct pm_error *error = pm_slicer_create(&options, &slicer) ?: pm_slicer_push(slicer, data, size) ?: pm_slicer_next(slicer, first);
	if (!error)
		return slicer;
	pm_error_destroy(error);
	pm_slicer_destroy(slicer);
	return NULL;
}

// Whatever went in, a slice is a recording that can be sliced again.
static void slice_twice(const uint8_t *data, size_t size)
{
	const struct pm_slice_options options = { .time = size % 2 ? "20%,80%" : NULL,
						  .pids = size % 3 ? NULL : "7",
						  .comms = size % 5 ? NULL : "app",
						  .cpus = size % 7 ? NULL : "0" };
	struct pm_slice_piece piece;
	struct pm_slicer *once = slice(data, size, options, &piece), *twice = NULL;
	if (once && piece.size == pm_slicer_summary(once)->bytes &&
	    !(twice = slice(piece.bytes, piece.size, (struct pm_slice_options){ 0 }, &piece)))
		abort();
	pm_slicer_destroy(once);
	pm_slicer_destroy(twice);
}

static void make_compiler_profiles(const char *const *input, size_t size)
{
	const struct pm_read_options read = { .size = sizeof read, .threads = 1 };
	const struct pm_fdo_options options = { .size = sizeof options,
						.binary = "puzzles",
						.match = size % 2 ? "." : NULL };
	struct pm_fdo *fdo;
	pm_error_destroy(pm_fdo_read(input, 1, &read, &options, &fdo));
	for (size_t i = 0; fdo && pm_fdo_format(i); i++) {
		const struct pm_fdo_write_options as = { .size = sizeof as,
							 .format = pm_fdo_format(i)->name,
							 .gcc_version = 11 + size % 6 };
		pm_error_destroy(pm_fdo_write(fdo, "/dev/null", &as, NULL));
	}
	pm_fdo_destroy(fdo);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const here[] = { ".", NULL };
	const char *const recording[] = { replace_file(data, size) };
	slice_twice(data, size);
	make_compiler_profiles(recording, size);
	struct pm_read_options options = {
		.size = sizeof options,
		.threads = 1,
		.symbol_dirs = here,
		.buildid_dir = ".",
		.kallsyms = "kallsyms",
		.stitch = size % 2,
		.keep_going = true,
		.details = size % 11 < 6 || size % 4096 == 0, // as a database's size is
		.layout = size % 7 == 1	  ? PM_BY_PROCESS
			  : size % 7 == 2 ? PM_AS_CONVERTER
					  : PM_BY_OBJECT,
		.labels = size % 3 ? NULL : "pid,comm,cgroup,data_src,timestamp_ns",
		.data_addresses = size % 5 == 0,
		.lost_frames = size % 5 == 1,
	};
	size_t sum = 0;
	for (size_t i = 0; i < size; i++)
		sum += data[i];
	read_and_use(recording, &options, sum);
	options.wall = true;
	read_and_use(recording, &options, sum);
	return 0;
}
