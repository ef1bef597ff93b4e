// AutoFDO's text format: ranges, addresses and branches, each after a line that says how many.
#include "base/text.h"
#include "fdo/fdo.h"

#include <inttypes.h>

#define LARGEST_FILE (1024 * PM_MIB)

enum section {
	RANGES,
	ADDRESSES,
	BRANCHES,
	SECTIONS
};

static const struct {
	const char *joint, *name, *form;
} sections[] = {
	[RANGES] = { "-", "ranges", "BEGIN-END:COUNT" },
	[ADDRESSES] = { NULL, "addresses", "ADDRESS:COUNT" },
	[BRANCHES] = { "->", "branches", "FROM->TO:COUNT" },
};

struct parser {
	const char *name;
	struct pm_text rest;
	uint64_t line_number;
};

static struct parser start_parser(const char *name, const void *bytes, size_t size)
{
	struct parser parser = { .name = name, .rest = { bytes ?: "", size } };
	pm_take_prefix(&parser.rest, "\uFEFF");
	return parser;
}

// The next line that is not blank, or an empty one at the end.
static struct pm_text next_line(struct parser *parser)
{
	struct pm_text line = { "", 0 };
	for (; parser->rest.length && !line.length; parser->line_number++)
		line = pm_trim(pm_take_until(&parser->rest, '\n'));
	return line;
}

static bool parse_number(struct pm_text text, uint64_t *number)
{
	return pm_take_decimal(&text, number) && !text.length;
}

static bool take_sign(struct pm_text *text, const char *sign)
{
	*text = pm_trim(*text);
	bool present = pm_take_prefix(text, sign);
	*text = pm_trim(*text);
	return present;
}

static bool take_offset(struct pm_text *text, uint64_t *offset)
{
	if (!pm_take_prefix(text, "0x"))
		pm_take_prefix(text, "0X");
	return pm_take_hex_digits(text, offset) && pm_is_offset(*offset);
}

static bool parse_record(struct pm_text line, const char *joint, struct pm_fdo_count *record)
{
	return take_offset(&line, &record->from) &&
	       (!joint || (take_sign(&line, joint) && take_offset(&line, &record->to))) &&
	       take_sign(&line, ":") && parse_number(line, &record->count);
}

bool pm_is_count_file(struct pm_cursor start)
{
	struct parser parser = start_parser(NULL, start.at, pm_left(&start));
	uint64_t count;
	return parse_number(next_line(&parser), &count);
}

static void add_record(struct pm_counts *counts, enum section section, struct pm_fdo_count record)
{
	struct pm_trace trace = { { record.from, record.to, PM_UNSEEN }, record.count, 0 };
	if (section == RANGES)
		trace.key = (struct pm_trace_key){ PM_UNSEEN, record.from, record.to };
	if (section == ADDRESSES)
		pm_counts_add_hit(counts, (struct pm_hit){ record.from, record.count, 0 });
	else if (section == RANGES && record.to < record.from)
		pm_count_add(&counts->dropped[PM_FDO_BACKWARD], record.count);
	else
		pm_counts_add_trace(counts, trace);
}

static struct pm_error *unexpected(const struct parser *parser, struct pm_text line,
				   const char *wanted, enum section section)
{
	if (!line.length)
		return pm_error_new(PM_ERROR_CORRUPT,
				    "%s: ends before its %s do; copy or write it again",
				    parser->name, sections[section].name);
	return pm_error_new(PM_ERROR_CORRUPT,
			    "%s: line %" PRIu64 " is not %s, as its section of %s needs; mend it, "
			    "or write the file again",
			    parser->name, parser->line_number, wanted, sections[section].name);
}

static struct pm_error *read_section(struct parser *parser, enum section section,
				     struct pm_counts *counts)
{
	uint64_t left;
	struct pm_text line = next_line(parser);
	if (!parse_number(line, &left))
		return unexpected(parser, line, "a number of lines", section);
	for (struct pm_fdo_count record = { 0 }; left && !pm_starved; left--) {
		line = next_line(parser);
		if (!parse_record(line, sections[section].joint, &record))
			return unexpected(parser, line, sections[section].form, section);
		add_record(counts, section, record);
	}
	return NULL;
}

struct pm_error *pm_read_count_file(struct pm_input *input, struct pm_counts *counts,
				    bool *has_more)
{
	PM_AUTO_FREE struct pm_buffer content = { 0 };
	PM_CLEANUP(pm_counts_deinit) struct pm_counts own = { 0 };
	struct pm_error *err = pm_input_load(input, LARGEST_FILE, &content);
	struct parser parser = start_parser(input->name, content.at, content.count);
	for (enum section section = 0; !err && section < SECTIONS; section++)
		err = read_section(&parser, section, &own);
	if (err)
		return err;
	*has_more = next_line(&parser).length;
	own.plain_samples = own.traces.count ? 0 : own.samples;
	pm_counts_move(counts, &own);
	return NULL;
}

struct pm_error *pm_write_count_file(struct pm_fdo *fdo, const struct pm_fdo_write_options *options,
				     struct pm_printer *printer)
{
	const struct pm_fdo_map none = { 0 };
	const struct pm_fdo_map *maps[] = {
		[RANGES] = options->ignore_branches ? &none : &fdo->maps.ranges,
		[ADDRESSES] = &fdo->maps.addresses,
		[BRANCHES] = options->ignore_branches ? &none : &fdo->maps.branches,
	};
	for (enum section section = 0; section < SECTIONS; section++) {
		pm_print_unsigned(printer, maps[section]->count);
		pm_print(printer, "\n");
		PM_EACH(record, maps[section]) {
			pm_print_hex(printer, record->from);
			if (sections[section].joint) {
				pm_print(printer, sections[section].joint);
				pm_print_hex(printer, record->to);
			}
			pm_print(printer, ":");
			pm_print_unsigned(printer, record->count);
			pm_print(printer, "\n");
		}
	}
	return NULL;
}
