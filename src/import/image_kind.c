#include "import/image_kind.h"

#include "base/intern.h"

#include <fnmatch.h>

enum pm_image_kind pm_kind_by_path(const char *path)
{
	// The first match counts.
	static const struct {
		const char *file_name;
		enum pm_image_kind kind;
	} kinds[] = {
		{ "", PM_IMAGE_UNKNOWN },
		{ "\\[unknown]", PM_IMAGE_UNKNOWN },
		{ "\\[kernel.kallsyms]*", PM_IMAGE_KERNEL },
		{ "vmlinux", PM_IMAGE_KERNEL },
		{ "vmlinux-*", PM_IMAGE_KERNEL },
		{ "\\[vdso*]", PM_IMAGE_VDSO },
		{ "perf-[0-9]*.map", PM_IMAGE_JIT },
		{ "\\[JIT]*", PM_IMAGE_JIT },
		{ "\\[anon*]", PM_IMAGE_JIT },
		{ "\\[heap]", PM_IMAGE_JIT },
		{ "\\[stack*]", PM_IMAGE_JIT },
		{ "\\[lost]", PM_IMAGE_DATA },
		{ "jit-*.dump", PM_IMAGE_JITDUMP },
		{ "\\[*]", PM_IMAGE_MODULE },
		{ "*.ko", PM_IMAGE_MODULE },
		{ "*.ko.[gxz][zs]*", PM_IMAGE_MODULE },
	};
	for (size_t i = 0; i < PM_COUNT(kinds); i++)
		if (fnmatch(kinds[i].file_name, pm_base_name(path), 0) == 0)
			return kinds[i].kind;
	return PM_IMAGE_FILE;
}
