// What a recording says about the machine that it came from and the code that ran there.
#ifndef PM_PROFILE_IMAGE_H
#define PM_PROFILE_IMAGE_H

#include "base/cursor.h"
#include "perfmill.h"

// perf keeps no more of a longer id.
#define PM_BUILD_ID_SIZE 20
#define PM_BUILD_ID_TEXT_SIZE (2 * PM_BUILD_ID_SIZE + 1)

// Zero-padded. A size of 0 means that there is none.
struct pm_build_id {
	uint8_t bytes[PM_BUILD_ID_SIZE];
	uint32_t size;
};

struct pm_build_id pm_build_id(const void *bytes, size_t size);
// Old recordings do not store the size, so padding does not count.
bool pm_build_id_equal(const struct pm_build_id *a, const struct pm_build_id *b);
// Returns false, and no id, unless text is hexadecimal bytes.
bool pm_build_id_parse(struct pm_text text, struct pm_build_id *id);
// Returns text.
const char *pm_build_id_text(const struct pm_build_id *id, char text[PM_BUILD_ID_TEXT_SIZE]);

// One input. Its strings are interned, and empty where unknown.
struct pm_source {
	const char *name;
	const char *directory; // of a recording in the directory layout
	const char *hostname, *kernel_release;
	struct pm_build_id kernel_build_id;
	uint64_t identity;     // in a store; 0 if it has none
	bool processed;	       // by quipper, which put its records in order and joined its maps
	const char *kallsyms;  // a copy that the input carries, or NULL
	int64_t saved_unix_ns; // the recording had ended by then; 0 if unknown
	// Unix time less the samples' time: exact if recorded, otherwise no less than the truth.
	// 0 if unknown.
	int64_t clock_offset_ns;
	uint64_t last_time; // of the samples so far
	bool monotonic_clock;
	bool perf_clock; // perf recorded it, on its default clock
};

// What the user calls it.
static inline const char *pm_source_label(const struct pm_source *source)
{
	return *source->directory ? source->directory : source->name;
}

// All zeros where the recording does not say.
struct pm_inode {
	uint32_t major, minor;
	uint64_t number, generation;
};

enum pm_image_kind {
	// An offset is one in the file.
	PM_IMAGE_FILE,
	PM_IMAGE_VDSO,
	PM_IMAGE_JITDUMP,
	// An offset is the run-time address.
	PM_IMAGE_JIT, // a process's anonymous code
	PM_IMAGE_KERNEL,
	PM_IMAGE_MODULE,
	PM_IMAGE_KSYMBOL, // one function, such as a BPF program, which path names
	PM_IMAGE_DATA,	  // anonymous memory, or lost samples
	// Not code.
	PM_IMAGE_UNKNOWN,
	PM_IMAGE_TRUNCATED, // an offset is from pm_stop_offset()
	PM_IMAGE_HIDDEN,
};

// Every profile starts with these.
enum {
	PM_UNKNOWN_IMAGE,
	PM_TRUNCATED_IMAGE,
	PM_HIDDEN_IMAGE,
	PM_FIRST_REAL_IMAGE
};

// Images that are known by their path alone, kept apart by how they came to be so.
enum {
	PM_OF_TEXT = -1,
	PM_OF_PPROF = -2,
	PM_OF_OTHER_HOST = -3,
	PM_OF_DATABASE = -4,
};

// Images with equal keys hold the same code. Members that do not matter to a kind are zero.
struct pm_image_key {
	const char *path;		// interned bytes
	const struct pm_source *source; // NULL where the build id alone identifies the code
	struct pm_inode inode;
	struct pm_build_id build_id;
	uint64_t anchor; // the address of the kernel's anchor_symbol, or of a module's start
	uint64_t born;	 // of the process that generated the code; 0 if before the recording
	int32_t pid;	 // of that process, or one of the values above
	uint16_t kind;
	uint16_t overwritten; // its file was written again while the recording went on
};

struct pm_embedded_symbol {
	uint64_t start, limit; // it also ends where the next one starts
	const char *name;
};

// The symbols that an input carries for an image, in any order. They live as long as the profile.
struct pm_embedded {
	const struct pm_embedded_symbol *symbols;
	size_t count;
	uint64_t shift;	      // from an offset in the image to their addresses
	bool excludes_binary; // where its code lay is not known
	bool starts_early;    // each symbol is given from one byte before its start
};

struct pm_image {
	struct pm_object object; // first, so that it leads back to its image
	struct pm_image_key key;
	uint32_t id;
	int32_t pid;			// the first process to map it
	struct pm_inode inode;		// as that process saw it
	const struct pm_source *source; // the first to map it
	struct pm_embedded embedded;
	const char *anchor_symbol;
	uint64_t text_end;		  // of the kernel, whose start-up code lies further on
	bool is_program;		  // rather than a library
	bool symbolized, has_given_names; // some location of it was looked up, or came with names
	bool has_successor; // a later process with its pid generated code, and so has its map
	const struct pm_image *jitdump; // of generated code, if its runtime wrote one
	// The offsets that were mapped, and what the first mapping added to make them addresses.
	uint64_t first_offset, end_offset, bias;
};

#define PM_KERNEL_PATH "[kernel.kallsyms]"
#define PM_ALL_SYMBOL_FLAGS 0xf

// An image as one process had it mapped, for outputs that keep run-time addresses.
struct pm_mapping {
	const struct pm_image *image; // NULL if it only stands in for a program
	const char *name, *build_id;  // as they are shown; build_id may be NULL for the image's
	uint64_t start, limit, offset;
	uint64_t bias; // an address less its offset in the image
	bool imported; // from pprof, with its has_functions and so on as bits
	uint8_t symbol_flags;
};

static inline bool pm_image_in_kernel(const struct pm_image *image)
{
	return image->key.kind >= PM_IMAGE_KERNEL && image->key.kind <= PM_IMAGE_KSYMBOL;
}

static inline bool pm_image_is_code(const struct pm_image *image)
{
	return image->id >= PM_FIRST_REAL_IMAGE;
}

// The root of a truncated stack says why it stops and, if an image is to blame, in which.
static inline uint64_t pm_stop_offset(enum pm_stop_reason reason, uint64_t image)
{
	bool blamed = reason >= PM_STOP_NO_UNWIND_DATA && reason <= PM_STOP_BINARY_MISMATCH;
	return (blamed ? image << 32 : 0) | reason;
}

// Made at run time, whether or not `perf inject` has turned it into files since.
bool pm_image_is_generated(const struct pm_image *image);
void pm_image_note_mapping(struct pm_image *image, uint64_t start, uint64_t end, uint64_t offset);

#endif
