// GCC's AutoFDO profile, versions 1 to 3, in the byte order of this machine as GCC reads it.
#include "base/text.h"
#include "fdo/source.h"

#define MAGIC 0x67636461
#define TAG_SUMMARY 0xa8000000
#define TAG_NAMES 0xaa000000
#define TAG_FUNCTIONS 0xac000000
#define TAG_MODULES 0xae000000
#define TAG_WORKING_SET 0xaf000000
#define WORKING_SET_WORDS (3 * 128)
#define INDIRECT_CALL_TARGET 7
#define NO_FILE UINT32_MAX
#define MILLION 1000000

#define FIRST_WITH_DISCRIMINATORS 13
#define FIRST_WITH_COPY_IDS 16

// The GCCs that read each version.
static const struct {
	unsigned oldest, newest;
} readers[] = { [1] = { 5, 11 }, [2] = { 12, 15 }, [3] = { 16, UINT32_MAX } };

static const uint32_t cutoffs[] = {
	10000,	100000, 200000, 300000, 400000, 500000, 600000, 700000,
	800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999
};

struct writer {
	struct pm_printer *printer;
	unsigned version;
	uint32_t *name_numbers; // by the string's id; 0 if not used
	PM_VECTOR(const char *) names;
	PM_VECTOR(struct pm_keyed) line_counts; // for the summary
	uint32_t function_words;
};

static void put_u32(const struct writer *writer, uint64_t number)
{
	pm_print_bytes(writer->printer, &(uint32_t){ (uint32_t)number }, sizeof(uint32_t));
}

static void put_u64(const struct writer *writer, uint64_t number)
{
	put_u32(writer, number);
	put_u32(writer, number >> 32);
}

static size_t words_for(const char *text)
{
	return (strlen(text) + sizeof(uint32_t)) / sizeof(uint32_t);
}

static void put_string(const struct writer *writer, const char *text)
{
	size_t length = strlen(text);
	size_t size = writer->version == 1 ? words_for(text) * sizeof(uint32_t) : length + 1;
	put_u32(writer, writer->version == 1 ? words_for(text) : size);
	pm_print_bytes(writer->printer, text, length);
	pm_print_bytes(writer->printer, "\0\0\0", size - length);
}

static void note_name(struct writer *writer, const char *name)
{
	if (!writer->name_numbers[pm_string_id(name)] && pm_push(&writer->names, name))
		writer->name_numbers[pm_string_id(name)] = 1;
}

static void survey(struct writer *writer, const struct pm_source_node *node)
{
	note_name(writer, node->key.name);
	writer->function_words += 3 + 4 * node->lines.count + node->children.count;
	PM_EACH(line, &node->lines) {
		pm_push(&writer->line_counts, (struct pm_keyed){ (*line)->count, 0 });
		writer->function_words += 5 * (*line)->targets.count;
		PM_EACH(target, &(*line)->targets)
			note_name(writer, target->key.name);
	}
	PM_EACH(child, &node->children)
		survey(writer, *child);
}

// For each cutoff, how hot the lines are that make up that share of the total.
static void put_summary(struct writer *writer, const struct pm_source_node *root)
{
	__auto_type counts = &writer->line_counts;
	pm_sort_keyed(counts->at, counts->count);
	pm_reverse(counts);
	uint64_t total = 0, greatest_head = 0;
	PM_EACH(count, counts)
		pm_count_add(&total, count->key);
	PM_EACH(function, &root->children)
		greatest_head = PM_MAX(greatest_head, (*function)->head);
	put_u32(writer, TAG_SUMMARY);
	put_u64(writer, total);
	put_u64(writer, counts->count ? counts->at->key : 0);
	put_u64(writer, greatest_head);
	put_u64(writer, counts->count);
	put_u64(writer, root->children.count);
	put_u64(writer, PM_COUNT(cutoffs));
	uint64_t sum = 0, last = 0;
	for (size_t i = 0, taken = 0; i < PM_COUNT(cutoffs); i++) {
		uint64_t wanted =
			total / MILLION * cutoffs[i] + total % MILLION * cutoffs[i] / MILLION;
		while (taken < counts->count &&
		       (sum < wanted || (taken && counts->at[taken].key == last))) {
			last = counts->at[taken++].key;
			pm_count_add(&sum, last);
		}
		put_u32(writer, cutoffs[i]);
		put_u64(writer, last);
		put_u64(writer, taken);
	}
}

static int by_text(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void put_names(struct writer *writer)
{
	pm_sort(&writer->names, by_text);
	size_t words = 1;
	PM_EACH(name, &writer->names)
		words += 1 + words_for(*name);
	put_u32(writer, TAG_NAMES);
	put_u32(writer, words);
	// GCC leaves counts unused if their file differs, so it is safer to name none.
	if (writer->version >= 3)
		put_u32(writer, 0);
	put_u32(writer, writer->names.count);
	PM_EACH(name, &writer->names) {
		writer->name_numbers[pm_string_id(*name)] = (uint32_t)(name - writer->names.at);
		put_string(writer, *name);
		if (writer->version >= 3)
			put_u32(writer, NO_FILE);
	}
}

static void put_location(const struct writer *writer, pm_source_location location)
{
	put_u32(writer, pm_location_offset(location) << 16 | pm_location_discriminator(location));
}

static void put_node(const struct writer *writer, const struct pm_source_node *node)
{
	put_u32(writer, writer->name_numbers[pm_string_id(node->key.name)]);
	put_u32(writer, node->lines.count);
	put_u32(writer, node->children.count);
	PM_EACH(line, &node->lines) {
		put_location(writer, (*line)->key.location);
		put_u32(writer, (*line)->targets.count);
		put_u64(writer, (*line)->count);
		PM_EACH(target, &(*line)->targets) {
			put_u32(writer, INDIRECT_CALL_TARGET);
			put_u64(writer, writer->name_numbers[pm_string_id(target->key.name)]);
			put_u64(writer, target->count);
		}
	}
	PM_EACH(child, &node->children) {
		put_location(writer, (*child)->key.location);
		put_node(writer, *child);
	}
}

static void put_profile(struct writer *writer, const struct pm_source_node *root)
{
	note_name(writer, pm_empty);
	PM_EACH(function, &root->children)
		survey(writer, *function);
	put_u32(writer, MAGIC);
	put_u32(writer, writer->version);
	put_u32(writer, 0);
	if (writer->version >= 3)
		put_summary(writer, root);
	put_names(writer);

	put_u32(writer, TAG_FUNCTIONS);
	put_u32(writer, 1 + 2 * root->children.count + writer->function_words);
	put_u32(writer, root->children.count);
	PM_EACH(function, &root->children) {
		put_u64(writer, (*function)->head);
		if (writer->version >= 3)
			put_u64(writer, (*function)->first_time);
		put_node(writer, *function);
	}

	put_u32(writer, TAG_MODULES);
	put_u64(writer, 0);
	put_u32(writer, TAG_WORKING_SET);
	put_u32(writer, (uint32_t)WORKING_SET_WORDS);
	for (int i = 0; i < WORKING_SET_WORDS; i++)
		put_u32(writer, 0);
}

// From a producer such as "GNU C++17 12.2.0 -O2", or 0.
static unsigned gcc_version_in(const char *producer)
{
	struct pm_text rest = { producer, strlen(producer) };
	if (!pm_take_prefix(&rest, "GNU ") || pm_text_is(pm_take_word(&rest), "AS"))
		return 0;
	struct pm_text word = pm_take_word(&rest);
	uint64_t major;
	return pm_take_decimal(&word, &major) && pm_take_prefix(&word, ".") ? (unsigned)major : 0;
}

// That of the hottest function which any GCC built. A binary also has code from its libraries.
static unsigned gcc_that_built(const struct pm_hot_code *hot)
{
	unsigned version = 0;
	uint64_t hottest = 0;
	for (size_t i = 0; i < hot->code.count; i++) {
		const char *producer = hot->code.at[i].producer;
		uint64_t total = hot->heat[hot->positions.at[i]].total;
		if (total > hottest && producer && gcc_version_in(producer)) {
			hottest = total;
			version = gcc_version_in(producer);
		}
	}
	return version;
}

static struct pm_error *choose_versions(struct pm_fdo *fdo, const struct pm_hot_code *hot,
					const struct pm_fdo_write_options *options)
{
	unsigned gcc = options->gcc_version ?: gcc_that_built(hot), version = options->gcov_version;
	if (version >= PM_COUNT(readers))
		return pm_error_new(PM_ERROR_ARGUMENT,
				    "gcov version %u: no GCC reads it; use 1 up to GCC 11, 2 up to "
				    "GCC 15, or 3",
				    version);
	bool has_debug_info = !hot->code.count;
	PM_EACH(code, &hot->code)
		has_debug_info |= code->scope_count > 1;
	if (!has_debug_info)
		return pm_error_no_debug_info(fdo, hot);
	if (!gcc && !version)
		return pm_error_new(
			PM_ERROR_NOT_FOUND,
			"%s: does not say that GCC built it; name the GCC that will read "
			"the profile with --gcc-version, or use -f llvm",
			fdo->target.path);
	if (!version)
		for (version = 1; gcc > readers[version].newest;)
			version++;
	gcc = PM_MAX(gcc, readers[version].oldest);
	fdo->written.gcc_version = PM_MIN(gcc, readers[version].newest);
	fdo->written.gcov_version = version;
	return NULL;
}

struct pm_error *pm_write_gcov(struct pm_fdo *fdo, const struct pm_fdo_write_options *options,
			       struct pm_printer *printer)
{
	PM_CLEANUP(pm_hot_code_deinit) struct pm_hot_code hot;
	PM_CLEANUP(pm_source_profile_deinit) struct pm_source_profile source = { 0 };
	struct pm_error *err =
		pm_hot_code_init(&hot, fdo, options, true) ?: choose_versions(fdo, &hot, options);
	if (err)
		return err;
	const struct pm_source_rules rules = {
		.discriminators =
			fdo->written.gcc_version < FIRST_WITH_DISCRIMINATORS ? PM_NO_DISCRIMINATORS
			: gcc_that_built(&hot) < FIRST_WITH_COPY_IDS ? PM_WHOLE_DISCRIMINATORS
								     : PM_GCC_16_DISCRIMINATORS,
		.discriminator_mask = UINT16_MAX,
		.suffixes = PM_FDO_ALL_SUFFIXES,
		.for_gcc = true,
	};
	if ((err = pm_source_profile_init(&source, fdo, &hot, rules)))
		return err;
	struct writer writer = {
		.printer = printer,
		.version = fdo->written.gcov_version,
		.name_numbers = PM_NEW(uint32_t, pm_strings_count(&fdo->profile->strings)),
	};
	if (writer.name_numbers)
		put_profile(&writer, source.nodes.at);
	free(writer.name_numbers);
	free(writer.names.at);
	free(writer.line_counts.at);
	return NULL;
}
