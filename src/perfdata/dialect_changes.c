#include "perfdata/dialect_changes.h"

#define MMAP2_PROTECTION_OFFSET 56
// simpleperf's mark on the map that it makes up for a method that ART has compiled.
#define PROT_COMPILED_METHOD 0x4000

static bool is_compiled_method(struct pm_record record)
{
	pm_take(&record.body, MMAP2_PROTECTION_OFFSET, 1);
	return record.type == PERF_RECORD_MMAP2 && pm_take_u32(&record.body) & PROT_COMPILED_METHOD;
}

// Afterwards an offset in the image, plus the shift, is an address among the file's symbols.
static void place_symbols(struct pm_dialect_file *listed, struct pm_change *change)
{
	if (listed->placement == PM_PLACED_BY_ADDRESS) {
		listed->embedded.shift = 0;
		change->offset = change->start;
	} else if (listed->placement == PM_PLACED_BY_MAP && change->kind != PM_CHANGE_DATA_MAP) {
		listed->embedded.shift -=
			change->kind == PM_CHANGE_KERNEL_MAP ? change->start : change->offset;
		listed->placement = PM_PLACED_BY_OFFSET;
	}
}

static void amend_kernel(const struct pm_dialect *dialect, const char *path,
			 struct pm_change *change)
{
	if (dialect->kind == PM_DIALECT_HIPERF) {
		// Its one map holds all kernel code, though some of its records give no range.
		change->start = change->offset = 0;
		change->end = UINT64_MAX;
	} else if (strcmp(path, PM_KERNEL_PATH) != 0) {
		change->offset = change->start; // of the symbol that ends the path
	}
}

static bool amend_map(struct pm_dialect *dialect, struct pm_mapped_file *file,
		      struct pm_record record, struct pm_change *change)
{
	bool is_hiperf = dialect->kind == PM_DIALECT_HIPERF;
	// The services of the HongMeng kernel have address spaces of their own.
	if (is_hiperf && change->kind == PM_CHANGE_KERNEL_MAP && change->pid > 0)
		change->kind = PM_CHANGE_CODE_MAP;
	bool in_kernel = change->kind == PM_CHANGE_KERNEL_MAP;
	if (in_kernel && pm_is_kernel_path(file->key.path)) {
		amend_kernel(dialect, file->key.path, change);
		return true;
	}
	struct pm_dialect_file *listed = pm_table_find(&dialect->files, file->key.path);
	// HiPerf's modules have bare names, and simpleperf's map for BPF would hide the kernel.
	if (!listed)
		return !in_kernel || (!is_hiperf && change->start);
	if (!is_hiperf && is_compiled_method(record))
		listed->placement = PM_PLACED_BY_ADDRESS;
	place_symbols(listed, change);
	// Interpreted frames point into bytecode, which is mapped as data.
	file->anonymous = false;
	change->kind = in_kernel ? PM_CHANGE_KERNEL_MAP : PM_CHANGE_CODE_MAP;
	return true;
}

bool pm_dialect_amend(struct pm_dialect *dialect, struct pm_files *files, struct pm_record record,
		      struct pm_change *change)
{
	if (record.type == PERF_RECORD_MMAP || record.type == PERF_RECORD_MMAP2)
		return amend_map(dialect, &files->mapped.at[change->file], record, change);
	// HiPerf lists a process's maps when it first meets it, which may be before these records.
	if (dialect->kind == PM_DIALECT_HIPERF && change->kind == PM_CHANGE_EXEC)
		change->kind = PM_CHANGE_RENAME;
	else if (dialect->kind == PM_DIALECT_HIPERF && change->kind == PM_CHANGE_FORK)
		change->kind = PM_CHANGE_LISTED_TASK;
	return true;
}
