#include "object/line_table.h"

#include "base/sort.h"

#include <dwarf.h>

struct header_reader {
	const struct pm_elf *elf;
	struct pm_cursor c;
	bool wide; // 64-bit DWARF
};

static uint64_t take_unsigned(struct pm_cursor *c)
{
	return pm_take_varint(c, false);
}

static uint64_t take_offset(struct pm_cursor *c, bool wide)
{
	return wide ? pm_take_u64(c) : pm_take_u32(c);
}

static struct pm_text take_string_in(struct header_reader *reader, const char *section)
{
	struct pm_cursor strings =
		pm_elf_content(reader->elf, pm_elf_section(reader->elf, section));
	pm_take(&strings, take_offset(&reader->c, reader->wide), 1);
	return pm_take_terminated(&strings);
}

// Reads one value into the member of value that suits its form.
static void take_form(struct header_reader *reader, uint64_t form, struct pm_line_file *value)
{
	struct pm_cursor *c = &reader->c;
	switch (form) {
	case DW_FORM_string:
		value->name = pm_take_terminated(c);
		break;
	case DW_FORM_line_strp:
		value->name = take_string_in(reader, ".debug_line_str");
		break;
	case DW_FORM_strp:
		value->name = take_string_in(reader, ".debug_str");
		break;
	case DW_FORM_udata:
		value->folder = take_unsigned(c);
		break;
	case DW_FORM_data1:
		value->folder = pm_take_u8(c);
		break;
	case DW_FORM_data2:
		value->folder = pm_take_u16(c);
		break;
	case DW_FORM_data4:
		pm_take(c, 4, 1);
		break;
	case DW_FORM_data8:
		pm_take(c, 8, 1);
		break;
	case DW_FORM_data16:
		value->checksum = pm_take(c, 16, 1);
		break;
	case DW_FORM_block:
		pm_take(c, take_unsigned(c), 1);
		break;
	default:
		pm_take(c, UINT64_MAX, 1);
	}
}

// Version 5 describes the columns of each list before its entries.
static void take_described_list(struct header_reader *reader, struct pm_line_list *list)
{
	struct pm_cursor *c = &reader->c;
	uint8_t columns = pm_take_u8(c);
	const struct pm_cursor description = *c;
	for (unsigned i = 0; i < 2U * columns; i++)
		take_unsigned(c);
	for (uint64_t left = take_unsigned(c); left && columns && !c->overrun; left--) {
		struct pm_line_file entry = { .name.at = "" };
		struct pm_cursor column = description;
		for (unsigned i = 0; i < columns; i++) {
			uint64_t content = take_unsigned(&column);
			struct pm_line_file value = { .name.at = "" };
			take_form(reader, take_unsigned(&column), &value);
			if (content == DW_LNCT_path)
				entry.name = value.name;
			else if (content == DW_LNCT_directory_index)
				entry.folder = value.folder;
			else if (content == DW_LNCT_MD5)
				entry.checksum = value.checksum;
		}
		pm_push(list, entry);
	}
}

// Before version 5, lists count from 1 and end with an empty name.
static void take_terminated_list(struct pm_cursor *c, bool of_files, struct pm_line_list *list)
{
	struct pm_line_file entry = { .name.at = "" };
	while (pm_push(list, entry) && (entry.name = pm_take_terminated(c)).length) {
		if (of_files) {
			entry.folder = take_unsigned(c);
			take_unsigned(c); // time
			take_unsigned(c); // size
		}
	}
}

void pm_line_table_init(struct pm_line_table *table, const struct pm_elf *elf, uint64_t offset,
			const char *unit_folder)
{
	*table = (struct pm_line_table){ .unit_folder = unit_folder ?: "" };
	struct pm_cursor section = pm_elf_content(elf, pm_elf_section(elf, ".debug_line"));
	pm_take(&section, offset, 1);
	uint64_t size = pm_take_u32(&section);
	bool wide = size == UINT32_MAX;
	struct pm_cursor unit = pm_take_part(&section, wide ? pm_take_u64(&section) : size);
	table->version = pm_take_u16(&unit);
	if (table->version >= 5)
		pm_take(&unit, 2, 1); // sizes of addresses and segment selectors

	struct header_reader reader = { elf, pm_take_part(&unit, take_offset(&unit, wide)), wide };
	struct pm_cursor *c = &reader.c;
	table->instruction_size = pm_take_u8(c);
	pm_take(c, table->version >= 4 ? 2 : 1, 1); // operations per instruction, default is_stmt
	table->line_base = (int8_t)pm_take_u8(c);
	table->line_range = pm_take_u8(c);
	table->opcode_base = pm_take_u8(c);
	table->operand_counts = pm_take(c, table->opcode_base - 1U, 1);
	if (table->version >= 5) {
		take_described_list(&reader, &table->folders);
		take_described_list(&reader, &table->files);
	} else {
		take_terminated_list(c, false, &table->folders);
		take_terminated_list(c, true, &table->files);
	}
	if (!c->overrun && table->line_range && table->version >= 2 && table->version <= 5)
		table->program = unit;
}

void pm_line_table_deinit(struct pm_line_table *table)
{
	free(table->folders.at);
	free(table->files.at);
}

static void append_path(struct pm_buffer *path, struct pm_text part)
{
	if (part.length && part.at[0] == '/')
		path->count = 0;
	if (part.length && path->count && path->at[path->count - 1] != '/')
		pm_append_text(path, "/");
	pm_append(path, part.at, part.length);
}

const char *pm_line_table_path(struct pm_line_table *table, uint64_t file,
			       struct pm_strings *strings)
{
	if (file >= table->files.count || !table->files.at[file].name.length)
		return pm_empty;
	struct pm_line_file *entry = &table->files.at[file];
	if (!entry->path) {
		PM_AUTO_FREE struct pm_buffer path = { 0 };
		// In version 5, folder 0 is the unit's own.
		if (table->version < 5 || entry->folder)
			append_path(&path, (struct pm_text){ table->unit_folder,
							     strlen(table->unit_folder) });
		if (entry->folder < table->folders.count)
			append_path(&path, table->folders.at[entry->folder].name);
		append_path(&path, entry->name);
		entry->path = pm_intern_text(strings, (char *)path.at, path.count);
	}
	return entry->path;
}

struct row {
	uint64_t address;
	uint32_t file, line, discriminator;
};

enum effect {
	CHANGES_STATE,
	ADDS_ROW,
	ENDS_SEQUENCE
};

PM_INLINE enum effect run_extended(struct pm_cursor *c, struct row *row)
{
	struct pm_cursor operands = pm_take_part(c, take_unsigned(c));
	uint8_t opcode = pm_take_u8(&operands);
	if (opcode == DW_LNE_set_address)
		row->address = take_offset(&operands, pm_left(&operands) == sizeof(uint64_t));
	else if (opcode == DW_LNE_set_discriminator)
		row->discriminator = (uint32_t)take_unsigned(&operands);
	return opcode == DW_LNE_end_sequence ? ENDS_SEQUENCE : CHANGES_STATE;
}

PM_INLINE enum effect run_opcode(const struct pm_line_table *table, struct pm_cursor *c,
				 struct row *row)
{
	uint8_t opcode = pm_take_u8(c);
	if (opcode >= table->opcode_base) {
		unsigned advance = opcode - table->opcode_base;
		row->address += (uint64_t)(advance / table->line_range) * table->instruction_size;
		row->line += (uint32_t)(table->line_base + (int)(advance % table->line_range));
		return ADDS_ROW;
	}
	switch (opcode) {
	case 0:
		return run_extended(c, row);
	case DW_LNS_copy:
		return ADDS_ROW;
	case DW_LNS_advance_pc:
		row->address += pm_take_varint(c, false) * table->instruction_size;
		break;
	case DW_LNS_advance_line:
		row->line += (uint32_t)pm_take_varint(c, true);
		break;
	case DW_LNS_set_file:
		row->file = (uint32_t)pm_take_varint(c, false);
		break;
	case DW_LNS_const_add_pc:
		row->address += (uint64_t)((UINT8_MAX - table->opcode_base) / table->line_range) *
				table->instruction_size;
		break;
	case DW_LNS_fixed_advance_pc:
		row->address += pm_take_u16(c);
		break;
	default:
		for (unsigned i = 0; i < table->operand_counts[opcode - 1]; i++)
			pm_take_varint(c, false);
	}
	return CHANGES_STATE;
}

void pm_line_table_find(const struct pm_line_table *table, const uint64_t *addresses, size_t count,
			struct pm_source_line *lines)
{
	const struct row initial = { .file = 1, .line = 1 };
	struct row row = initial, previous = initial;
	struct pm_cursor c = table->program;
	bool in_sequence = false;
	// next is the first address at or after the previous row's.
	for (size_t next = 0, missing = count; missing && c.at < c.end;) {
		enum effect effect = run_opcode(table, &c, &row);
		if (effect == CHANGES_STATE)
			continue;
		if (!in_sequence)
			next = pm_is_discarded_address(row.address)
				       ? count
				       : pm_count_below(addresses, count, sizeof *addresses,
							row.address);
		for (; next < count && addresses[next] < row.address; next++) {
			if (!lines[next].found) {
				lines[next] =
					(struct pm_source_line){ true, previous.file, previous.line,
								 previous.discriminator };
				missing--;
			}
		}
		previous = row;
		row.discriminator = 0;
		in_sequence = effect == ADDS_ROW;
		if (!in_sequence)
			row = initial;
	}
}
