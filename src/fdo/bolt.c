// BOLT's pre-aggregated branches or, for plain samples, its fdata.
#include "base/sort.h"
#include "fdo/functions.h"

// In place of a link address.
#define ELSEWHERE 0

struct writer {
	struct pm_fdo *fdo;
	struct pm_printer *printer;
	struct pm_functions functions;
	bool *sampled; // by function

	struct pm_count_list branches, mispredicted;
	struct pm_count_list ranges[2]; // by whether they were entered from outside their function
	PM_TABLE(struct pm_hit) jump_targets; // offsets that their own function jumps to
};

static const struct pm_function *function_at(const struct writer *writer, uint64_t offset)
{
	uint64_t address;
	return pm_function_at(&writer->functions, &writer->fdo->target, offset, &address);
}

static uint64_t address_of(const struct writer *writer, uint64_t offset)
{
	uint64_t address;
	return pm_is_offset(offset) && pm_target_address(&writer->fdo->target, offset, &address)
		       ? address
		       : ELSEWHERE;
}

static void note_function(struct writer *writer, const struct pm_function *function)
{
	bool *sampled = &writer->sampled[function - writer->functions.all.at];
	writer->fdo->written.functions += !*sampled;
	*sampled = true;
}

static void add_branch(struct writer *writer, const struct pm_trace *trace)
{
	struct pm_fdo_count branch = { address_of(writer, trace->key.from),
				       address_of(writer, trace->key.to), trace->count };
	if (trace->key.from == PM_UNSEEN || (branch.from == ELSEWHERE && branch.to == ELSEWHERE))
		return;
	pm_push(&writer->branches, branch);
	branch.count = trace->mispredicted;
	pm_push(&writer->mispredicted, branch);
	if (function_at(writer, trace->key.from) == function_at(writer, trace->key.to))
		pm_table_id(&writer->jump_targets, trace->key.to);
}

// After a return, BOLT also counts the way from the call. A count file does not say which branch
// a range follows, so there it is taken for a jump if the function has one to that place.
static void add_range(struct writer *writer, const struct pm_trace *trace)
{
	const struct pm_function *function = function_at(writer, trace->key.to);
	struct pm_fdo_count range = { address_of(writer, trace->key.to),
				      address_of(writer, trace->key.end), trace->count };
	if (range.from == ELSEWHERE || range.to == ELSEWHERE)
		return;
	bool from_outside = trace->key.from == PM_UNSEEN
				    ? !pm_table_find(&writer->jump_targets, trace->key.to)
				    : trace->key.from == PM_OUTSIDE ||
					      function_at(writer, trace->key.from) != function;
	pm_push(&writer->ranges[from_outside], range);
	if (function)
		note_function(writer, function);
}

static void print_record(struct pm_printer *printer, const char *kind,
			 const struct pm_fdo_count *record)
{
	pm_print(printer, kind);
	const uint64_t addresses[] = { record->from, record->to };
	for (size_t i = 0; i < PM_COUNT(addresses); i++) {
		pm_print(printer, addresses[i] == ELSEWHERE ? " X:" : " ");
		pm_print_hex(printer, addresses[i]);
	}
	pm_print(printer, " ");
	pm_print_unsigned(printer, record->count);
}

static void print_branches(struct writer *writer)
{
	PM_EACH(trace, &writer->fdo->counts.traces)
		add_branch(writer, trace);
	PM_EACH(trace, &writer->fdo->counts.traces)
		add_range(writer, trace);
	pm_count_list_settle(&writer->branches);
	pm_count_list_settle(&writer->mispredicted);
	if (pm_starved || !writer->fdo->written.functions)
		return;
	for (size_t i = 0; i < writer->branches.count; i++) {
		print_record(writer->printer, "B", &writer->branches.at[i]);
		pm_print(writer->printer, " ");
		pm_print_unsigned(writer->printer, writer->mispredicted.at[i].count);
		pm_print(writer->printer, "\n");
	}
	for (size_t outside = 0; outside < PM_COUNT(writer->ranges); outside++) {
		pm_count_list_settle(&writer->ranges[outside]);
		PM_EACH(range, &writer->ranges[outside]) {
			print_record(writer->printer, outside ? "f" : "F", range);
			pm_print(writer->printer, "\n");
		}
	}
}

static void print_word(struct pm_printer *printer, struct pm_text word)
{
	for (size_t i = 0; i < word.length; i++) {
		pm_print(printer, word.at[i] == ' ' || word.at[i] == '\\' ? "\\" : "");
		pm_print_bytes(printer, (unsigned char)word.at[i] < ' ' ? "_" : &word.at[i], 1);
	}
}

struct namesakes {
	const char *key;
	uint32_t count;
};

// BOLT numbers the local symbols of each name from 1, in order of address. 0 is a global one.
static void number_locals(const struct writer *writer, uint32_t *numbers)
{
	PM_TABLE(struct namesakes) names = { 0 };
	PM_EACH(function, &writer->functions.all) {
		for (size_t i = 0; i < function->symbol_count; i++) {
			struct pm_text name = function->symbols[i].name;
			struct namesakes *namesakes =
				function->symbols[i].local
					? pm_table_get(
						  &names,
						  pm_intern_bytes(&writer->fdo->profile->strings,
								  name.at, name.length))
					: NULL;
			uint32_t number = namesakes ? ++namesakes->count : 0;
			if (!i)
				numbers[function - writer->functions.all.at] = number;
		}
	}
	pm_table_deinit(&names);
}

// BOLT weighs the samples of cycles and instructions by the size of their block.
static const char *event_of(const struct pm_profile *profile)
{
	PM_EACH(event, &profile->events)
		if (event->samples)
			return event->name;
	return "cycles";
}

static void print_samples(struct writer *writer)
{
	struct pm_printer *printer = writer->printer;
	PM_AUTO_FREE uint32_t *numbers = PM_NEW(uint32_t, writer->functions.all.count);
	if (!numbers)
		return;
	number_locals(writer, numbers);
	PM_EACH(sampled, &writer->fdo->maps.addresses) {
		const struct pm_function *function = function_at(writer, sampled->from);
		if (!function || !function->symbols->name.length)
			continue;
		if (!writer->fdo->written.functions) {
			const char *event = event_of(writer->fdo->profile);
			pm_print(printer, "no_lbr ");
			print_word(printer, (struct pm_text){ event, strlen(event) });
			pm_print(printer, ":\n");
		}
		note_function(writer, function);
		pm_print(printer, "1 ");
		print_word(printer, function->symbols->name);
		if (function->symbols->local) {
			pm_print(printer, "/");
			pm_print_unsigned(printer, numbers[function - writer->functions.all.at]);
		}
		pm_print(printer, " ");
		pm_print_hex(printer, address_of(writer, sampled->from) - function->start);
		pm_print(printer, " ");
		pm_print_unsigned(printer, sampled->count);
		pm_print(printer, "\n");
	}
}

static void writer_deinit(struct writer *writer)
{
	pm_functions_deinit(&writer->functions);
	free(writer->sampled);
	free(writer->branches.at);
	free(writer->mispredicted.at);
	free(writer->ranges[0].at);
	free(writer->ranges[1].at);
	pm_table_deinit(&writer->jump_targets);
}

struct pm_error *pm_write_bolt(struct pm_fdo *fdo, const struct pm_fdo_write_options *options,
			       struct pm_printer *printer)
{
	PM_CLEANUP(writer_deinit) struct writer writer = { .fdo = fdo, .printer = printer };
	struct pm_error *err = pm_functions_init(&writer.functions, &fdo->target);
	if (err || !(writer.sampled = PM_NEW(bool, writer.functions.all.count)))
		return err;
	(fdo->written.from_branches ? print_branches : print_samples)(&writer);
	return fdo->written.functions || options->allow_empty ? NULL
							      : pm_error_outside_functions(fdo);
}
