// LLVM's text sample profile.
#include "base/text.h"
#include "fdo/source.h"
#include "object/symtab.h"

// The format has no quoting. A name that would end its field or start another kind of line matches
// no function anyway, and only has to stay one name.
static void print_name(struct pm_printer *printer, const char *name)
{
	if (pm_is_digit(*name) || strchr("#[! ", *name))
		pm_print(printer, "_");
	const char *plain = name;
	for (; *name; name++) {
		if ((unsigned char)*name >= ' ' && !(*name == ':' && pm_is_digit(name[1])))
			continue;
		pm_print_bytes(printer, plain, (size_t)(name - plain));
		pm_print(printer, "_");
		plain = name + 1;
	}
	pm_print_bytes(printer, plain, (size_t)(name - plain));
}

static void print_named_count(struct pm_printer *printer, const char *name, uint64_t count)
{
	print_name(printer, name);
	pm_print(printer, ":");
	pm_print_unsigned(printer, count);
}

static void print_location(struct pm_printer *printer, pm_source_location location, unsigned depth)
{
	while (depth--)
		pm_print(printer, " ");
	pm_print_unsigned(printer, pm_location_offset(location));
	if (pm_location_discriminator(location)) {
		pm_print(printer, ".");
		pm_print_unsigned(printer, pm_location_discriminator(location));
	}
	pm_print(printer, ": ");
}

// As in LLVM's own tool, a line stands for all the calls that its discriminator does not tell
// apart.
static uint64_t count_of(const struct pm_line_count *line)
{
	uint64_t calls = 0;
	PM_EACH(target, &line->targets)
		pm_count_add(&calls, target->count);
	return line->has_several_calls ? PM_MAX(line->count, calls) : line->count;
}

static void print_body(struct pm_printer *printer, const struct pm_source_node *node,
		       unsigned depth)
{
	PM_EACH(line, &node->lines) {
		print_location(printer, (*line)->key.location, depth);
		pm_print_unsigned(printer, count_of(*line));
		PM_EACH(target, &(*line)->targets) {
			pm_print(printer, " ");
			print_named_count(printer, target->key.name, target->count);
		}
		pm_print(printer, "\n");
	}
	PM_EACH(child, &node->children) {
		print_location(printer, (*child)->key.location, depth);
		print_named_count(printer, (*child)->key.name, (*child)->total);
		pm_print(printer, "\n");
		print_body(printer, *child, depth + 1);
	}
}

static int by_total(const void *left, const void *right)
{
	const struct pm_source_node *a = *(const struct pm_source_node *const *)left;
	const struct pm_source_node *b = *(const struct pm_source_node *const *)right;
	return PM_COMPARE(b->total, a->total) ?: strcmp(a->key.name, b->key.name);
}

struct pm_error *pm_write_llvm(struct pm_fdo *fdo, const struct pm_fdo_write_options *options,
			       struct pm_printer *printer)
{
	PM_CLEANUP(pm_hot_code_deinit) struct pm_hot_code hot;
	PM_CLEANUP(pm_source_profile_deinit) struct pm_source_profile source = { 0 };
	uint64_t unused;
	fdo->written.flow_sensitive = pm_symtab_address(pm_target_debug_file(&fdo->target),
							"__llvm_fs_discriminator__", &unused);
	const struct pm_source_rules rules = {
		.discriminators = fdo->written.flow_sensitive ? PM_WHOLE_DISCRIMINATORS
							      : PM_CLANG_DISCRIMINATORS,
		.discriminator_mask = UINT32_MAX,
		.suffixes = options->suffixes,
	};
	struct pm_error *err = pm_hot_code_init(&hot, fdo, options, false)
				       ?: pm_source_profile_init(&source, fdo, &hot, rules);
	if (err)
		return err;
	if (pm_elf_section(fdo->target.code, ".pseudo_probe"))
		pm_profile_warn(
			fdo->profile,
			"%s: has pseudo probes, but the profile goes by lines; build without "
			"-fpseudo-probe-for-profiling",
			fdo->target.path);
	pm_sort(&source.nodes.at->children, by_total);
	PM_EACH(function, &source.nodes.at->children) {
		print_named_count(printer, (*function)->key.name, (*function)->total);
		pm_print(printer, ":");
		pm_print_unsigned(printer, (*function)->head);
		pm_print(printer, "\n");
		print_body(printer, *function, 1);
	}
	return NULL;
}
