// simpleperf's list of files and their symbols, which has an older encoding and one in protobuf.
#include "base/protobuf_reader.h"
#include "perfdata/simpleperf.h"

#define NO_OFFSET UINT64_MAX

enum file_type {
	KERNEL,
	MODULE,
	ELF,
	DEX,
};

enum file_field {
	FILE_PATH = 1,
	FILE_TYPE,
	FILE_TEXT_ADDRESS,
	FILE_SYMBOL,
	FILE_ELF = 6,
	FILE_MODULE,
};

enum symbol_field {
	SYMBOL_START = 1,
	SYMBOL_SIZE,
	SYMBOL_NAME,
};

struct file {
	struct pm_metadata *metadata;
	struct pm_text path;
	uint64_t type;
	// The offset is in the file or, for a module, in its memory.
	uint64_t text_address, text_offset;
	struct pm_symbol_list symbols;
};

// Returns false if the entry is damaged.
typedef bool file_decoder(struct file *file, struct pm_cursor entry);

static void add_symbol(struct file *file, uint64_t start, uint64_t size, struct pm_text name)
{
	// The kernel's list has "name [module]" for those of modules.
	const char *module = file->type == KERNEL ? memmem(name.at, name.length, " [", 2) : NULL;
	const char *interned = pm_intern_text(file->metadata->strings, name.at,
					      module ? (size_t)(module - name.at) : name.length);
	if (size)
		pm_push(&file->symbols, (struct pm_embedded_symbol){
						start, start + PM_MIN(size, ~start), interned });
}

static bool decode_plain(struct file *file, struct pm_cursor c)
{
	file->path = pm_take_terminated(&c);
	file->type = pm_take_u32(&c);
	file->text_address = pm_take_u64(&c);
	for (uint32_t left = pm_take_u32(&c); left && !c.overrun; left--) {
		uint64_t start = pm_take_u64(&c), size = pm_take_u32(&c);
		add_symbol(file, start, size, pm_take_terminated(&c));
	}
	if ((file->type == ELF || file->type == MODULE) && pm_left(&c))
		file->text_offset = pm_take_u64(&c);
	return !c.overrun;
}

static struct pm_text text_of(struct pm_field field)
{
	return pm_take_text(&field.bytes, pm_left(&field.bytes));
}

static bool decode_symbol(struct file *file, struct pm_cursor c)
{
	uint64_t start = 0, size = 0;
	struct pm_text name = { "", 0 };
	PM_EACH_FIELD(field, &c) {
		if (field.number == SYMBOL_START)
			start = field.value;
		else if (field.number == SYMBOL_SIZE)
			size = field.value;
		else if (field.number == SYMBOL_NAME)
			name = text_of(field);
	}
	add_symbol(file, start, size, name);
	return !c.overrun;
}

// The message for an ELF file or a module has just this field, or none for 0.
static uint64_t decode_offset(struct pm_cursor c)
{
	struct pm_field field;
	return pm_take_field(&c, &field) && field.number == 1 ? field.value : 0;
}

static bool decode_protobuf(struct file *file, struct pm_cursor c)
{
	PM_EACH_FIELD(field, &c) {
		if (field.number == FILE_PATH)
			file->path = text_of(field);
		else if (field.number == FILE_TYPE)
			file->type = field.value;
		else if (field.number == FILE_TEXT_ADDRESS)
			file->text_address = field.value;
		else if (field.number == FILE_ELF || field.number == FILE_MODULE)
			file->text_offset = decode_offset(field.bytes);
		else if (field.number == FILE_SYMBOL && !decode_symbol(file, field.bytes))
			return false;
	}
	return !c.overrun;
}

static void list(const struct file *file)
{
	struct pm_strings *strings = file->metadata->strings;
	struct pm_dialect_file listed = { .key = pm_intern_bytes(strings, file->path.at,
								 file->path.length) };
	bool has_offset = file->text_offset != NO_OFFSET;
	if (file->type == ELF || file->type == MODULE) {
		listed.placement =
			file->type == ELF && has_offset ? PM_PLACED_BY_OFFSET : PM_PLACED_BY_MAP;
		listed.embedded.shift = file->text_address - (has_offset ? file->text_offset : 0);
	} else if (file->type != DEX) {
		listed.placement = PM_PLACED_BY_ADDRESS;
	}
	if (file->type == KERNEL)
		listed.key = pm_intern(strings, PM_KERNEL_PATH);
	pm_dialect_list_file(&file->metadata->dialect, strings, listed, &file->symbols);
}

static bool read_files(struct pm_metadata *metadata, struct pm_cursor c, file_decoder *decode)
{
	bool whole = !c.overrun;
	while (whole && pm_left(&c)) {
		struct file file = { .metadata = metadata,
				     .path.at = "",
				     .text_offset = NO_OFFSET };
		whole = decode(&file, pm_take_part(&c, pm_take_u32(&c)));
		if (whole)
			list(&file);
		free(file.symbols.at);
	}
	return whole;
}

bool pm_simpleperf_read_files(struct pm_metadata *metadata, struct pm_cursor body)
{
	return read_files(metadata, body, decode_plain);
}

bool pm_simpleperf_read_protobuf_files(struct pm_metadata *metadata, struct pm_cursor body)
{
	return read_files(metadata, body, decode_protobuf);
}
