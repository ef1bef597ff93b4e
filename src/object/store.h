// The store that `perfmill archive` fills and --symbol-dir reads. Any thread may use it.
//
//	.build-id/XX/REST/{elf,debug,kallsyms}	shared by all hosts; split DWARF lies beside these
//	recordings/IDENTITY/NAME.ENDING		what no build id in that recording identifies
//
// Users keep stores, so these names, and what is hashed to make them, must never change.
#ifndef PM_OBJECT_STORE_H
#define PM_OBJECT_STORE_H

#include "object/finder.h"

// What tells a recording from all others, however it is copied, renamed or compressed.
uint64_t pm_store_identity(const char *hostname, struct pm_cursor first_sample);

// The endings of an image's entries.
#define PM_STORED_ID "id" // the build id that the recording lacks, as text
#define PM_STORED_CODE "code"
#define PM_STORED_DEBUG "debug"
#define PM_STORED_SYMBOLS "symbols" // a perf map, or lines of kallsyms

// The first of the finder's folders to have that entry. Free the result, which may be NULL.
char *pm_store_find(const struct pm_finder *finder, const struct pm_source *source,
		    const struct pm_image_key *key, const char *ending);
// Returns false if no store has one. It is passed on to the store that is being filled.
bool pm_store_find_id(struct pm_finder *finder, const struct pm_source *source,
		      struct pm_image_key *key);
// Whether an ELF file lies in a store, where the names of .dwo files have no slashes.
bool pm_is_stored(const struct pm_elf *elf);
void pm_flatten_name(char *name);

// Each of these copies a file that is being used, if the finder is archiving. A failure is kept in
// the finder.

// ending is PM_STORED_CODE or PM_STORED_DEBUG. image is NULL for a file that several share.
void pm_store_elf(struct pm_finder *finder, const struct pm_image *image, const struct pm_elf *elf,
		  const char *ending);
// A .dwo file that elf calls name or, if name is NULL, its .dwp file.
void pm_store_split_dwarf(struct pm_finder *finder, const struct pm_image *image,
			  const struct pm_elf *elf, const char *path, const char *name);
// A perf map or jitdump, as PM_STORED_SYMBOLS or PM_STORED_CODE.
void pm_store_file(struct pm_finder *finder, const struct pm_image *image, int fd,
		   const char *ending);
// The lines of kallsyms at path that are the kernel's own, or else that module's. is_public
// says that their names are no secret, whoever may read path.
void pm_store_kallsyms(struct pm_finder *finder, const struct pm_image *image, const char *path,
		       const char *module, bool is_public);

#endif
