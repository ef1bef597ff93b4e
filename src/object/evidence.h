// What speaks for or against a file being the recorded one, where no build id settles it.
#ifndef PM_OBJECT_EVIDENCE_H
#define PM_OBJECT_EVIDENCE_H

#include "object/finder.h"

bool pm_is_on_device(const struct pm_inode *inode, const struct stat *status);
// Without a recorded inode, whether this is the recorded machine.
bool pm_is_recorded_inode(const struct pm_finder *finder, const struct pm_source *source,
			  const struct pm_inode *inode, int fd, const struct stat *status);
// Whether a Unix time is certainly after a time on the recording's clock.
bool pm_is_after(const struct pm_finder *finder, const struct pm_source *source, int64_t unix_ns,
		 uint64_t time);
// A Unix time that is certainly before a time on the recording's clock, or 0.
int64_t pm_time_before(const struct pm_finder *finder, const struct pm_source *source,
		       uint64_t time);
bool pm_changed_since_recording(const struct pm_finder *finder, const struct pm_source *source,
				const struct pm_inode *inode, int fd, const char *path);

// Whether the file at path is the recorded inode, unchanged since. If so, stores its id, which may
// be empty.
bool pm_identify_recorded_file(struct pm_finder *finder, const struct pm_source *source,
			       const char *path, const struct pm_inode *inode,
			       struct pm_build_id *id);

// perf reads the ids for its table when it finishes, from whatever it then finds at each path.
struct pm_listed_file {
	// It was another file than the recorded inode: a replacement, or one outside the container.
	bool namesake;
	// It was the same inode, last written at this Unix time, perhaps after some maps of it.
	int64_t written_ns;
};

// id is what the table lists for path, and may be empty.
struct pm_listed_file pm_examine_listed_file(const struct pm_finder *finder,
					     const struct pm_source *source, const char *path,
					     const struct pm_inode *inode,
					     const struct pm_build_id *id);

#endif
