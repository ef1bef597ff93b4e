#include "cli/fdo.h"

#include "cli/options.h"
#include "cli/text.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define OWN(member) offsetof(struct fdo_request, member)
#define OLDEST_GCC 5 // with -fauto-profile

static struct pm_error *read_counts(const struct request *request,
				    const struct pm_read_options *options, void *out)
{
	const struct fdo_request *own = (const void *)request;
	return pm_fdo_read(request->inputs, request->input_count, options, &own->read, out);
}

static void report_samples(const struct fdo_request *own, const struct pm_fdo_counts *counts)
{
	put_line(stderr, "perfmill: %" PRIu64 " of %" PRIu64 " sample%s matched%s%s%s",
		 counts->matched_samples, counts->samples, plural(counts->samples),
		 own->read.binary ? " " : "", own->read.binary ?: "",
		 counts->matched_by_name ? ", by name, as no build id was recorded" : "");
}

static void report_ranges(const struct pm_fdo_counts *counts)
{
	uint64_t dropped = 0;
	for (size_t i = 0; i < PM_FDO_DROP_REASONS; i++)
		dropped += counts->dropped[i];
	uint64_t kept = counts->ranges.count ? counts->total_samples : 0;
	fprintf(stderr, "perfmill: %" PRIu64 " range%s counted, %" PRIu64 " dropped", kept,
		plural(kept), dropped);
	const char *separator = ": ";
	for (enum pm_fdo_drop reason = 0; reason < PM_FDO_DROP_REASONS; reason++) {
		if (counts->dropped[reason]) {
			fprintf(stderr, "%s%" PRIu64 " %s", separator, counts->dropped[reason],
				pm_fdo_drop_name(reason));
			separator = ", ";
		}
	}
	fputs(kept || dropped ? "\n" : ", as there are no branch stacks\n", stderr);
}

static void report_output(const struct fdo_request *own, const struct pm_fdo_counts *counts)
{
	const struct pm_fdo_written *written = &own->written;
	const char *format = own->write.format, *output = own->request.output;
	fputs("perfmill: ", stderr);
	if (strcmp(format, "counts") == 0)
		fprintf(stderr, "%zu ranges, %zu addresses and %zu branches",
			written->from_branches ? counts->ranges.count : 0, counts->addresses.count,
			own->write.ignore_branches ? 0 : counts->branches.count);
	else
		fprintf(stderr, "%zu function%s", written->functions, plural(written->functions));
	fputs(" written to ", stderr);
	put_text(stderr, strcmp(output, "-") == 0 ? "standard output" : output);
	if (written->gcov_version)
		fprintf(stderr, ", as gcov version %u for GCC %u", written->gcov_version,
			written->gcc_version);
	if (strcmp(format, "bolt") == 0)
		fprintf(stderr, ", for llvm-bolt %s",
			written->from_branches ? "--pa -p" : "--data");
	else if (strcmp(format, "counts") != 0 && !written->from_branches && written->functions)
		fputs(", with estimated head counts", stderr);
	if (written->undescribed)
		fprintf(stderr, "; %zu left out for lack of debug info", written->undescribed);
	fputs("\n", stderr);
}

enum exit_status make_compiler_profile(struct fdo_request *own)
{
	own->read.size = sizeof own->read;
	own->write.size = sizeof own->write;
	struct pm_fdo *fdo = NULL;
	const struct pm_fdo_written *written = NULL;
	enum exit_status status = load_with(&own->request, read_counts, &fdo)
					  ?: report_error(pm_fdo_write(fdo, own->request.output,
								       &own->write, &written));
	if (!status && written) {
		own->written = *written;
		for (size_t i = 0; pm_fdo_warning(fdo, i); i++)
			put_line(stderr, "perfmill: warning: %s", pm_fdo_warning(fdo, i));
	}
	if (!status && !own->request.quiet) {
		report_samples(own, pm_fdo_counts(fdo));
		report_ranges(pm_fdo_counts(fdo));
		report_output(own, pm_fdo_counts(fdo));
	}
	pm_fdo_destroy(fdo);
	return status;
}

static const char *find_misuse(const struct fdo_request *own, const struct pm_format *format)
{
	if (!own->request.format && strcmp(own->request.output, "-") == 0)
		return "fdo: needs a format; use -f counts, llvm, gcov or bolt, and -o OUT";
	if (!own->read.binary && strcmp(format->name, "counts") != 0)
		return "fdo: needs the program or library that ran; name it with --binary";
	if (own->gcc_version >= 0 && strcmp(format->name, "gcov") != 0)
		return "--gcc-version: applies only to GCC's profile; use -f gcov";
	if (own->gcc_version >= 0 && own->gcc_version < OLDEST_GCC)
		return "--gcc-version: is not the version of the file but of GCC; give one such as 12";
	if (!format->text && strcmp(own->request.output, "-") == 0 && isatty(STDOUT_FILENO))
		return "standard output: is a terminal, and gcov is binary; use -o fbdata.afdo";
	return NULL;
}

static enum exit_status fdo(struct request *request)
{
	struct fdo_request *own = (void *)request;
	if (own->by_build_id)
		return count_each_build(own);
	request->output = request->output ?: "-";
	const struct pm_format *format;
	enum exit_status status =
		report_error(pm_fdo_format_find(request->format, request->output, &format));
	if (status)
		return status;
	const char *misuse = find_misuse(own, format);
	if (misuse) {
		put_line(stderr, "perfmill: %s", misuse);
		return WRONG_USAGE;
	}
	own->write.format = format->name;
	own->write.gcc_version = own->gcc_version < 0 ? 0 : (unsigned)own->gcc_version;
	return make_compiler_profile(own);
}

static void print_formats(void)
{
	puts("\nEach sample counts once. No stacks are built, so --weight, --symbols and --stitch change\n"
	     "nothing, and --focus, --ignore, --hide and --wall are refused.\n\nFormats:");
	const struct pm_format *format;
	for (size_t i = 0; (format = pm_fdo_format(i)); i++)
		printf("  %-8s %-8s %s\n", format->name, format->endings[0], format->description);
}

const struct command fdo_command = {
	.name = "fdo",
	.arguments = "[INPUT...] --binary ELF [-f counts|llvm|gcov|bolt] [-o OUT] [OPTION...]",
	.purpose = "make a profile for GCC, Clang or BOLT to optimize a binary with",
	.request_size = sizeof(struct fdo_request),
	.options = READING_OPTIONS(
		{ "binary", 0, TEXT, OWN(read.binary), "ELF",
		  "the program, library or vmlinux that ran" },
		{ "output", 'o', TEXT, IN_REQUEST(output), "OUT",
		  "where to write; by default standard output" },
		{ "format", 'f', TEXT, IN_REQUEST(format), "FORMAT", "by default as OUT ends" },
		{ "by-build-id", 0, FLAG, OWN(by_build_id), NULL,
		  "counts for every binary, as OUT/BUILD_ID.counts" },
		{ "gcc-version", 0, NUMBER, OWN(gcc_version), "N",
		  "the GCC to read it, if not the one that built ELF" },
		{ "ignore-branches", 0, FLAG, OWN(write.ignore_branches), NULL,
		  "count only the sampled addresses" },
		{ "match", 0, TEXT, OWN(read.match), "REGEX",
		  "recorded paths that are ELF, whatever their ids" }),
	.print_more_help = print_formats,
	.examples =
		"  perfmill fdo --binary app -o app.afdo     # gcc -fauto-profile=app.afdo\n"
		"  perfmill fdo --binary app -o app.prof     # clang -fprofile-sample-use=app.prof\n"
		"  perfmill fdo monday.counts tuesday.data --binary app -f counts -o week.counts\n",
	.run = fdo,
};
