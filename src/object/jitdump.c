#include "object/jitdump.h"

#include "base/file.h"
#include "base/sort.h"

#include <ctype.h>
#include <sys/mman.h>

#define MAGIC 0x4a695444
#define FLAG_HARDWARE_CLOCK 1
// V8 fills the header's padding with this. It adds to its lines' addresses the size of the ELF
// header that `perf inject` would put before the code.
#define V8_PADDING 0xdeadbeef
#define V8_LINE_SHIFT 64

enum record_kind {
	CODE_LOAD,
	CODE_MOVE,
	CODE_LINES
};

struct function {
	uint64_t offset, size; // of its code in the dump
	uint64_t address;      // that its lines count from
	uint64_t time;
	struct pm_text name;
	struct pm_cursor lines;
};

struct placement {
	uint64_t start, end, time;
	uint64_t reach; // the greatest end up to here
	size_t function;
};

struct function_number {
	uint64_t key;
	size_t function;
};

struct pm_jitdump {
	void *bytes;
	size_t size;
	bool timed;
	uint32_t machine;
	uint64_t line_shift;
	PM_VECTOR(struct function) functions;	// by offset
	PM_VECTOR(struct placement) placements; // by start
	PM_TABLE(struct function_number) numbers;
};

static void place(struct pm_jitdump *dump, size_t function, uint64_t address, uint64_t time)
{
	uint64_t end = address + dump->functions.at[function].size;
	pm_push(&dump->placements, (struct placement){ address, end, time, end, function });
}

static void read_load(struct pm_jitdump *dump, struct pm_cursor *c, uint64_t time,
		      struct pm_cursor lines)
{
	pm_take(c, 2, sizeof(uint64_t)); // pid and tid, address in the mapping
	uint64_t address = pm_take_u64(c), size = pm_take_u64(c), number = pm_take_u64(c);
	struct function function = { .size = size,
				     .address = address + dump->line_shift,
				     .time = time };
	function.name = pm_take_terminated(c);
	function.offset = (uint64_t)(c->at - (const uint8_t *)dump->bytes);
	function.lines = pm_take_u64(&lines) == address ? lines : pm_cursor(NULL, 0, false);
	struct function_number *numbered = pm_table_get(&dump->numbers, number);
	if (!numbered || !pm_take(c, size, 1) || c->overrun || !pm_push(&dump->functions, function))
		return;
	numbered->function = dump->functions.count;
	place(dump, numbered->function - 1, address, time);
}

static void read_move(struct pm_jitdump *dump, struct pm_cursor *c, uint64_t time)
{
	pm_take(c, 3, sizeof(uint64_t)); // pid and tid, address in the mapping, old address
	uint64_t address = pm_take_u64(c);
	pm_take_u64(c); // size
	const struct function_number *numbered = pm_table_find(&dump->numbers, pm_take_u64(c));
	if (numbered && numbered->function && !c->overrun)
		place(dump, numbered->function - 1, address, time);
}

// The last record is cut off if the runtime was killed.
static void read_records(struct pm_jitdump *dump, struct pm_cursor *c)
{
	const struct pm_cursor no_lines = pm_cursor(NULL, 0, false);
	for (struct pm_cursor lines = no_lines;;) {
		uint32_t kind = pm_take_u32(c);
		uint64_t size = pm_take_u32(c);
		struct pm_cursor record = pm_take_part(c, size - 2 * sizeof(uint32_t));
		uint64_t time = pm_take_u64(&record);
		if (record.overrun)
			return;
		if (kind == CODE_LINES) {
			lines = record;
		} else if (kind == CODE_LOAD) {
			read_load(dump, &record, time, lines);
			lines = no_lines;
		} else if (kind == CODE_MOVE) {
			read_move(dump, &record, time);
		}
	}
}

static int by_start(const void *left, const void *right)
{
	const struct placement *a = left, *b = right;
	return PM_COMPARE(a->start, b->start) ?: PM_COMPARE(a->function, b->function);
}

static bool read_dump(struct pm_jitdump *dump, bool same_clock)
{
	struct pm_cursor file = pm_cursor(dump->bytes, dump->size, false), header = file;
	uint32_t magic = pm_take_u32(&header);
	file.swap = header.swap = magic != MAGIC;
	pm_take_u32(&header); // version
	pm_take(&file, pm_take_u32(&header), 1);
	dump->machine = pm_take_u32(&header);
	dump->line_shift = pm_take_u32(&header) == V8_PADDING ? V8_LINE_SHIFT : 0;
	pm_take(&header, 3, sizeof(uint32_t)); // pid, time
	dump->timed = !(pm_take_u64(&header) & FLAG_HARDWARE_CLOCK) && same_clock;
	if (header.overrun || (header.swap && __builtin_bswap32(magic) != MAGIC))
		return false;
	read_records(dump, &file);
	pm_table_deinit(&dump->numbers);
	pm_sort(&dump->placements, by_start);
	struct placement *placements = dump->placements.at;
	for (size_t i = 1; i < dump->placements.count; i++)
		placements[i].reach = PM_MAX(placements[i].end, placements[i - 1].reach);
	return true;
}

struct pm_jitdump *pm_jitdump_open(int fd, bool same_clock)
{
	struct stat status;
	struct pm_jitdump *dump = fstat(fd, &status) == 0 ? PM_NEW(struct pm_jitdump, 1) : NULL;
	if (!dump)
		return NULL;
	dump->size = (size_t)status.st_size;
	dump->bytes = mmap(NULL, dump->size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (dump->bytes != MAP_FAILED && read_dump(dump, same_clock))
		return dump;
	pm_jitdump_destroy(dump);
	return NULL;
}

void pm_jitdump_destroy(struct pm_jitdump *dump)
{
	if (!dump)
		return;
	if (dump->bytes != MAP_FAILED)
		munmap(dump->bytes, dump->size);
	free(dump->functions.at);
	free(dump->placements.at);
	free(dump);
}

static bool same_name(const struct pm_jitdump *dump, size_t function, size_t other)
{
	return strcmp(dump->functions.at[function].name.at, dump->functions.at[other].name.at) == 0;
}

struct pm_jit_code pm_jitdump_find(const struct pm_jitdump *dump, uint64_t address, uint64_t time)
{
	struct pm_jit_code code = { .until = UINT64_MAX };
	const struct placement *latest = NULL;
	for (size_t i = pm_count_up_to(&dump->placements, start, address);
	     i-- && dump->placements.at[i].reach > address;) {
		const struct placement *placement = &dump->placements.at[i];
		if (placement->end <= address)
			continue;
		if (!dump->timed && latest &&
		    !same_name(dump, latest->function, placement->function))
			return code;
		if (dump->timed && placement->time > time)
			code.until = PM_MIN(code.until, placement->time);
		else if (!latest || placement->time > latest->time)
			latest = placement;
	}
	if (latest) {
		code.offset =
			dump->functions.at[latest->function].offset + (address - latest->start);
		code.since = dump->timed ? latest->time : 0;
	}
	return code;
}

bool pm_jitdump_function(const struct pm_jitdump *dump, uint64_t offset,
			 struct pm_jit_function *function)
{
	size_t position = pm_count_up_to(&dump->functions, offset, offset);
	if (!position)
		return false;
	const struct function *found = &dump->functions.at[position - 1];
	*function = (struct pm_jit_function){
		.offset = found->offset,
		.address = found->address - dump->line_shift,
		.time = found->time,
		.code = pm_cursor((const uint8_t *)dump->bytes + found->offset, found->size, false),
		.name = found->name,
		.machine = dump->machine,
	};
	return offset - found->offset < found->size;
}

static void find_line(const struct function *function, uint64_t offset, struct pm_strings *strings,
		      struct pm_line *line)
{
	uint64_t address = function->address + (offset - function->offset), nearest = 0;
	struct pm_cursor c = function->lines;
	struct pm_text file = { "", 0 }, nearest_file = file;
	for (uint64_t left = pm_take_u64(&c); left; left--) {
		uint64_t start = pm_take_u64(&c);
		uint32_t number = pm_take_u32(&c);
		pm_take_u32(&c); // discriminator
		struct pm_text name = pm_take_terminated(&c);
		if (c.overrun)
			break;
		if (!pm_text_is(name, "\xff")) // which repeats the last name
			file = name;
		if (start <= address && start >= nearest) {
			nearest = start;
			nearest_file = file;
			line->line = number;
		}
	}
	// Some versions of V8 write stray memory in place of the name.
	for (size_t i = 0; i < nearest_file.length; i++)
		if (iscntrl((unsigned char)nearest_file.at[i]))
			return;
	line->file = pm_intern_text(strings, nearest_file.at, nearest_file.length);
}

void pm_jitdump_answer(const struct pm_jitdump *dump, struct pm_queries *queries, bool with_lines)
{
	for (size_t i = 0; i < queries->count; i++) {
		uint64_t offset = queries->addresses[i];
		size_t position = pm_count_up_to(&dump->functions, offset, offset);
		const struct function *function = &dump->functions.at[position - 1];
		struct pm_line *line = queries->locations[i]->lines;
		if (function->name.length)
			pm_name_line(queries->symbolizer, line, function->name);
		if (with_lines)
			find_line(function, offset, &queries->symbolizer->profile->strings, line);
	}
}
