// One compilation unit's DWARF line table, versions 2 to 5.
//
// The program is run straight against the sorted addresses. libdw would store and sort every row
// first, and would mix in those of discarded functions, which all start at address 0.
#ifndef PM_OBJECT_LINE_TABLE_H
#define PM_OBJECT_LINE_TABLE_H

#include "base/intern.h"
#include "object/elf_file.h"

struct pm_line_file {
	struct pm_text name;
	uint64_t folder;
	const uint8_t *checksum; // MD5, or NULL
	const char *path;	 // interned on first use
};

struct pm_line_list {
	struct pm_line_file *at;
	size_t count, capacity;
};

struct pm_line_table {
	struct pm_cursor program;
	const uint8_t *operand_counts;
	uint16_t version;
	uint8_t instruction_size, line_range, opcode_base;
	int8_t line_base;
	const char *unit_folder;
	struct pm_line_list folders, files;
};

struct pm_source_line {
	bool found;
	uint32_t file, line, discriminator;
};

// elf's debug sections must be uncompressed. A damaged table comes out empty.
void pm_line_table_init(struct pm_line_table *table, const struct pm_elf *elf, uint64_t offset,
			const char *unit_folder);
void pm_line_table_deinit(struct pm_line_table *table);
// Fills in lines, which start zeroed, for count sorted addresses.
void pm_line_table_find(const struct pm_line_table *table, const uint64_t *addresses, size_t count,
			struct pm_source_line *lines);
// Empty if there is no such file.
const char *pm_line_table_path(struct pm_line_table *table, uint64_t file,
			       struct pm_strings *strings);

// Linkers give this to the debug info of code that they dropped.
static inline bool pm_is_discarded_address(uint64_t address)
{
	return address <= 1 || address >= UINT64_MAX - 1 || address - (UINT32_MAX - 1) <= 1;
}

#endif
