// Part of perfmill.h: profiles for compilers and BOLT.
//
// pm_fdo_read() counts where one binary ran, by AutoFDO's rules, and pm_fdo_write() turns the
// counts into a profile. A struct pm_fdo belongs to one thread at a time.
#ifndef PERFMILL_FDO_H
#define PERFMILL_FDO_H

struct pm_fdo;

struct pm_fdo_options {
	size_t size;
	// The ELF file that ran. Only the format "counts" can do without.
	const char *binary;
	// A Perl-compatible regular expression for the recorded paths that are the binary, whatever
	// their build ids. Default: those with its build id and, of those with none, with its name.
	const char *match;
	// A count file to add the inputs to. Unlike them, it may be replaced by the output.
	const char *running_total;
	// A repeated newest branch is dropped if it jumps back further than this. Default: 4096.
	uint64_t duplicate_stride;
};

// Adds up recordings and count files. Of read_options, which may be NULL like options, those that
// need stacks are refused. It is no error if nothing matches, until the counts are written.
struct pm_error *pm_fdo_read(const char *const *paths, size_t count,
			     const struct pm_read_options *read_options,
			     const struct pm_fdo_options *options, struct pm_fdo **out);
// Counts for every binary with a recorded build id, in one pass, and makes a new folder with a file
// BUILD_ID.counts for each that ran. Profiles among the inputs are passed over. out gets only the
// warnings, and the two numbers of samples.
struct pm_error *pm_fdo_write_builds(const char *const *paths, size_t count,
				     const struct pm_read_options *read_options, const char *folder,
				     struct pm_fdo **out);
void pm_fdo_destroy(struct pm_fdo *fdo);

// Offsets in the binary's file or, for the kernel or a module, from the start of its code.
struct pm_fdo_count {
	// A range's first byte and that of its closing branch; a branch's source and target; or an
	// address, twice.
	uint64_t from, to;
	uint64_t count; // like every sum here, it stops at INT64_MAX
};

// In order of from, then to.
struct pm_fdo_map {
	const struct pm_fdo_count *at;
	size_t count;
};

// Why a range between two branches is not counted.
enum pm_fdo_drop {
	PM_FDO_WRONG_PATH, // the CPU only speculated that way
	PM_FDO_DUPLICATE,  // the CPU repeated its newest branch
	PM_FDO_BACKWARD,   // it ends before it begins
	PM_FDO_TOO_LONG,   // over 1 MiB
	PM_FDO_UNMAPPED,   // it ends outside all known code
	PM_FDO_GAP,	   // its branch stack has an empty entry between real ones
	PM_FDO_DROP_REASONS
};

struct pm_fdo_counts {
	struct pm_fdo_map ranges, addresses, branches;
	// Where ranges begin or, if there are none, the addresses. Ascending and distinct.
	const uint64_t *sampled;
	size_t sampled_count;
	// The sum over the ranges of count times bytes, and of count alone. Without ranges, both
	// are the sum over the addresses.
	uint64_t total_count, total_samples;

	uint64_t samples, matched_samples; // all that were selected, and those in the binary
	bool matched_by_name;		   // some were, for lack of a recorded build id
	uint64_t dropped[PM_FDO_DROP_REASONS];
};

const struct pm_fdo_counts *pm_fdo_counts(const struct pm_fdo *fdo);
// "wrong path" and so on.
const char *pm_fdo_drop_name(enum pm_fdo_drop reason);
// One line each, or NULL past the last. Writing may add more.
const char *pm_fdo_warning(const struct pm_fdo *fdo, size_t index);

// Of struct pm_format, the last two members do not apply.
const struct pm_format *pm_fdo_format(size_t index);
// The format called name or, if name is NULL, the one that path's ending implies.
struct pm_error *pm_fdo_format_find(const char *name, const char *path,
				    const struct pm_format **out);

// Which endings to cut from names, so that the parts and clones of a function add up.
enum pm_fdo_suffixes {
	PM_FDO_CLONE_SUFFIXES,	  // the selected ones, and GCC's such as .isra.0
	PM_FDO_SELECTED_SUFFIXES, // .cold, .llvm.N and .__part.N
	PM_FDO_ALL_SUFFIXES,
	PM_FDO_NO_SUFFIXES,
};

struct pm_fdo_write_options {
	size_t size;
	const char *format;   // default: from the path's ending
	bool ignore_branches; // use the addresses even if there are ranges
	// For llvm and gcov: leave out functions with no more than this share of total_count. Those
	// with a count of 10 or less are always left out.
	double threshold;
	enum pm_fdo_suffixes suffixes; // for llvm; GCC needs them all cut
	// For gcov. The GCC that will read it is by default the one that built the binary, or the
	// nearest that reads gcov_version, which is 1, 2 or 3 if given.
	unsigned gcc_version, gcov_version;
	bool allow_empty; // if the binary has too few samples, warn and write no functions
};

struct pm_fdo_written {
	size_t functions;    // 0 for counts, which names none
	size_t undescribed;  // sampled functions that are left out for lack of debug info
	bool from_branches;  // rather than from the addresses
	bool flow_sensitive; // Clang's discriminators are, which llvm-profdata must be told
	unsigned gcc_version, gcov_version; // for gcov
};

// As pm_profile_write(). A profile that would be empty is an error that says why. written may be
// NULL, and what it is given lasts until the next write.
struct pm_error *pm_fdo_write(struct pm_fdo *fdo, const char *path,
			      const struct pm_fdo_write_options *options,
			      const struct pm_fdo_written **written);

#endif
