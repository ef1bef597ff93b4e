// SHA-256, as FIPS 180-4 defines it. None of the libraries that we use offers it.
#ifndef PM_BASE_SHA256_H
#define PM_BASE_SHA256_H

#include "base/file.h"

#define PM_SHA256_SIZE 32

// Of size bytes from offset on. Returns false, with the cause in errno, if they cannot be read.
bool pm_sha256_of_file(int fd, uint64_t offset, uint64_t size, uint8_t digest[PM_SHA256_SIZE]);

#endif
