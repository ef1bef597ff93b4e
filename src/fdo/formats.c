#include "export/formats.h"

#include "fdo/fdo.h"

#include <inttypes.h>

static const struct entry {
	struct pm_format format;
	pm_fdo_writer *write;
	bool needs_binary;
} formats[] = {
	{ { .name = "counts",
	    .description = "AutoFDO's text of ranges, addresses and branches; also an input",
	    .endings = (const char *const[]){ ".counts", ".txt", NULL },
	    .text = true },
	  pm_write_count_file,
	  false },
	{ { .name = "llvm",
	    .description = "a text sample profile, for clang -fprofile-sample-use",
	    .endings = (const char *const[]){ ".prof", NULL },
	    .text = true },
	  pm_write_llvm,
	  true },
	{ { .name = "gcov",
	    .description = "for gcc -fauto-profile",
	    .endings = (const char *const[]){ ".afdo", ".gcov", NULL } },
	  pm_write_gcov,
	  true },
	{ { .name = "bolt",
	    .description = "branches for llvm-bolt --pa -p, or plain samples for --data",
	    .endings = (const char *const[]){ ".bolt", NULL },
	    .text = true },
	  pm_write_bolt,
	  true },
};

const struct pm_format *pm_fdo_format(size_t index)
{
	return index < PM_COUNT(formats) ? &formats[index].format : NULL;
}

struct pm_error *pm_fdo_format_find(const char *name, const char *path,
				    const struct pm_format **out)
{
	return pm_format_find_in(pm_fdo_format, name, path, out);
}

static void protect(struct pm_fdo *fdo, const struct pm_elf *elf)
{
	if (elf)
		pm_push(&fdo->profile->inputs,
			(struct pm_file_id){ elf->status.st_dev, elf->status.st_ino });
}

static struct pm_error *prepare_binary(struct pm_fdo *fdo, const struct entry *entry)
{
	struct pm_target *target = &fdo->target;
	protect(fdo, target->code);
	if (!entry->needs_binary)
		return NULL;
	if (!target->code)
		return pm_error_new(PM_ERROR_ARGUMENT,
				    "%s: needs the binary; name it with --binary",
				    entry->format.name);
	pm_target_prepare(target, &fdo->finder);
	protect(fdo, target->debug_file);
	if (!target->is_kernel && !pm_elf_has_code(target->code))
		return pm_error_new(PM_ERROR_UNSUPPORTED,
				    "%s: has debug info but no code; give the binary that ran, and "
				    "this file's folder as --symbol-dir",
				    target->path);
	if (fdo->written.from_branches && fdo->counts.plain_samples > fdo->counts.samples / 10)
		pm_profile_warn(fdo->profile,
				"%s: %" PRIu64 " samples without branch stacks are left out, as "
				"others have them; --ignore-branches counts all alike",
				fdo->name, fdo->counts.plain_samples);
	return NULL;
}

static struct pm_error *check_counts(struct pm_fdo *fdo, const struct pm_fdo_write_options *options)
{
	fdo->written = (struct pm_fdo_written){ .from_branches = fdo->maps.ranges.count &&
								 !options->ignore_branches };
	if (fdo->written.from_branches || fdo->maps.addresses.count)
		return NULL;
	struct pm_error *err = pm_fdo_explain_absence(fdo);
	if (!options->allow_empty)
		return err;
	pm_profile_warn(fdo->profile, "%s", pm_error_message(err));
	pm_error_destroy(err);
	return NULL;
}

static struct pm_error *write_file(struct pm_fdo *fdo, const char *path,
				   const struct pm_fdo_write_options *options)
{
	const struct pm_format *format;
	struct pm_error *err = pm_fdo_format_find(options->format, path, &format);
	const struct entry *entry = (const struct entry *)format;
	PM_CLEANUP(pm_output_deinit) struct pm_output output = { 0 };
	if (err || (err = check_counts(fdo, options)) || (err = prepare_binary(fdo, entry)) ||
	    (err = pm_check_not_input(fdo->profile, path)) || (err = pm_output_open(&output, path)))
		return err;
	struct pm_printer *printer = pm_printer_create(&output);
	if (printer)
		err = entry->write(fdo, options, printer);
	pm_printer_finish(&printer);
	err = err ?: pm_elf_check_unchanged(fdo->target.code) ?: pm_elf_check_unchanged(fdo->target.debug_file);
	return pm_error_settle(err) ?: pm_output_commit(&output);
}

struct pm_error *pm_fdo_write(struct pm_fdo *fdo, const char *path,
			      const struct pm_fdo_write_options *options,
			      const struct pm_fdo_written **written)
{
	pm_starved = false;
	if (written)
		*written = &fdo->written;
	struct pm_fdo_write_options chosen;
	return pm_options_copy(&chosen, sizeof chosen, options)
		       ?: pm_error_settle(write_file(fdo, path, &chosen));
}
