#include "unwind/arch.h"

const struct pm_arch *pm_arch_find(const char *kernel_arch, bool is_64_bit)
{
	static const struct {
		const char *name;
		const struct pm_arch *narrow, *wide;
	} kernels[] = {
		{ "x86_64", &pm_arch_i386, &pm_arch_x86_64 },
		{ "i386", &pm_arch_i386, &pm_arch_x86_64 },
		{ "i486", &pm_arch_i386, &pm_arch_x86_64 },
		{ "i586", &pm_arch_i386, &pm_arch_x86_64 },
		{ "i686", &pm_arch_i386, &pm_arch_x86_64 },
		{ "aarch64", NULL, &pm_arch_aarch64 },
		{ "arm64", NULL, &pm_arch_aarch64 },
	};
	for (size_t i = 0; i < PM_COUNT(kernels); i++)
		if (strcmp(kernel_arch, kernels[i].name) == 0)
			return is_64_bit ? kernels[i].wide : kernels[i].narrow;
	return NULL;
}
