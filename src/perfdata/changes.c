#include "perfdata/changes.h"

#include <sys/mman.h>

bool pm_record_is_change(const struct pm_record *record)
{
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return !pm_is_from_guest(record);
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
		return true;
	default:
		return false; // not even EXIT: samples follow it
	}
}

static void take_path(struct pm_files *files, struct pm_cursor *c, struct pm_file_key *key,
		      struct pm_change *change)
{
	struct pm_text path = pm_take_text(c, pm_left(c));
	key->path = pm_intern_bytes(&files->profile->strings, path.at, path.length);
	change->file = pm_files_note(files, key, change->moment);
}

static void take_range(struct pm_change *change, uint64_t start, uint64_t size)
{
	change->start = start;
	change->end = start + PM_MIN(size, UINT64_MAX - start);
}

static void take_identity(struct pm_record *record, struct pm_file_key *key,
			  struct pm_change *change)
{
	struct pm_cursor *c = &record->body;
	if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		uint8_t size = pm_take_u8(c);
		pm_take(c, 3, 1);
		key->build_id = pm_build_id(pm_take(c, PM_BUILD_ID_SIZE, 1), size);
	} else {
		key->inode.major = pm_take_u32(c);
		key->inode.minor = pm_take_u32(c);
		key->inode.number = pm_take_u64(c);
		key->inode.generation = pm_take_u64(c);
	}
	change->access = pm_take_u32(c) & (PROT_READ | PROT_WRITE | PROT_EXEC);
	change->access |= pm_take_u32(c) & MAP_SHARED ? PM_ACCESS_SHARED : 0;
}

static void take_map(struct pm_files *files, struct pm_record *record, struct pm_change *change)
{
	struct pm_cursor *c = &record->body;
	change->pid = (int32_t)pm_take_u32(c);
	change->tid = (int32_t)pm_take_u32(c);
	uint64_t start = pm_take_u64(c);
	take_range(change, start, pm_take_u64(c));
	change->offset = pm_take_u64(c);
	struct pm_file_key key = { 0 };
	if (record->type == PERF_RECORD_MMAP2)
		take_identity(record, &key, change);
	take_path(files, c, &key, change);
	if (pm_cpu_mode(record) == PERF_RECORD_MISC_KERNEL || change->pid == -1)
		change->kind = PM_CHANGE_KERNEL_MAP;
	else if (record->misc & PERF_RECORD_MISC_MMAP_DATA)
		change->kind = PM_CHANGE_DATA_MAP;
}

static void take_ksymbol(struct pm_files *files, struct pm_cursor *c, struct pm_change *change)
{
	uint64_t start = pm_take_u64(c);
	take_range(change, start, pm_take_u32(c));
	pm_take_u16(c); // type
	bool gone = pm_take_u16(c) & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
	change->kind = gone ? PM_CHANGE_KSYMBOL_GONE : PM_CHANGE_KSYMBOL;
	take_path(files, c, &(struct pm_file_key){ 0 }, change);
}

static void take_comm(struct pm_files *files, struct pm_record *record, struct pm_change *change)
{
	struct pm_cursor *c = &record->body;
	change->kind =
		record->misc & PERF_RECORD_MISC_COMM_EXEC ? PM_CHANGE_EXEC : PM_CHANGE_RENAME;
	change->pid = (int32_t)pm_take_u32(c);
	change->tid = (int32_t)pm_take_u32(c);
	struct pm_text comm = pm_take_text(c, pm_left(c));
	change->comm = pm_intern_text(&files->profile->strings, comm.at, comm.length);
}

static void take_fork(struct pm_record *record, struct pm_change *change)
{
	struct pm_cursor *c = &record->body;
	change->kind =
		record->misc & PERF_RECORD_MISC_FORK_EXEC ? PM_CHANGE_LISTED_TASK : PM_CHANGE_FORK;
	change->pid = (int32_t)pm_take_u32(c);
	change->parent_pid = (int32_t)pm_take_u32(c);
	change->tid = (int32_t)pm_take_u32(c);
	change->parent_tid = (int32_t)pm_take_u32(c);
}

bool pm_change_decode(struct pm_files *files, struct pm_record record, uint64_t moment,
		      struct pm_change *change)
{
	*change = (struct pm_change){ .moment = moment };
	if (record.type == PERF_RECORD_KSYMBOL)
		take_ksymbol(files, &record.body, change);
	else if (record.type == PERF_RECORD_COMM)
		take_comm(files, &record, change);
	else if (record.type == PERF_RECORD_FORK)
		take_fork(&record, change);
	else
		take_map(files, &record, change);
	return !record.body.overrun;
}
