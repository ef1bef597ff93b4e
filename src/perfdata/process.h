// The address spaces that one pid has had, and what each mapping does to them.
#ifndef PM_PERFDATA_PROCESS_H
#define PM_PERFDATA_PROCESS_H

#include "perfdata/mappings.h"

struct pm_space_version {
	uint64_t since;
	pm_space space;
	// A sample taken inside execve() was interrupted in the program that called it.
	pm_space before_exec;
	// If laid out by process: the moment of the last fork or exec, and the program.
	uint64_t run_start;
	uint32_t main_mapping;
};

// The program that a pid is running now.
struct pm_incarnation {
	uint64_t born; // 0 if before the recording
	const struct pm_image *program;
	struct pm_image *generated;
	struct pm_mapping_state mappings;
	// For text on huge pages: the last file that was mapped, and anonymous code right after it.
	uint32_t last_file;
	uint64_t last_file_end, last_file_bias, anonymous_start, anonymous_end;
};

struct pm_process {
	int32_t key; // pid
	PM_VECTOR(struct pm_space_version) versions;
	struct pm_incarnation now;
	struct pm_image *last_generated; // by any of its programs
	bool has_mapped;
};

struct pm_mapper {
	struct pm_files *files;
	struct pm_spaces *spaces;
	bool timed; // moments are times
};

// parent may be NULL.
void pm_process_fork(struct pm_process *child, const struct pm_process *parent, uint64_t moment,
		     uint64_t born);
void pm_process_exec(struct pm_process *process, uint64_t moment, uint64_t born);
// Starts another run of the process with the maps that it has.
void pm_process_restart(struct pm_process *process, uint64_t moment);
void pm_process_map(struct pm_process *process, const struct pm_mapper *mapper,
		    const struct pm_change *change);
void pm_kernel_map(struct pm_process *kernel, const struct pm_mapper *mapper,
		   const struct pm_change *change);

#endif
